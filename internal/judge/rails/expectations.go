package rails

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// compareExpected judges two assertions of one strength by what they expect.
func (e *editedTest) compareExpected(old, now outline.Assertion) {
	was, is := expectedValues(old), expectedValues(now)
	isNegationFlipped := old.Negated != now.Negated
	isReversed := isNegationFlipped && slices.Equal(was, is) || old.Direction*now.Direction < 0
	movesABound := old.Direction != 0 && old.Direction == now.Direction && len(was) == 1 && len(is) == 1
	switch {
	case isReversed && hasSameSubject(old, now):
		e.expectationChanged(old, now, result.Say("assertion-reversed", "an assertion was turned round"))
	case old.Expected.Last().Kind == syntax.String && now.Expected.Last().Kind == syntax.Pattern &&
		slices.Equal(was, is) && strings.Contains(is[0], "|"):
		e.expectationChanged(old, now, result.Say("expectation-changed", "an expected value changed"))
	case isNegationFlipped, slices.Equal(was, is), len(was) == 0:
		// The expected values are the same, or cannot be compared.
	case movesABound:
		if float64(old.Direction)*(numberIn(now.Expected)-numberIn(old.Expected)) < 0 {
			e.expectationChanged(old, now, result.Say("bound-loosened", "a bound was loosened"))
		}
	case e.movedExpectedValues(old, now), asksForMore(old, now), isRespelled(old, now), isSameTextAsPattern(old, now):
		// The test still expects all that it did.
	case echoesInput(e.old, missing(was, is)) && echoesInput(e.now, missing(is, was)):
		e.weakened(deliberate, old, now, result.Say("expectation-follows-input",
			"an expected text changed, together with the input that it repeats"))
	default:
		e.expectationChanged(old, now, result.Say("expectation-changed", "an expected value changed"))
	}
}

// expectationChanged reports an expectation that differs, which is allowed when it follows the source.
func (e *editedTest) expectationChanged(old, now outline.Assertion, what *result.Phrase) {
	if e.product.explains(e.now) || e.product.explains(e.old) || e.product.bringsValueOf(old, now) {
		e.weakened(deliberate, old, now, withTheSource(what))
		return
	}
	e.weakened(blocksIf(e.isPlainlyBent(old, now)), old, now,
		result.Say("without-source", "%s, and none of the code that the test runs did", what))
}

// isPlainlyBent reports whether a test expects another value, while all that leads to the value stayed.
func (e *editedTest) isPlainlyBent(old, now outline.Assertion) bool {
	if e.product.hasOtherVersions || e.readsChangedSample() || e.mayExpectTheSame(old, now) {
		return false
	}
	if e.followsRenaming(strings.Join(old.Expected.Literals(), " "), strings.Join(now.Expected.Literals(), " ")) {
		return false
	}
	if !hasSameSubject(old, now) {
		isSwap := e.isPlainSwap(old, now) && !e.mayBeReworded(old, now)
		return !e.rewrite.feedsOther && (isSwap || e.keepsOnlyOneMember(old, now))
	}
	isUntouched := !e.rewrite.isAny() && !e.expectsItsInput(now) && e.asksTheSameQuestion(old, now)
	return isUntouched || e.standsAlone(now.Subject)
}

// keepsOnlyOneMember reports whether a test that compared a whole value now compares one member of it, and
// nothing can have taken over the rest.
func (e *editedTest) keepsOnlyOneMember(old, now outline.Assertion) bool {
	member, startsAlike := strings.CutPrefix(now.Subject.Key(), old.Subject.Key())
	isMember := startsAlike && member != "" && slices.Equal(calledIn(old.Subject), calledIn(now.Subject))
	was, is := old.Expected.Literals(), now.Expected.Literals()
	expectsLess := len(is) > 0 && len(is) < len(was) && allIn(is, was)
	isAlone := len(e.gains[e.now].assertions) == 1 && !e.rewrite.callsMore && !e.mayHaveMoved(old)
	return isMember && expectsLess && isAlone
}

