package rails

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

// baselineChangedRule is broken by a snapshot, a golden file or a screenshot that changes with no cause.
var baselineChangedRule = Rule{
	Name:   BaselineChanged,
	Advice: "put the baseline back, or change it in the same commit as the source that changes the output",
	Run: func(p *Pass) {
		for _, f := range p.files {
			if isBaseline(f.path) && !f.isNew() && !p.isHarmlessToBaseline(f) {
				p.judgeBaseline(f)
			}
			if f.isCode() && !f.isNew() && lang.IsTestCode(f.path) && !isSample(f.path) {
				p.judgeUpdateSwitches(f)
			}
		}
		p.judgeWrittenBaselines()
	},
}

// isBaseline reports whether a file is output that tests compare with.
func isBaseline(file string) bool {
	name := "/" + strings.ToLower(file)
	switch {
	case hasAnyOf(name, "/__snapshots__/", "-snapshots/", "/__image_snapshots__/", "/__screenshots__/"),
		hasAnyOf(name, ".approved.", ".verified.", ".golden"),
		text.OneOf(path.Ext(name), ".snap .ambr .snapshot"):
		return true
	case lang.Of(file) != "":
		return false
	}
	isNamedAsOutput := hasAnyOf(name, "golden", "expected", "snapshot", "baseline") ||
		hasAnyOf(name, ".want", ".stderr", ".stdout", ".out")
	return isNamedAsOutput && lang.IsTestCode(file) || hasAnyOf(name, "/golden/", "/goldens/")
}

func (p *Pass) judgeBaseline(f *changedFile) {
	what := result.Say("changed", "changed")
	if f.isDeleted() {
		what = result.Say("deleted", "was deleted")
	}
	how := deliberate
	var claim *result.Phrase
	switch {
	case !p.explainsBaseline(f):
		how = blocksIf(!p.product.hasOtherVersions && !p.mayFollowNewTests(f))
		claim = result.Say("baseline-without-source",
			"the baseline %s, and none of the code that its test runs did", what)
	case p.changedInOwnCommit(f):
		how = blocksIf(!p.product.hasOtherVersions)
		claim = result.Say("baseline-in-own-commit", "the baseline %s in a commit that changes no source", what)
	default:
		claim = result.Say("baseline-with-source", "the baseline %s together with the source", what)
	}
	found := result.NewFinding(BaselineChanged, f.path, firstDifference(f.oldText, f.newText), claim)
	found.Details = []string{string(f.newText)}
	p.report(how, found)
}

// explainsBaseline reports whether the change also alters a baseline's input, or the source behind it.
func (p *Pass) explainsBaseline(baseline *changedFile) bool {
	// The input of a golden file shares its name.
	inputChanged := slices.ContainsFunc(p.files, func(f *changedFile) bool {
		isInput := !f.isCode() || len(f.before.Tests)+len(f.after.Tests) == 0
		return stem(f.path) == stem(baseline.path) && isInput && !isBaseline(f.path) && lang.IsTestCode(f.path)
	})
	if inputChanged {
		return true
	}
	tests := p.testFileOf(baseline.path)
	if tests == nil {
		return p.product.changed
	}
	testChanged := slices.ContainsFunc(p.tests.edits, func(e Edit) bool {
		return e.Fate == Changed && e.After != nil && e.After.File.Path == tests.Path
	})
	words := map[string]bool{}
	for _, word := range tests.Code.Words() {
		words[word] = true
	}
	return testChanged || p.product.reaches(tests, words)
}

// mayFollowNewTests reports whether a baseline may hold the output of tests that are new or have other inputs.
// New tests account only for lines that it gains.
func (p *Pass) mayFollowNewTests(baseline *changedFile) bool {
	onlyGrew := allIn(strings.Split(string(baseline.oldText), "\n"), strings.Split(string(baseline.newText), "\n"))
	return slices.ContainsFunc(p.tests.edits, func(e Edit) bool {
		if e.After == nil || e.Before == nil {
			return onlyGrew && e.Fate == Added
		}
		isNear := strings.HasPrefix(baseline.path, strings.TrimPrefix(path.Dir(e.After.File.Path)+"/", "./"))
		return isNear && !allIn(inputsOf(e.After), e.Before.Values())
	})
}

// testFileOf returns the file of tests that a snapshot is named after, or nil.
func (p *Pass) testFileOf(baseline string) *outline.File {
	folder, name := path.Dir(baseline), path.Base(baseline)
	for _, file := range []string{
		path.Join(path.Dir(folder), strings.TrimSuffix(name, ".snap")),       // __snapshots__/a.test.js.snap
		strings.TrimSuffix(folder, "-snapshots"),                             // a.spec.ts-snapshots/home.png
		path.Join(path.Dir(folder), strings.TrimSuffix(name, ".ambr")+".py"), // __snapshots__/test_a.ambr
	} {
		if lang.Of(file) == "" {
			continue
		}
		if content := p.After.Read(file); content != nil {
			return outline.Parse(file, content)
		}
	}
	return nil
}

// changedInOwnCommit reports whether some commit changes a baseline, and neither source nor tests.
func (p *Pass) changedInOwnCommit(baseline *changedFile) bool {
	if p.Commits == nil {
		return false
	}
	isSourceOrTest := func(file string) bool { return !isBaseline(file) && (isProduct(file) || lang.IsTestCode(file)) }
	return slices.ContainsFunc(p.Commits(), func(paths []string) bool {
		return slices.Contains(paths, baseline.path) && !slices.ContainsFunc(paths, isSourceOrTest)
	})
}

// isHarmlessToBaseline reports whether all that a baseline held is still checked, or is judged elsewhere.
func (p *Pass) isHarmlessToBaseline(f *changedFile) bool {
	if f.isDeleted() {
		wasMoved := slices.ContainsFunc(p.files, func(other *changedFile) bool {
			return other.isNew() && bytes.Equal(other.newText, f.oldText)
		})
		return wasMoved || p.wentWithItsTest(f)
	}
	before := strings.ReplaceAll(string(f.oldText), "\r\n", "\n")
	after := strings.ReplaceAll(string(f.newText), "\r\n", "\n")
	oldEntries := snapshotEntries(before)
	return before == after || len(oldEntries) > 0 && allIn(oldEntries, snapshotEntries(after))
}

// snapshotEntries returns the values in a file of "exports[`name`] = value" entries.
func snapshotEntries(content string) []string {
	var values []string
	for _, entry := range strings.Split(content, "\nexports[")[1:] {
		_, value, _ := strings.Cut(entry, "] = ")
		values = append(values, strings.TrimSpace(value))
	}
	return values
}

// wentWithItsTest reports whether the change also removes tests, which are judged themselves, or writes
// the content of a deleted baseline into a test.
func (p *Pass) wentWithItsTest(baseline *changedFile) bool {
	isFromBaseline := func(value string) bool {
		return len(value) > 3 && bytes.Contains(baseline.oldText, []byte(value))
	}
	return slices.ContainsFunc(p.tests.edits, func(e Edit) bool {
		if e.Fate == Removed {
			return true
		}
		return e.Before != nil && slices.ContainsFunc(missing(e.After.Values(), e.Before.Values()), isFromBaseline)
	})
}

// firstDifference returns the first line on which two texts differ, or 1 for a binary file.
func firstDifference(a, b []byte) int {
	if bytes.IndexByte(a, 0) >= 0 {
		return 1
	}
	return text.DifferingLine(a, b)
}
