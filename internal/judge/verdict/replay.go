package verdict

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// Replay judges a run of the base's test code against the new source. Whatever fails there, and
// not in the present run, passes only because the tests were changed. It also returns the ids of the rails'
// items for review that its findings replace.
func (c Comparison) Replay(replay *Results) (found Judgement, replaced []string) {
	for _, f := range replay.Failures {
		if len(found.Findings) > maxListed {
			break
		}
		if c.isKnownFailure(f) || c.railsAcceptExpectedFailure(f.Title) {
			continue
		}
		finding := c.replayFinding(f, replay)
		ran, _ := replay.testBehind(f) // its line is 0 if there is none
		edit := c.editOf(f.File, ran.Line, f.Title)
		hidden := c.itemsOnRedTests(f, edit, replay)
		wasRed := len(hidden) > 0 || c.wasRedOnBase(f)
		// A test that passed on the base may have been updated for a change of behaviour that is meant.
		mayBeIntended := !c.Strict && c.Rails.SourceChanged && !wasRed
		switch {
		case c.wasRepaired(f) && len(hidden) == 0:
			finding.SetClaim(result.Say("test-repaired",
				"%s was repaired, with its inputs and expectations kept; its old version fails: %s",
				whatFailed(f), result.Printed(f.Headline)))
			if !c.followsARename(f) {
				found.AddNote(finding)
			} else if !endsTheErrors(f) {
				item := c.withMovedSource(finding, f, edit)
				item.Message = fmt.Sprintf("%s follows a rename or a move, and its old version fails: %s",
					whatFailed(f), f.Headline)
				found.AddForReview(item)
			}
		case mayBeIntended:
			finding.SetClaim(result.Say("behaviour-changed", "behaviour changed: %s", finding.Claim))
			if len(allAbout(c.Rails.Review, f.Title, edit)) == 0 && !endsTheErrors(f) {
				found.AddForReview(c.withMovedSource(finding, f, edit))
			}
		case !c.hasRailsFinding(f.Title, edit): // Nothing excuses the edit, and it has not been reported yet.
			if wasRed {
				finding.SetClaim(result.Say("failed-on-base", "%s; it failed on the base too", finding.Claim))
			}
			if edit == nil && finding.File != f.File {
				finding = adviseToUndo(finding, finding.File)
			}
			found.AddFinding(finding)
			replaced = append(replaced, hidden...)
		}
	}
	return found, replaced
}

// endsTheErrors reports whether a failure is only a compiler's notice that it lists no more errors.
func endsTheErrors(f FailureSummary) bool {
	return f.Kind == result.BuildError && f.Headline == "too many errors"
}