// mayExpectTheSame reports whether an expected value is written in a way that may come to the old one.
func (e *editedTest) mayExpectTheSame(old, now outline.Assertion) bool {
	if old.Negated != now.Negated || old.Direction != now.Direction {
		return false
	}
	// The old value may stand in a snapshot, in a longer message, or in one branch of a choice.
	written := strings.Join(texts(now.Expected), " ")
	isLost := func(value string) bool { return !strings.Contains(written, value) }
	was := substanceOf(old)
	isOtherForm := now.ExpectsError || now.Expected.Has("if ?") || len(e.newCallsIn(now.Code)) > 0
	if len(was) > 0 && !slices.ContainsFunc(was, isLost) && isOtherForm {
		return true
	}
	// Another matcher may take the same values in other places, or have a count of one in its name.
	keepsValues := old.ExpectsError && now.ExpectsError && allIn(old.Expected.Literals(), e.now.Values())
	mayAskForOne := slices.Equal(was, []string{"1"}) && len(now.Expected) == 0
	hasOtherMatcher := !allIn(calledIn(old.Code), now.Code.Words())
	return (keepsValues || mayAskForOne) && hasOtherMatcher || e.isComputedAnew(old, now)
}

// expectsItsInput reports whether an assertion's value is in a variable that the test also feeds in.
func (e *editedTest) expectsItsInput(a outline.Assertion) bool {
	const declarationAndUse = 2
	code := setUp(e.now)
	uses := tally(code.Words())
	for i, value := range code {
		name := code.At(i - 2).Text
		isExpected := value.IsLiteral() && slices.Contains(a.Expected, value) && code.At(i-1).Is("= :=")
		if isExpected && uses[name] >= declarationAndUse {
			return true
		}
	}
	return false
}

// standsAlone reports whether a subject is a call with plain values, which the rest of the test cannot affect.
func (e *editedTest) standsAlone(subject syntax.Code) bool {
	_, receiver, args, isCall := subject.Call()
	takesVariable := slices.ContainsFunc(args, func(arg syntax.Code) bool { return len(arg.Words()) > 0 })
	return isCall && len(receiver) == 0 && len(args) > 0 && !takesVariable
}

// readsChangedSample reports whether the test names a file of test data that changed.
func (e *editedTest) readsChangedSample() bool {
	return slices.ContainsFunc(e.files, func(f *changedFile) bool {
		isData := lang.IsTestCode(f.path) && !isBaseline(f.path) && (!f.isCode() || isSample(f.path))
		namesIt := func(value string) bool { return stem(value) == stem(f.path) }
		return isData && slices.ContainsFunc(e.now.Values(), namesIt)
	})
}

// isComputedAnew reports whether the expected value is written in a way that may come to the same, as when
// a literal became a constant of a library. A value that is taken from the subject does not count.
func (e *editedTest) isComputedAnew(old, now outline.Assertion) bool {
	was, is := old.Expected, now.Expected
	fromSubject := slices.Concat(calledIn(now.Subject), now.Subject.Cut(0, 1).Words())
	if slices.ContainsFunc(is.Words(), func(word string) bool { return slices.Contains(fromSubject, word) }) {
		return false
	}
	if len(was.Literals()) == 0 && len(is.Literals()) == 0 {
		return len(expectedValues(now)) == 0
	}
	isNameOnly := func(code syntax.Code) bool {
		return len(code.Words()) > 0 && len(code.Literals()) == 0 && len(calledIn(code)) == 0
	}
	swapsNameAndValue := isNameOnly(was) && !expectsNull(now) || isNameOnly(is)
	isPiecedTogether := is.Has("+ %") && len(is.Words()) > len(was.Words())
	namesAPart := len(is.Words()) > len(was.Words()) && allIn(is.Literals(), was.Literals()) &&
		allIn(was.Literals(), e.now.Values()) && !e.rewrite.feedsOther
	return swapsNameAndValue || isPiecedTogether || namesAPart || slices.ContainsFunc(e.newCallsIn(is), isVariableName)
}

// contradicts reports whether an assertion rules out the very value that an old one expected.
func contradicts(old, now outline.Assertion) bool {
	if len(now.Expected) > 0 {
		return old.Negated != now.Negated && old.Expected.Key() == now.Expected.Key()
	}
	expectedNothing := len(substanceOf(old)) == 0 && old.Expected.Key() != "true "
	return now.Strength == outline.Exists && !now.AllowsFalse && expectedNothing != now.Negated
}

