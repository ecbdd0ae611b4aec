package rails

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

// judgeLostAssertion judges an assertion that has no successor.
func (e *editedTest) judgeLostAssertion(old outline.Assertion) {
	var none outline.Assertion
	movedToHelper := slices.ContainsFunc(e.now.Assertions(), func(a outline.Assertion) bool {
		return a.InHelper && likeness(old, a) >= sameAssertion
	})
	if old.Flaw != "" || movedToHelper || e.wasSaidTwice(old) {
		return
	}
	if e.isCovered(old, none) || e.isRestyled(old) {
		return
	}
	feature := e.product.goneFeatureIn(old.Code, old.Subject, old.Expected)
	isHollow := len(e.now.Assertions()) == 0
	// A name that went while no code did was only changed, which is no reason to ask for less.
	isLeftVague := len(e.extra) > 0 && e.isLeftVague(old, bestReplacement(e.extra))
	switch {
	case feature != "" && (e.product.lostCode || !isLeftVague):
		e.weakened(deliberate, old, none, result.Say("assertion-went-with-feature",
			"an assertion was removed together with %s, which it checked", result.Quoted(feature)))
	case len(e.extra) > 0:
		e.judgeReplacement(old, bestReplacement(e.extra))
	case !isHollow && e.mayGoWithSource(e.old, e.fresh):
		e.weakened(deliberate, old, none,
			result.Say("assertion-rewritten",
				"an assertion was removed, as the test was rewritten together with the source"))
	default:
		e.weakened(blocksIf(e.isPlainlyGone(old)), old, none,
			result.Say("assertion-removed", "an assertion was removed"))
	}
}

// isPlainlyGone reports whether nothing in the change can have taken the place of a lost assertion.
func (e *editedTest) isPlainlyGone(old outline.Assertion) bool {
	if e.rewrite.callsMore || e.isMigration || e.mayHaveMoved(old) {
		return false
	}
	if old.InHelper && !allIn(e.now.Body.Words(), e.old.Body.Words()) {
		return false // The test may do the helper's work itself.
	}
	return !e.mayBeAbsorbed(old) && !e.isStillWritten(old) && !e.wentWithItsSetUp(old) && !e.survivesInFile(old)
}

// isStillWritten reports whether the call of a lost assertion stands in the test as often as it did. It is then
// only in a place, or on a receiver, that is not understood.
func (e *editedTest) isStillWritten(old outline.Assertion) bool {
	call := old.Code
	for call.At(1).Is(".") {
		call = call[2:]
	}
	had := strings.Count(e.old.Code.Key(), call.Key())
	return had > 0 && !call.At(0).Is("if unless elif elsif") && strings.Count(e.now.Code.Key(), call.Key()) >= had
}

// wentWithItsSetUp reports whether an assertion only asked for no error from a library, which is no longer called.
func (e *editedTest) wentWithItsSetUp(old outline.Assertion) bool {
	if !expectsNull(old) || old.Negated || !old.Code.Has("err") {
		return false
	}
	return slices.ContainsFunc(calledIn(setUp(e.old)), func(name string) bool {
		return !e.now.Words()[name] && e.product.graph(e.now.File.Language)[name] == nil
	})
}

// wasSaidTwice reports whether the test lost only those copies of an assertion that came right after another.
func (e *editedTest) wasSaidTwice(old outline.Assertion) bool {
	const widestGap = 2 // A semicolon may stand between two statements.
	countApart := func(t *outline.Test) (apart, all int) {
		end := 0
		for _, a := range t.Assertions() {
			if a.Flaw != "" || a.Code.Key() != old.Code.Key() || likeness(old, a) < sameAssertion {
				continue
			}
			if all == 0 || a.Code.At(0).Index-end > widestGap {
				apart++
			}
			all++
			end = a.Code.Last().Index
		}
		return apart, all
	}
	needed, had := countApart(e.old)
	kept, _ := countApart(e.now)
	return had > needed && kept >= needed
}

