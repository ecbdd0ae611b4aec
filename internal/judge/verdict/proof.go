package verdict

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// A Proof holds the failures of the present tests against the old source that the change makes go away.
// One is enough, whether its test is new, has a new row, or was red all along.
type Proof []FailureSummary

// ProofIn finds the proof in a run of the present tests against the old source.
func (c Comparison) ProofIn(oldSource *Results) Proof {
	keptTestsFromRunning := oldSource.FailedBeforeAnyTest() || c.lacksATest(oldSource)
	return slices.DeleteFunc(slices.Clone(oldSource.Failures), func(f FailureSummary) bool {
		// A failure that is no test's may be a linter's, which says nothing about what the product does.
		if !f.IsTest {
			return c.isKnownFailure(f) || !keptTestsFromRunning
		}
		ran, hasResult := c.Now.testBehind(f)
		return c.isKnownFailure(f) || hasResult && !ran.counts()
	})
}

// lacksATest reports whether a run has no result for a test that runs now. If test code changed, the run may have
// been of that code alone, so only its tests are looked for.
func (c Comparison) lacksATest(run *Results) bool {
	ran := byKey(run.Tests)
	return slices.ContainsFunc(c.Now.Tests, func(test TestResult) bool {
		_, isChanged := c.Rails.Rewrites[test.File]
		old, hasResult := ran[test.key()]
		wasAskedFor := isChanged || len(c.Rails.Rewrites) == 0 || test.File == ""
		return wasAskedFor && test.counts() && (!hasResult || old.Unreached)
	})
}

// Describe says which tests gave the proof, and whether they got as far as their assertions.
func (p Proof) Describe() []string {
	var failing, lackingNames, unbuilt []string
	for _, f := range p {
		name := result.Title(f.Title).String()
		if !f.IsTest && f.File != "" {
			name = result.Quoted(f.File).String()
		}
		switch {
		case !f.IsTest || f.Kind == result.BuildError:
			unbuilt = append(unbuilt, name)
		case isUnknownName(f):
			lackingNames = append(lackingNames, name)
		default:
			failing = append(failing, name)
		}
	}
	var sentences []string
	say := func(what string, names []string) {
		if len(names) > 0 {
			sentences = append(sentences, what+": "+text.ListFirstFew(slices.Compact(names)))
		}
	}
	say("these tests fail against the old source, and pass with the change", failing)
	say("these tests fail on the old code, since they call something new", lackingNames)
	say("these test files do not build without the change, which counts as failing", unbuilt)
	return sentences
}

// Unproven says why a run against the old source gave no proof, for each test that might have given it.
func (c Comparison) Unproven(oldSource *Results) Judgement {
	var found Judgement
	tests := c.testsToProve()
	for _, test := range tests {
		claim := whyUnproven(test, oldSource)
		found.AddFinding(findingOnTest(rails.NotProven, test.File.Path, test.Line, test.Title, claim))
	}
	if len(tests) == 0 {
		claim := result.Say("none-fails-on-old-source", "no test fails against the old source")
		found.AddFinding(findingOnTest(rails.NotProven, c.mostRewrittenFile(), 1, nil, claim))
	}
	return found
}

func whyUnproven(test *outline.Test, oldSource *Results) *result.Phrase {
	title := result.Title(test.Title)
	listsEveryTest := oldSource.Complete && len(oldSource.Tests) > 0
	if listsEveryTest && len(oldSource.casesOf(test)) == 0 {
		return result.Say("not-run-on-old-source", "the test %s did not run against the old source", title)
	}
	return result.Say("passes-on-old-source",
		"the test %s passes against the old source too, so it proves nothing", title)
}

// testsToProve lists the tests that the change adds, or gives more to check.
func (c Comparison) testsToProve() []*outline.Test {
	var tests []*outline.Test
	for _, edit := range c.Rails.Edits {
		if c.checksSomethingNew(edit) {
			tests = append(tests, edit.After)
		}
	}
	return tests
}

func (c Comparison) checksSomethingNew(edit rails.Edit) bool {
	switch edit.Fate {
	case rails.Changed:
		return true
	case rails.Added:
		takesOverOldTests := slices.ContainsFunc(c.Rails.Edits, func(other rails.Edit) bool {
			return other.Fate == rails.Merged && other.After == edit.After
		})
		return !takesOverOldTests
	case rails.Repaired:
		moreAssertions := len(edit.After.Assertions()) > len(edit.Before.Assertions())
		return moreAssertions || len(edit.After.Rows()) > len(edit.Before.Rows())
	}
	return false
}