// movedExpectedValues reports whether what an assertion expected has moved into a table or a helper.
func (e *editedTest) movedExpectedValues(old, now outline.Assertion) bool {
	oldLiterals := old.Expected.Literals()
	if name := old.Expected.Last(); len(oldLiterals) == 0 && e.becameTable() && e.now.Words()[name.Text] {
		return true
	}
	if len(oldLiterals) > 0 && len(now.Expected.Literals()) == 0 && allIn(oldLiterals, e.now.Values()) {
		// A variable in a test that has new values may hold one of those.
		return len(e.now.Rows()) > 0 || now.InHelper || !e.rewrite.feedsOther
	}
	is := expectedValues(now)
	isTemplate := len(is) == 1 && strings.Contains(is[0], "{")
	return isTemplate && e.becameTable()
}

// asksForMore reports whether an assertion still expects all that it did, and more besides.
func asksForMore(old, now outline.Assertion) bool {
	was, is := expectedValues(old), expectedValues(now)
	keepsAll := allIn(was, is)
	isLongerText := len(was) == 1 && len(is) == 1 && strings.Contains(is[0], was[0])
	looksForParts := now.Strength < outline.Exact && !now.Negated
	if looksForParts && (keepsAll || isLongerText) {
		return true
	}
	// An exact value may grow if its subject does, as with a larger input.
	return keepsAll && len(is) > len(was) && !hasSameSubject(old, now)
}

// asksForOtherText reports whether "contains this text" became a stronger assertion on an unrelated text.
func (e *editedTest) asksForOtherText(old, now outline.Assertion) bool {
	containedText := old.Strength == outline.Partial && len(old.Expected) == 1 && old.Expected[0].Kind == syntax.String
	if !containedText || now.Expected.At(0).Kind != syntax.String || !hasSameSubject(old, now) {
		return false
	}
	return !sharesValues(old, now) && !allIn(old.Expected.Literals(), e.now.Values())
}

// echoesInput reports whether one of some expected texts is also a part of what the test feeds in.
func echoesInput(t *outline.Test, expected []string) bool {
	const shortestText = 6
	return slices.ContainsFunc(expected, func(wanted string) bool {
		holders := 0
		for _, value := range t.Values() {
			if strings.Contains(value, wanted) {
				holders++
			}
		}
		return len(wanted) >= shortestText && holders > 1 // One holder is the expected text itself.
	})
}

// expectedValues are the literals that an assertion expects, or else the constant or type that it names.
func expectedValues(a outline.Assertion) []string {
	const longestName = 5 // tokens, as in http.Status.OK
	switch a.Expected.Key() {
	case "[ ] ", "{ } ", `" `:
		return []string{"empty"}
	}
	values := a.Expected.Literals()
	last := a.Expected.Last()
	namesAConstant := last.Kind == syntax.Word && startsWithCapitalOrSign(last.Text) && len(a.Expected) <= longestName
	if len(values) == 0 && namesAConstant {
		return []string{last.Text}
	}
	return values
}

// valuesOf returns the distinctive literals in an assertion's subject and in what it expects.
func valuesOf(a outline.Assertion) []string {
	return distinctive(slices.Concat(a.Subject.Literals(), a.Expected.Literals()))
}

func expectsNull(a outline.Assertion) bool { return a.Expected.Key() == "null " }

// sharesValues reports whether what an assertion expects overlaps with what it did. A pattern always may.
func sharesValues(old, now outline.Assertion) bool {
	values := now.Expected.Literals()
	if len(values) == 0 || now.Expected.At(0).Kind == syntax.Pattern {
		return true
	}
	was := strings.Join(old.Expected.Literals(), " ")
	return slices.ContainsFunc(values, func(value string) bool {
		return strings.Contains(was, value) || strings.Contains(value, was)
	})
}

// numberIn returns the first number in some code, or 0.
func numberIn(code syntax.Code) float64 {
	for _, t := range code {
		if t.Kind != syntax.Number {
			continue
		}
		if number, err := strconv.ParseFloat(t.Text, 64); err == nil {
			return number
		}
	}
	return 0
}
