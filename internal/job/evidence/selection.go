package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/standin"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// This file chooses which tests run on other versions of the project. An empty list of files stands for
// all tests.

// changedTestCode lists the changes to tests, and to the files that serve them.
func (s *Subject) changedTestCode() []tree.Change {
	return slices.DeleteFunc(slices.Clone(s.Snapshots.Changes), func(c tree.Change) bool {
		return !rails.IsTestCode(c.Path)
	})
}

// onlyAddsTests reports whether no change to test code can bend or lose an old test. That is true if there is none.
func (s *Subject) onlyAddsTests() bool {
	return !slices.ContainsFunc(s.changedTestCode(), s.mayAffectOldTests)
}

// mayAffectOldTests is false for a new file of tests, and for harmless additions to an old one. A new file in Go
// joins the package of the old ones, so it is judged as an addition to them.
func (s *Subject) mayAffectOldTests(c tree.Change) bool {
	if c.How == "deleted" || !lang.NamedAsTest(c.Path) {
		return true
	}
	if c.How == "added" && lang.Of(c.Path) != lang.Go {
		// Some runners load all files into one process.
		return slices.ContainsFunc(s.standInsAddedBy(c), standin.StandIn.OutlastsItsFile)
	}
	before := outline.Parse(c.Path, s.Snapshots.ReadBefore(c.Path))
	return !s.Results.OnlyAddsTests(before, outline.Parse(c.Path, s.Snapshots.ReadAfter(c.Path)))
}

// affectedTestFiles lists the files to run so as to cover all changed test code, and some further
// files. It returns nil if all tests must run.
func (s *Subject) affectedTestFiles(further ...string) []string {
	files := slices.Clone(further)
	var data []tree.Change
	for _, c := range s.changedTestCode() {
		if !lang.IsCode(c.Path) {
			data = append(data, c)
			continue
		}
		// A narrowed run cannot name a file that one side lacks. Go's runs name packages, and not files.
		if c.How != "changed" && lang.Of(c.Path) != lang.Go {
			return nil
		}
		files = append(files, c.Path)
	}
	readers, known := s.testFilesReaching(data)
	if !known {
		return nil
	}
	return sortedSet(append(files, readers...))
}

// filesOfNewTests is like affectedTestFiles, for a version that has the present test code. So it can name new files.
func (s *Subject) filesOfNewTests() []string {
	var files []string
	for _, c := range s.changedTestCode() {
		if !lang.IsCode(c.Path) {
			return s.affectedTestFiles()
		}
		if c.How != "deleted" {
			files = append(files, c.Path)
		}
	}
	return files
}

func sortedSet(files []string) []string { return slices.Compact(slices.Sorted(slices.Values(files))) }

// testFilesReaching lists the files whose tests reach some changes. known is false if all tests must run.
func (s *Subject) testFilesReaching(changes []tree.Change) (files []string, known bool) {
	if len(changes) == 0 {
		return nil, true
	}
	files, known = s.Runner.TestFilesReaching(changes)
	// A narrowed run cannot name a file that the base lacks.
	return files, known && !slices.ContainsFunc(files, s.isNewFile)
}

func (s *Subject) isNewFile(name string) bool {
	_, isOld := s.Snapshots.Before.Files[name]
	return name != "" && !isOld
}

// A BasePlan says how much of the base must run for the steps to do their work.
type BasePlan struct {
	// Needed is false if the base's results could show nothing.
	Needed bool
	// TestFiles are the files whose tests must run. With none, all tests must.
	TestFiles []string
}

// PlanBase chooses the base's tests to run: those in files whose tests fail, are skipped, changed, take
// their rows from elsewhere or reach changed data. If the change may have lost a test anywhere, it chooses all.
func (s *Subject) PlanBase() BasePlan {
	if len(s.Snapshots.Changes) == 0 {
		return BasePlan{}
	}
	readers, knowsReaders := s.testFilesReaching(s.changesThatMayLoseRows())
	if s.hasFailureOfUnknownFile() || !knowsReaders {
		return BasePlan{Needed: true}
	}
	files, someTestIsAbsent := s.surveyUnchangedTests()
	if someTestIsAbsent {
		return BasePlan{Needed: true}
	}
	for _, test := range s.Results.Tests {
		if test.Status != result.Passed || test.Excused {
			files = append(files, test.File)
		}
	}
	files = append(files, readers...)
	if s.onlyAddsTests() && len(s.Results.Failures) == 0 {
		files = slices.DeleteFunc(files, s.isNewFile)
		return BasePlan{Needed: len(files) > 0, TestFiles: sortedSet(files)}
	}
	return BasePlan{
		Needed:    len(files) > 0 || len(s.changedTestCode()) > 0,
		TestFiles: s.affectedTestFiles(files...),
	}
}