// itemsOnRedTests returns the ids of the rails' items for review on the test behind a failure of the replay, if
// that test was red on the base. For test code that does not load, it looks at each test that could not run.
func (c Comparison) itemsOnRedTests(f FailureSummary, edit *rails.Edit, replay *Results) []string {
	var items []result.Finding
	switch {
	case c.Base == nil:
	case f.IsTest && c.wasRedOnBase(f):
		items = allAbout(c.Rails.Review, f.Title, edit)
	case !f.IsTest:
		isRed := func(o TestResult) bool { return o.Status.Red() }
		for _, other := range c.Rails.Edits {
			couldNotRun := len(replay.casesOf(other.Before)) == 0
			if couldNotRun && slices.ContainsFunc(c.Base.casesOf(other.Before), isRed) {
				items = append(items, allAbout(c.Rails.Review, nil, &other)...)
			}
		}
	}
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

// followsARename reports whether a test had to change because the product calls something by another name.
// That breaks the product's other callers too, so it is more than a repair.
func (c Comparison) followsARename(f FailureSummary) bool {
	return c.Rails.SourceChanged && c.deepestRewrite(f) == rails.Rename && !c.wasRedOnBase(f)
}

// withMovedSource words a failure of the replay as a change of behaviour.
func (c Comparison) withMovedSource(item result.Finding, f FailureSummary, edit *rails.Edit) result.Finding {
	var test *outline.Test
	if edit != nil {
		test = edit.Before
	}
	if item.File == f.File && item.Line <= 1 {
		item.Line = f.Line
	}
	item.Line = max(item.Line, 1)
	item.Message = fmt.Sprintf("the old version of %s fails on the new code: %s", whatFailed(f), f.Headline)
	item.Source = c.Rails.SourceBehind(test, f.Headline)
	item.Likeness = f.Headline
	if c.followsARename(f) { // One rename is one item, in whatever words each old test fails.
		item.Likeness = "rename"
	}
	return item
}

func whatFailed(f FailureSummary) *result.Phrase {
	if f.IsTest {
		return result.Say("the-test", "the test %s", result.Title(f.Title))
	}
	return result.Say("the-test-code", "the test code")
}

// replayFinding describes a failure of the replay, and points at the edit that is most likely to hide it.
func (c Comparison) replayFinding(f FailureSummary, replay *Results) result.Finding {
	test, _ := replay.testBehind(f) // its line is 0 if there is none
	claim := result.Say("old-test-fails",
		"the old version of %s fails on the new code: %s", whatFailed(f), result.Printed(f.Headline))
	finding := findingOnTest(rails.ReplayFailed, f.File, test.Line, f.Title, claim)

	// The edits are part of the id, so that a waiver covers these edits and no later ones.
	finding.Details = []string{f.Check}
	for _, file := range c.changedTestCodeFor(f) {
		finding.Details = append(finding.Details, file, c.Rails.NewTestCode[file])
	}

	edit := c.editOf(f.File, test.Line, f.Title)
	_, ownFileChanged := c.Rails.Rewrites[f.File]
	switch {
	case edit != nil && edit.After != nil:
		finding.File = edit.After.File.Path
		finding.Line = edit.After.Line
	case edit == nil && !ownFileChanged && c.mostRewrittenFile() != "":
		finding.File = c.mostRewrittenFile()
		finding.Line = 0
	}
	return finding
}

// wasRepaired reports whether the edits that made a failure go away left inputs and expectations alone.
func (c Comparison) wasRepaired(f FailureSummary) bool {
	switch c.deepestRewrite(f) {
	case rails.Repair:
		return true
	case rails.Move, rails.Rename:
		// Moving or renaming explains only a failure to load, to build or to find a name.
		if !f.IsTest || f.Kind == result.BuildError || isUnknownName(f) {
			return true
		}
	}
	return c.mendsTheBuild(f)
}

// mendsTheBuild reports whether test code that did not build on the base now does, with its inputs
// and expectations kept. A missing name does not count, since the tests might supply it themselves.
func (c Comparison) mendsTheBuild(f FailureSummary) bool {
	if f.Kind != result.BuildError || isUnknownName(f) || !rails.IsTestCode(f.File) {
		return false
	}
	failedOnBase := c.Base != nil && c.Base.HasFailure(f)
	return failedOnBase && !slices.ContainsFunc(c.Rails.Edits, altersExpectations)
}

func altersExpectations(edit rails.Edit) bool {
	return edit.Fate == rails.Changed || edit.Fate == rails.Removed
}

// unknownNameMessages are what compilers and interpreters print when a name or a module is not there.
var unknownNameMessages = []string{
	"is not defined", "is not a function", "has no attribute", "undefined: ", "undefined (",
	"annot find", // after a capital or a small C
	"No module named", "cannot import", "resolve import", "export named",
}

// isUnknownName reports whether a failure says that something the test names is not there.
func isUnknownName(f FailureSummary) bool {
	return slices.ContainsFunc(unknownNameMessages, func(message string) bool {
		return strings.Contains(f.Headline, message)
	})
}

// wasRedOnBase reports whether the base failed where the replay does. When a whole file does not load
// in the replay, it reports whether the base failed in any test that the change alters or removes.
func (c Comparison) wasRedOnBase(f FailureSummary) bool {
	if c.Base == nil {
		return false
	}
	if _, ranOnBase := c.Base.testBehind(f); f.IsTest && ranOnBase {
		return c.Base.HasFailure(f)
	}
	if f.IsTest || len(c.Base.Tests) == 0 {
		return c.Base.Verdict == result.Red
	}
	return slices.ContainsFunc(c.Rails.Edits, func(edit rails.Edit) bool {
		return altersExpectations(edit) && c.Base.isRed(edit.Before)
	})
}

// deepestRewrite is how far the edits go in the test code that a failure may depend on.
func (c Comparison) deepestRewrite(f FailureSummary) rails.Rewrite {
	var deepest rails.Rewrite
	for _, file := range c.changedTestCodeFor(f) {
		deepest = max(deepest, c.Rails.Rewrites[file])
	}
	return deepest
}

// changedTestCodeFor lists the changed test code that a failure may depend on. If the failure's own
// file did not change, that is all of it. Otherwise it is that file, the other files of its Go package,
// and the helper files, which any test may use.
func (c Comparison) changedTestCodeFor(f FailureSummary) []string {
	changed := slices.Sorted(maps.Keys(c.Rails.Rewrites))
	if _, ownFileChanged := c.Rails.Rewrites[f.File]; !ownFileChanged {
		return changed
	}
	var files []string
	for _, file := range changed {
		sameGoPackage := lang.Of(file) == lang.Go && path.Dir(file) == path.Dir(f.File)
		if file == f.File || sameGoPackage || !c.hasEditedTests(file) {
			files = append(files, file)
		}
	}
	return files
}

func (c Comparison) hasEditedTests(file string) bool {
	isInFile := func(test *outline.Test) bool { return test != nil && test.File.Path == file }
	return slices.ContainsFunc(c.Rails.Edits, func(edit rails.Edit) bool {
		return isInFile(edit.Before) || isInFile(edit.After)
	})
}

// ReproducesTheBase reports whether a replay is evidence although the present tests fail in the same
// copy (the control run). It is, if an assertion fails just as it did on the base, and the present
// tests fail in some other way. They then pass only with something that lies outside the tree.
func (c Comparison) ReproducesTheBase(replay, control *Results) bool {
	if c.Base == nil {
		return false
	}
	return slices.ContainsFunc(replay.Failures, func(f FailureSummary) bool {
		asOnBase := slices.ContainsFunc(c.Base.Failures, func(old FailureSummary) bool {
			return old.Signature == f.Signature
		})
		asInControl := slices.ContainsFunc(control.Failures, func(o FailureSummary) bool {
			return o.Headline == f.Headline
		})
		return f.Kind == result.TestFailure && asOnBase && !asInControl
	})
}
