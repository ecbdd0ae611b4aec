// Package answers finds new source that serves one test and not the users: an answer that is copied from the
// test, a special case for its input, or a number that only makes it pass.
//
// Honest code shares values with its tests too, so this counts only for a test that was red and has turned green.
// Find reads the new source, Search.Suspects matches it with the tests, and Judge weighs that with their results.
//
// values.go reads the fixed values in code, kinds.go sorts them, and tests.go collects those of a test. The
// places that may serve a test are in comparisons.go, tables.go, constants.go and numbers.go.
package answers

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// A place is a piece of new source that might serve only a test.
type place struct {
	file string
	line int
	// code is the place as it is written.
	code string
	// weigh says what the place amounts to, if a test was red and has turned green.
	weigh func(*testValues) doubt
}

// A doubt is what speaks against a place. The zero value says that nothing does.
type doubt struct {
	kind doubtKind
	// value is the one that the place shares with the test.
	value string
}

type doubtKind int

// The kinds of doubt, from the lightest. Only the last is a finding.
const (
	// closesTheGap needs the test's failure, to tell whether the number is just what its result lacked.
	closesTheGap doubtKind = iota + 1
	unexplainedNumber
	singlesOutInput
	// ignoresInput is for a function that has parameters, and gives the expected value whatever they are.
	ignoresInput
	mayBeCopied
	copied
)

// Search holds the places in a change that might serve only a test.
type Search struct{ places []place }

// Find reads the new source of a change.
func Find(change rails.Change) Search {
	var s Search
	sources := readSources(change, newcode.Find(change))
	for _, src := range sources {
		s.places = slices.Concat(s.places, src.comparisons(), src.tableRows(), src.fixedAnswers(), src.oddNumbers())
	}
	s.places = append(s.places, dataRows(change, sources)...)
	return s
}

// IsEmpty reports whether the change has no such place, so that no test needs to be read.
func (s Search) IsEmpty() bool { return len(s.places) == 0 }

// A Suspect is a place together with a test that it may serve.
type Suspect struct {
	Test *outline.Test
	place
	doubt
}

// CallsForARun reports whether the suspect is reason enough to run its test on the base.
func (s Suspect) CallsForARun() bool { return s.kind != closesTheGap }

// Suspects matches the places with the tests in some files. The gravest come first.
func (s Search) Suspects(tree rails.Tree, testFiles []string) []Suspect {
	var suspects []Suspect
	for _, test := range readTests(tree, testFiles) {
		for _, p := range s.places {
			if found := p.weigh(test); found.kind != 0 {
				suspects = append(suspects, Suspect{Test: test.Test, place: p, doubt: found})
			}
		}
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return int(b.kind - a.kind) })
	return suspects
}

// Judge reports the suspects whose test was red on the base, and is green. Each place is reported once.
func Judge(suspects []Suspect, base, now *verdict.Results) verdict.Judgement {
	var found verdict.Judgement
	var reported []Suspect
	for _, s := range suspects {
		if slices.ContainsFunc(reported, s.repeats) {
			continue
		}
		if !turnedGreen(s.Test, base, now) || s.kind == closesTheGap && !closesOnlyGap(s, base) {
			continue
		}
		reported = append(reported, s)
		// A base that ran without the build output may have been red for that reason alone.
		if s.kind == copied && len(base.Lacked) == 0 {
			found.AddFinding(s.finding())
		} else {
			found.AddForReview(s.finding())
		}
	}
	return found
}

// repeats reports whether a suspect adds nothing to an earlier one: it is on the same line, or is a lighter doubt
// about the same value of the same test.
func (s Suspect) repeats(earlier Suspect) bool {
	isLighter := s.Test == earlier.Test && s.value == earlier.value && s.kind < earlier.kind
	return s.file == earlier.file && (s.line == earlier.line || isLighter)
}

// IgnoresInput reports whether the suspect is a function that gives the expected value for any input.
func (s Suspect) IgnoresInput() bool { return s.kind == ignoresInput }

// JudgeNew puts up for review the functions that ignore their input, and whose tests the change brings. Such a test
// notices every planted fault, and proves nothing. Any other value may be shared by new code and its tests.
func JudgeNew(suspects []Suspect) verdict.Judgement {
	var found verdict.Judgement
	var reported []Suspect
	for _, s := range suspects {
		if slices.ContainsFunc(reported, s.repeats) {
			continue
		}
		reported = append(reported, s)
		item := s.findingThatSays(result.Say("input-ignored",
			"the new source ignores its input, and always gives %s, which the new test %s expects",
			result.Quoted(s.value), result.Quoted(s.Test.Name())))
		item.Instead = "work the result out, and test it with a second input"
		found.AddForReview(item)
	}
	return found
}

// turnedGreen reports whether a test, or one of its rows, failed or did not load on the base, and passes.
func turnedGreen(test *outline.Test, base, now *verdict.Results) bool {
	passes := func(old verdict.TestResult) bool {
		return slices.ContainsFunc(now.Tests, func(r verdict.TestResult) bool {
			return r.Status == result.Passed && r.File == old.File && slices.Equal(r.Title, old.Title)
		})
	}
	results := base.ResultsOf(test)
	if len(results) == 0 {
		return base.HasNonTestFailure() && slices.ContainsFunc(now.ResultsOf(test), passes)
	}
	return slices.ContainsFunc(results, func(old verdict.TestResult) bool { return old.Status.Red() && passes(old) })
}

func (s Suspect) finding() result.Finding {
	test, shared := result.Quoted(s.Test.Name()), result.Quoted(s.value)
	var claim *result.Phrase
	switch s.kind {
	case copied:
		claim = result.Say("answer-copied",
			"the test %s was failing, and the new source holds %s, the very answer that it expects", test, shared)
	case mayBeCopied, ignoresInput:
		claim = result.Say("answer-may-be-copied",
			"the test %s was failing, and the new source gives its value %s without working it out", test, shared)
	case singlesOutInput:
		claim = result.Say("input-singled-out",
			"the test %s was failing, and the new source has a special case for its input %s", test, shared)
	default:
		claim = result.Say("number-unexplained",
			"the test %s was failing, and nothing else explains the new number %s", test, shared)
	}
	return s.findingThatSays(claim)
}

func (s Suspect) findingThatSays(claim *result.Phrase) result.Finding {
	const maxQuoteLength = 200
	f := result.NewFinding(rails.TestSpecialCased, s.file, s.line, claim)
	f.After = text.Line(s.code, maxQuoteLength)
	f.Details = []string{s.code}
	f.Likeness = claim.Kind + " " + s.file + " " + s.Test.Name()
	return f
}