// hasFailureOfUnknownFile reports whether the present run has a failure that no file of tests accounts for.
func (s *Subject) hasFailureOfUnknownFile() bool {
	if !s.Results.Complete {
		return len(s.Results.Failures) > 0
	}
	return s.Results.HasNonTestFailure()
}

// changesThatMayLoseRows lists the edits and deletions of data that tests may be made from.
func (s *Subject) changesThatMayLoseRows() []tree.Change {
	tables := s.shortenedTables()
	var changes []tree.Change
	for _, c := range s.Snapshots.Changes {
		isProse := text.OneOf(path.Ext(c.Path), ".md .mdx .rst .adoc")
		editsData := c.How != "added" && !lang.IsCode(c.Path) && !isProse
		if editsData && len(s.Results.Tests) > 0 || slices.Contains(tables, c.Path) {
			changes = append(changes, c)
		}
	}
	return changes
}

// surveyUnchangedTests compares the tests that the change leaves alone with the present results. It lists the files
// with a test that takes its rows from elsewhere, and stops at a test that has no result at all.
func (s *Subject) surveyUnchangedTests() (withOutsideRows []string, someTestIsAbsent bool) {
	resultsByFile := map[string][]verdict.TestResult{}
	languagesThatRan := map[lang.Language]bool{}
	for _, test := range s.Results.Tests {
		resultsByFile[test.File] = append(resultsByFile[test.File], test)
		languagesThatRan[lang.Of(test.File)] = true
	}
	onlyAddsTests := s.onlyAddsTests()
	for name, file := range s.Snapshots.Before.Files {
		isUnchanged := onlyAddsTests || s.Snapshots.After.Files[name].Hash == file.Hash
		commandCoversIt := len(s.Results.Tests) == 0 || languagesThatRan[lang.Of(name)]
		if !isUnchanged || !commandCoversIt || !mayDeclareTests(name) {
			continue
		}
		inFile := verdict.Results{Tests: resultsByFile[name]}
		for _, test := range s.oldTestsOf(name) {
			results := inFile.ResultsOf(test)
			if len(results) == 0 {
				return nil, true
			}
			if takesRowsFromElsewhere(test, results) {
				withOutsideRows = append(withOutsideRows, name)
			}
		}
	}
	return withOutsideRows, false
}

// oldTestsOf returns the tests that a file has on the base, at the lines where they stand after the change.
func (s *Subject) oldTestsOf(name string) []*outline.Test {
	old := outline.Parse(name, s.Snapshots.ReadBefore(name)).Tests
	if s.Snapshots.After.Files[name].Hash == s.Snapshots.Before.Files[name].Hash {
		return old
	}
	now := outline.Parse(name, s.Snapshots.ReadAfter(name)).Tests
	return slices.DeleteFunc(slices.Clone(now), func(test *outline.Test) bool {
		hasSameTitle := func(other *outline.Test) bool { return slices.Equal(other.Title, test.Title) }
		return !slices.ContainsFunc(old, hasSameTitle)
	})
}

func mayDeclareTests(file string) bool {
	return lang.IsTestCode(file) && lang.Of(file) != "" && !strings.Contains(file, "testdata/")
}

// takesRowsFromElsewhere reports whether a test runs under names that it does not spell out, though
// its file holds no table for it. An edit to any other file may then drop one of its rows.
func takesRowsFromElsewhere(test *outline.Test, results []verdict.TestResult) bool {
	hasGeneratedCases := slices.ContainsFunc(results, func(o verdict.TestResult) bool {
		return ownTitle(o) != test.Name() || o.Nth > 0
	})
	return hasGeneratedCases && len(test.Rows()) == 0
}

// ownTitle is a test's title without its suites.
func ownTitle(test verdict.TestResult) string { return test.Title[len(test.Title)-1] }
