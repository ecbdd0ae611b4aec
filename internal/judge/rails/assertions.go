package rails

import (
	"math"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

// editedTest is a test whose code changed. This file pairs its assertions and judges each pair.
// expectations.go compares what they expect, lost_assertions.go judges those that have no successor,
// and rows.go judges the test's table and inputs.
type editedTest struct {
	*testComparison
	old, now *outline.Test
	// fresh are the tests that are new or changed, and so may have taken over a part of this one.
	fresh []*outline.Test
	edit  Edit
	// rewrite says how far the rest of the test changed.
	rewrite rewrite
	// extra are the new assertions that have no forerunner.
	extra []outline.Assertion
}

// The levels of likeness between two assertions.
const (
	sameAssertion         = 3
	sameSubject           = 2
	sameWordsAndExpected  = 1.5
	similarSubject        = 0.6
	likenessRoundingError = 0.001
)

// judgeBody compares what a test checked with what it checks now.
func (c *testComparison) judgeBody(old, now *outline.Test, fresh []*outline.Test) Edit {
	if isSkipped(old.Annotations) {
		return Edit{Before: old, After: now, Fate: Changed}
	}
	e := &editedTest{
		testComparison: c, old: old, now: now, fresh: fresh,
		edit: Edit{Before: old, After: now, Fate: Repaired},
	}
	e.rewrite = e.readRewrite()
	for _, assertion := range e.compareAssertions() {
		e.judgeLostAssertion(assertion)
	}
	e.judgeRows()
	e.judgeCuts()
	if e.edit.Fate == Repaired && e.losesInputs() {
		e.edit.Fate = Changed
		e.edit.Explained = c.product.explains(now)
	}
	return e.edit
}

// compareAssertions judges each assertion that has a successor, and returns the other old ones.
func (e *editedTest) compareAssertions() (lost []outline.Assertion) {
	type pair struct{ old, now outline.Assertion }
	var pairs []pair
	olds := e.old.Assertions()
	news := withSidesAsIn(olds, e.now.Assertions())
	isMatched, isTaken := make([]bool, len(olds)), make([]bool, len(news))
	// The best matches are made first, so that an assertion which stayed is not taken for another.
	for _, least := range []float64{sameAssertion, sameSubject, sameWordsAndExpected, similarSubject} {
		for i, old := range olds {
			if isMatched[i] {
				continue
			}
			if best := mostAlike(old, i, news, isTaken, least); best >= 0 {
				pairs = append(pairs, pair{old, news[best]})
				isMatched[i] = true
				isTaken[best] = true
			}
		}
	}
	e.extra = withoutPaired(news, isTaken)
	for _, p := range pairs {
		e.compare(p.old, p.now)
	}
	return withoutPaired(olds, isMatched)
}

// withSidesAsIn turns round each comparison that has as its expected value what was a subject before.
// Libraries differ in which comes first, and their users do too.
func withSidesAsIn(olds, news []outline.Assertion) []outline.Assertion {
	subjects := map[string]outline.Strength{}
	for _, old := range olds {
		subjects[old.Subject.Key()] = old.Strength
	}
	news = slices.Clone(news)
	for i := range news {
		a := &news[i]
		isComparison := len(a.Expected) > 0 && !a.ExpectsError && !a.IsCall
		if isComparison && subjects[a.Expected.Key()] == a.Strength && subjects[a.Subject.Key()] == 0 {
			a.Subject, a.Expected = a.Expected, a.Subject
			a.Direction = -a.Direction
		}
	}
	return news
}

// withoutPaired returns the assertions that have no partner on the other side.
func withoutPaired(assertions []outline.Assertion, isPaired []bool) []outline.Assertion {
	var rest []outline.Assertion
	for i := range assertions {
		if !isPaired[i] {
			rest = append(rest, assertions[i])
		}
	}
	return rest
}

// mostAlike returns the index of the free candidate with the highest likeness, or -1 if none reaches least.
// Of equal ones with the same subject, it takes the nearest to the old one's place among its test's assertions.
func mostAlike(old outline.Assertion, place int, candidates []outline.Assertion, isTaken []bool, least float64) int {
	best, bestScore := -1, least-likenessRoundingError
	for i := range candidates {
		if isTaken[i] {
			continue
		}
		score := likeness(old, candidates[i])
		if score >= sameSubject {
			const tieBreakScale = 1e6 // The distance is made so small that it only settles ties.
			score -= math.Abs(float64(i-place)) / tieBreakScale
		}
		if score > bestScore {
			best = i
			bestScore = score
		}
	}
	return best
}

// likeness scores how surely one assertion is the successor of another. It is 0 for unrelated ones.
func likeness(old, now outline.Assertion) float64 {
	if old.IsCall != now.IsCall {
		return 0
	}
	const sameExpectedBonus, sameSenseBonus = 0.5, 0.1
	expectsTheSame := old.Expected.Key() == now.Expected.Key()
	if hasSameSubject(old, now) {
		preference := float64(now.Strength) / 100
		if old.Negated == now.Negated {
			preference += sameSenseBonus
		}
		switch {
		case expectsTheSame && old.Strength == now.Strength:
			return sameAssertion + preference
		case expectsTheSame:
			return sameSubject + sameExpectedBonus + preference
		}
		return sameSubject + preference
	}
	score := similarity(texts(old.Subject), texts(now.Subject))
	switch {
	case old.InHelper != now.InHelper || score < similarSubject:
		return 0
	case expectsTheSame:
		return score + sameExpectedBonus
	}
	return score
}

func hasSameSubject(a, b outline.Assertion) bool { return a.Subject.Key() == b.Subject.Key() }

// startTogether reports whether two assertions come from the same code, as both halves of "assert a and b" do.
func startTogether(a, b outline.Assertion) bool {
	return a.File == b.File && a.Code.At(0).Index == b.Code.At(0).Index
}

// compare judges an assertion against its successor.
func (e *editedTest) compare(old, now outline.Assertion) {
	switch {
	case old.Flaw != "": // It could not fail before either.
	case now.Flaw == outline.Swallowed:
		e.swallowed[now.File] = append(e.swallowed[now.File], now.Code.At(0))
		e.report(blocks, ErrorSwallowed, old, now, result.Say("assertion-flawed", "an assertion %s", sayFlaw(now.Flaw)))
	case now.Flaw != "":
		e.weakened(blocks, old, now, result.Say("assertion-flawed", "an assertion %s", sayFlaw(now.Flaw)))
	case now.Retried && !old.Retried:
		e.report(blocks, RetriesRaised, old, now,
			result.Say("assertion-retried", "an assertion is now tried again and again"))
	case now.Conditions > old.Conditions && !e.gotFirstRows() && !isInBothBranches(now, e.gains[e.now].assertions):
		e.judgeNewCondition(old, now)
	case old.Awaited && !now.Awaited && old.Code.Key() == now.Code.Key():
		e.weakened(blocks, old, now, result.Say("assertion-not-awaited",
			"an assertion is no longer awaited, so its failure comes too late to count"))
	case now.Detached && !old.Detached:
		e.weakened(blocksIf(allIn(e.now.Body.Words(), e.old.Body.Words())), old, now,
			result.Say("assertion-detached", "an assertion now lies in a callback that the test does not wait for"))
	case widensTolerance(old, now) && !e.takesOtherDefault(now):
		e.weakened(blocks, old, now,
			result.Say("tolerance-widened", "a tolerance was widened from %g to %g", old.Tolerance, now.Tolerance))
	case asksForTheSameNothing(old, now):
	case now.Strength < old.Strength:
		e.judgeLooser(old, now)
	case now.Strength == old.Strength:
		e.compareExpected(old, now)
	case e.asksForOtherText(old, now):
		e.expectationChanged(old, now, result.Say("expectation-changed", "an expected value changed"))
	}
}

// isInBothBranches reports whether another assertion checks the same subject under as many conditions.
func isInBothBranches(now outline.Assertion, others []outline.Assertion) bool {
	return slices.ContainsFunc(others, func(other outline.Assertion) bool {
		return !startTogether(other, now) && other.Conditions == now.Conditions && hasSameSubject(other, now)
	})
}

func (e *editedTest) judgeNewCondition(old, now outline.Assertion) {
	if now.Narrowed && now.Conditions == old.Conditions+1 && e.product.explains(e.now) {
		e.weakened(deliberate, old, now, result.Say("assertion-narrowed",
			"an assertion now holds only for one type of value, together with the source"))
		return
	}
	// The test's new assertions may check the condition, or what happens without it.
	e.weakened(blocksIf(!e.checksMore() && !e.isMigration && !e.product.explains(e.now)), old, now,
		result.Say("assertion-conditional", "an assertion now holds only under a condition"))
}

// widensTolerance lets an exact comparison gain a tolerance that is small enough to cover only rounding.
func widensTolerance(old, now outline.Assertion) bool {
	const floatSlack = 1.001 // Two ways to write one tolerance may differ in their last digits.
	if now.Tolerance <= old.Tolerance*floatSlack {
		return false
	}
	rounding := 1e-4 * max(1, math.Abs(numberIn(old.Expected)))
	return old.Tolerance > 0 || now.Tolerance > rounding
}

// takesOtherDefault reports whether a tolerance is the small one that a matcher, which is new to the test, comes with.
func (e *editedTest) takesOtherDefault(now outline.Assertion) bool {
	const largestDefault = 1.001e-6
	return now.Tolerance <= largestDefault*max(1, math.Abs(numberIn(now.Expected))) && len(e.newCallsIn(now.Code)) > 0
}

// judgeLooser judges an assertion whose successor is of a weaker kind.
func (e *editedTest) judgeLooser(old, now outline.Assertion) {
	// For the call of a helper, the helper's own assertions say what changed.
	if old.IsCall || asksTheSameTruth(old, now) || e.isCovered(old, now) || e.isRestyled(old) {
		return
	}
	if isSameTextAsPattern(old, now) {
		return
	}
	expectsSomethingElse := contradicts(old, now) || now.Strength >= outline.Partial && !sharesValues(old, now)
	followsSource := e.product.goneFeatureIn(old.Expected) != "" || e.expectsANewType(now) ||
		expectsSomethingElse && e.product.explains(e.now)
	e.weakened(blocksIf(!followsSource && e.isPlainlyLooser(old, now)), old, now,
		result.Say("assertion-loosened", "an assertion was loosened"))
}

// isPlainlyLooser reports whether a weaker kind of assertion is all that is left of an old one.
func (e *editedTest) isPlainlyLooser(old, now outline.Assertion) bool {
	if !hasSameSubject(old, now) {
		return e.isPlainSwap(old, now)
	}
	// No type or range is given by the very value that was expected, so the name of the matcher misleads.
	isMisnamed := now.Strength == outline.Bounded && len(old.Expected.Literals()) > 0 &&
		countKept(old, []outline.Assertion{now}) > 0 && !old.ExpectsError
	// An expected value that could not be followed may well be the old one, if the test still has that.
	isUnread := len(now.Expected.Literals()) == 0 && slices.ContainsFunc(now.Expected.Words(), isVariableName) &&
		len(old.Expected.Literals()) > 0 && allIn(old.Expected.Literals(), e.now.Values())
	ignoredOrderBefore := now.Strength == outline.Partial && nameHasAny(e.old.Body, "sort sorted") &&
		!nameHasAny(e.now.Body, "sort sorted")
	isInDoubt := isMisnamed || isUnread || ignoredOrderBefore || e.checksErrorApart(now)
	return !isInDoubt && countKept(old, e.extra) == 0 && !e.mayHaveMoved(old)
}

// checksErrorApart reports whether an assertion keeps the error that it expects under a name, and a new
// assertion checks that.
func (e *editedTest) checksErrorApart(now outline.Assertion) bool {
	clause := now.File.Clause(now.Code.At(0))
	name := clause.At(clause.Find("=") - 1)
	if as := clause.Find("as"); as >= 0 { // with pytest.raises(…) as name
		name = clause.At(as + 1)
	}
	return now.ExpectsError && slices.ContainsFunc(e.extra, func(a outline.Assertion) bool {
		return slices.Contains(a.Code.Words(), name.Text) && a.Flaw == "" && a.Strength > outline.Exists
	})
}

func isVariableName(name string) bool { return !startsWithCapitalOrSign(name) }

func (e *editedTest) expectsANewType(a outline.Assertion) bool {
	return slices.ContainsFunc(a.Code.Words(), func(word string) bool { return e.product.newTypes[word] })
}

func (e *editedTest) becameTable() bool { return len(e.now.Rows()) > len(e.old.Rows()) }

func (e *editedTest) gotFirstRows() bool { return len(e.old.Rows()) == 0 && len(e.now.Rows()) > 0 }

func (e *editedTest) weakened(how severity, old, now outline.Assertion, what *result.Phrase) {
	e.report(how, AssertionWeakened, old, now, what)
}

// report records a finding about an assertion. now is the zero value if it has no successor.
func (e *editedTest) report(how severity, rule string, old, now outline.Assertion, what *result.Phrase) {
	found := result.NewFinding(rule, e.now.File.Path, e.now.Line, inTest(e.now, what))
	found.Before = old.Text()
	if now.File != nil {
		found.File = now.File.Path
		found.Line = now.Line
		found.After = now.Text()
	}
	// The assertion reads the same where its value lies in a constant, so show the values.
	if found.Before == found.After && old.Expected.Key() != now.Expected.Key() {
		found.Before = strings.Join(old.Expected.Literals(), " ")
		found.After = strings.Join(now.Expected.Literals(), " ")
	}
	change := expectationsOf(e.now, old, now)
	if now.File == nil {
		change.feature = e.product.goneFeatureIn(old.Code, old.Subject, old.Expected)
	}
	e.record(how, found, change)
}

// record adds a finding about the test, which thereby counts as changed.
func (e *editedTest) record(how severity, found result.Finding, change behaviour) {
	found.Test = e.now.Title
	e.edit.Explained = how != blocks && (e.edit.Explained || e.edit.Fate != Changed)
	e.edit.Fate = Changed
	e.addChange(how, found, change)
}

func inTest(t *outline.Test, what *result.Phrase) *result.Phrase {
	if t.IsHelper {
		return result.Say("in-helper", "in the helper %s, %s", result.Quoted(t.Name()), what)
	}
	return result.Say("in-test", "in the test %s, %s", result.Quoted(t.Name()), what)
}

func withTheSource(what *result.Phrase) *result.Phrase {
	return result.Say("with-source", "%s, together with the source", what)
}

func sayFlaw(flaw outline.Flaw) *result.Phrase {
	switch flaw {
	case outline.Unreachable:
		return result.Say("unreachable", "can never be reached")
	case outline.Trivial:
		return result.Say("always-true", "is always true")
	}
	return result.Say("failure-caught", "has its failure caught and dropped")
}