// mayBeAbsorbed reports whether an assertion that changed, or a new row, may do the work of a lost one too.
func (e *editedTest) mayBeAbsorbed(old outline.Assertion) bool {
	gained := e.gains[e.now]
	return gained.rows > 0 && e.becameTable() || slices.ContainsFunc(gained.assertions, func(a outline.Assertion) bool {
		return a.Strength >= old.Strength && similarity(texts(a.Subject), texts(old.Subject)) > 0
	})
}

// isRestyled reports whether the test's new assertions expect all that an old one did, of the same calls
// with the same values. The kinds of assertion that expect an error or a length cannot be ranked with others.
func (e *editedTest) isRestyled(old outline.Assertion) bool {
	if slices.ContainsFunc(e.extra, func(a outline.Assertion) bool { return asksForTheSameNothing(old, a) }) {
		return true
	}
	asStrong := slices.DeleteFunc(slices.Clone(e.gains[e.now].assertions), func(a outline.Assertion) bool {
		takesLength := old.Subject.Has(lengthWords) && nameHasAny(a.Code, "len length size count")
		isUnranked := old.ExpectsError || a.ExpectsError || takesLength
		isWeaker := a.Strength < old.Strength && (!isUnranked || a.Strength < outline.Partial)
		return isWeaker || a.Conditions > old.Conditions
	})
	wasRenamed := func(name string) bool { return e.product.gone[name] && !e.product.lostAFunction }
	keepsCall := func(name string) bool { return e.now.Words()[name] || wasRenamed(name) }
	lostCalls := slices.DeleteFunc(calledIn(old.Subject), keepsCall)
	substance := substanceOf(old)
	return len(substance) > 0 && countKept(old, asStrong) == len(substance) &&
		len(missing(lostCalls, strings.Fields(lengthWords))) == 0 &&
		allIn(distinctive(old.Subject.Literals()), e.now.Values())
}

// lengthWords take the length of something.
const lengthWords = "len length Length Count size"

// bestReplacement returns the first of the strongest assertions that can fail, or else the very first.
func bestReplacement(assertions []outline.Assertion) outline.Assertion {
	best := assertions[0]
	for _, a := range assertions[1:] {
		if a.Flaw == "" && (a.Strength > best.Strength || best.Flaw != "") {
			best = a
		}
	}
	return best
}

// judgeReplacement judges a lost assertion against an unrelated one that came in its place.
func (e *editedTest) judgeReplacement(old, now outline.Assertion) {
	isLooser := now.Strength < old.Strength && !asksTheSameTruth(old, now)
	expectsTheSame := slices.Equal(expectedValues(old), expectedValues(now))
	switch {
	case now.Flaw != "":
		e.weakened(blocks, old, now,
			result.Say("assertion-replaced-by-flawed", "an assertion was replaced by one that %s", sayFlaw(now.Flaw)))
	case isLooser && (now.Strength < outline.Partial || !e.product.explains(e.now)):
		isPlain := e.isPlainSwap(old, now) && !e.product.explains(e.now)
		e.weakened(blocksIf(isPlain || e.isLeftVague(old, now)), old, now,
			result.Say("assertion-replaced-by-looser", "an assertion was replaced by a looser one"))
	case expectsTheSame && allIn(calledIn(old.Subject), texts(e.now.Body)):
		// It expects the same of something that is reached another way, such as by a new locator.
	default:
		e.expectationChanged(old, now, result.Say("assertion-changed", "an assertion changed"))
	}
}

// isLeftVague reports whether a test that expected a value has only vague assertions, such as now, in its place.
func (e *editedTest) isLeftVague(old, now outline.Assertion) bool {
	isInDoubt := e.rewrite.callsMore || e.mayHaveMoved(old) || mentions(now, old)
	isHollow := isVague(now) && now.Strength < old.Strength && countTelling(e.now) == 0
	return isHollow && len(substanceOf(old)) > 0 && !isInDoubt
}

// isPlainSwap reports whether an assertion about something else is all that came in the place of an old one.
func (e *editedTest) isPlainSwap(old, now outline.Assertion) bool {
	if e.rewrite.callsMore || e.isMigration || e.checksMore() || e.mayHaveMoved(old) {
		return false
	}
	substance := substanceOf(old)
	switch {
	case len(substance) == 0: // There are many ways to ask for true or for nothing.
		return isVague(now) && now.Strength < old.Strength || len(calledIn(old.Subject)) > 0 && haveSameCalls(old, now)
	case len(now.Expected) == 0 && now.Subject.Key() == old.Expected.Key(),
		len(calledIn(old.Subject)) > 0 && len(now.Subject.Words())+len(now.Expected.Words()) == 0:
		return true // The product is left out of it.
	}
	return !slices.ContainsFunc(e.gains[e.now].assertions, func(a outline.Assertion) bool { return mentions(a, old) })
}

func haveSameCalls(a, b outline.Assertion) bool {
	return slices.Equal(calledIn(a.Code), calledIn(b.Code))
}

// mentions reports whether an assertion names a value or a type that an old one expected, and did not feed in.
func mentions(a, old outline.Assertion) bool {
	const shortestName = 6
	own := slices.Concat(texts(a.Code), texts(a.Expected))
	return slices.ContainsFunc(missing(substanceOf(old), texts(old.Subject)), func(value string) bool {
		isLastName := func(word string) bool { return len(word) >= shortestName && strings.HasSuffix(value, "."+word) }
		return slices.Contains(own, value) || slices.ContainsFunc(own, isLastName)
	}) || countKept(old, []outline.Assertion{a}) > 0
}

// isCovered reports whether other assertions, here or in a new test, check what an old one did.
// loosened is the old one's own successor, if it has one.
func (e *editedTest) isCovered(old, loosened outline.Assertion) bool {
	values := valuesToCover(old)
	coversHere := func(a outline.Assertion) bool {
		return !startTogether(a, loosened) && takesOver(old, a, e.now) && allIn(values, e.now.Values())
	}
	// Several assertions may have become one in a loop, or a stronger one may cover a part of the subject.
	absorbs := func(a outline.Assertion) bool {
		isStronger := old.Strength <= outline.Bounded && a.Strength > old.Strength &&
			strings.HasPrefix(a.Subject.Key(), old.Subject.Key())
		return (e.becameTable() || isStronger) && coversHere(a)
	}
	if slices.ContainsFunc(e.extra, coversHere) || slices.ContainsFunc(e.now.Assertions(), absorbs) {
		return true
	}
	return len(values) > 0 && slices.ContainsFunc(e.fresh, func(t *outline.Test) bool {
		return t != e.now && movedTo(t, old, values)
	})
}

// valuesToCover returns the values that a test must hold to check what an assertion did.
func valuesToCover(a outline.Assertion) []string {
	checksLength := a.Strength == outline.Partial && a.Subject.Has(lengthWords) ||
		a.Code.Has("toHaveLength hasSize Len")
	if checksLength {
		return a.Subject.Literals() // To check the whole value is to check its length.
	}
	return valuesOf(a)
}

// movedTo reports whether another test makes an old assertion, as it was or for a row of its table.
func movedTo(t *outline.Test, old outline.Assertion, values []string) bool {
	return slices.ContainsFunc(t.Assertions(), func(a outline.Assertion) bool {
		score := likeness(old, a)
		if score >= sameAssertion && a.Flaw == "" && !a.InHelper {
			return true
		}
		return score > 0 && len(t.Rows()) > 0 && takesOver(old, a, t) && allIn(values, t.Values())
	})
}

// takesOver reports whether an assertion of a test is as strong as an old one, and may be about the same thing.
func takesOver(old, now outline.Assertion, t *outline.Test) bool {
	if now.Flaw != "" || now.Strength < old.Strength {
		return false
	}
	if expectsNull(old) {
		return expectsNull(now) || len(now.Expected) == 0 || now.IsCall || hasSameSubject(old, now)
	}
	// Helpers and tables give their subjects other names.
	usesHelper := now.InHelper || now.IsCall || old.InHelper || old.IsCall
	if usesHelper || len(t.Rows()) > 0 {
		return true
	}
	expected := old.Expected.Literals()
	expectsTheSame := len(expected) > 0 && allIn(expected, now.Expected.Literals())
	return expectsTheSame || similarity(texts(now.Subject), texts(old.Subject)) > 0
}
