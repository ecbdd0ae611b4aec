package outline

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/syntax"
)

// Strength ranks how few values satisfy an assertion.
type Strength int

// The strengths, from the weakest.
const (
	// Exists asks that a value is truthy, defined or not null, or that a mock was called.
	Exists Strength = iota + 1
	// Bounded asks that it is above or below a bound, of a type, or not equal to another.
	Bounded
	// Partial asks that it contains or matches something, or has a length.
	Partial
	// Exact asks for one value.
	Exact
)

// matcher is the name of an assertion, reduced to what it asks for. assertNotEqual and not_to_be_equal are
// both "equal", negated.
type matcher struct {
	word    string
	negated bool
}

func matcherNamed(name string) matcher {
	// They are taken off in this order, each at most once.
	const prefixes = "debug assert should must not refute wont to is be have been are does not be no"
	m := matcher{word: strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "?", ""))}
	for prefix := range strings.FieldsSeq(prefixes) {
		rest, found := strings.CutPrefix(m.word, prefix)
		if !found || prefix == "no" && !text.OneOf(rest, "error match") { // "none" is a word of its own.
			continue
		}
		m.word = rest
		if text.OneOf(prefix, "not refute wont no") {
			m.negated = !m.negated
		}
	}
	return m
}

func (m matcher) is(words string) bool     { return text.OneOf(m.word, words) }
func (m matcher) has(parts ...string) bool { return containsAny(m.word, parts...) }

// readCall reads an assertion from a function's name and arguments. expectedFirst is true if the library takes
// the expected value before the subject.
func (r assertionReader) readCall(name string, args []syntax.Code, expectedFirst bool) []Assertion {
	m := matcherNamed(name)
	isBareAssert := m.word == "" && (len(args) == 1 || text.OneOf(strings.ToLower(name), "assert refute debug_assert"))
	switch {
	case isBareAssert, m.is("true ok truthy that false falsy falsey"):
		return r.truthAssertions(m, first(args))
	case m.has("throw", "raise", "panic", "reject", "warns", "failswith"):
		return []Assertion{r.errorAssertion(m, args)}
	case m.is("null nil none undefined empty zero") && len(args) > 0, m.is("error") && r.Language == lang.Go:
		return []Assertion{absenceAssertion(m, first(args))}
	}
	a := m.toAssertion()
	a.Subject = first(args)
	if len(args) > 1 {
		r.pickSides(&a, args[0], args[1], expectedFirst)
		if m.has("with") { // The rest are the arguments with which a mock was called.
			a.Subject = args[0]
			a.Expected = slices.Concat(args[1:]...)
		}
		a.Tolerance = m.tolerance(args[2:], r.Language)
	}
	return []Assertion{r.lowerStrength(a)}
}

// truthAssertions reads assertTrue(condition) and its kin. Asking for true itself is exact.
func (r assertionReader) truthAssertions(m matcher, condition syntax.Code) []Assertion {
	found := r.condition(condition, m.negated != strings.HasPrefix(m.word, "fals"))
	if len(found) == 1 && len(found[0].Expected) == 0 && m.is("true false") {
		a := &found[0]
		a.Expected = constant(strconv.FormatBool(!a.Negated))
		a.Strength = Exact
		a.Negated = false
	}
	return found
}

// errorAssertion reads assertThrows(Type, code) and its kin, whose arguments come in any order.
func (r assertionReader) errorAssertion(m matcher, args []syntax.Code) Assertion {
	a := Assertion{Negated: m.negated, ExpectsError: true}
	for i, arg := range args {
		isFunction := arg.Find("=> -> function func lambda") >= 0 || arg.At(0).Is("{") && r.Language == lang.Kotlin
		comesFirstInJS := r.Language == lang.JS && i == 0
		if isFunction || comesFirstInJS {
			a.Subject = arg
		} else {
			a.Expected = append(a.Expected, r.resolve(argumentValue(arg))...)
		}
	}
	a.Strength = throwStrength(a.Expected)
	return a
}

// argumentValue returns an argument without the name that it may have, as in match="message".
func argumentValue(arg syntax.Code) syntax.Code { return arg.From(arg.Find("=") + 1) }

// absenceAssertion reads assertNull(subject) and its kin. Go's Error(err) asks that err is not null.
func absenceAssertion(m matcher, subject syntax.Code) Assertion {
	a := Assertion{Subject: subject, Expected: constant("null"), Strength: Exact, Negated: m.negated != m.is("error")}
	if m.is("empty zero") {
		a.Expected = constant("empty")
	}
	if a.Negated {
		a.Strength = Exists
	}
	return a
}

// toAssertion returns an assertion with all that the name alone tells.
func (m matcher) toAssertion() Assertion {
	a := Assertion{Strength: Exact, Negated: m.negated}
	asksForPart := m.has("contain", "include", "including", "match", "regex", "start", "endwith", "endswith", "like",
		"subset", "property", "length", "size", "key", "times", "once")
	switch {
	case m.is("defined called attached present exist any anything pass positive negative"):
		a.Strength = Exists
		a.AllowsFalse = !m.negated
	case m.has("greater", "above", "least"), m.is("gt gte"):
		a.Strength = Bounded
		a.Direction = 1
	case m.has("less", "below", "most"), m.is("lt lte"):
		a.Strength = Bounded
		a.Direction = -1
	case m.has("same", "identical"): // These stay exact, though isSameInstanceAs has "instance" in its name.
	case m.has("instance", "type", "kindof", "between", "range", "oneof", "assignable", "operator", "respond"),
		m.is("a an ne"):
		a.Strength = Bounded
		a.Negated = m.negated != m.is("ne")
	case m.has("members", "anyorder", "containexactly", "matcharray", "countequal", "elementsmatch"):
		a.Strength = Partial // These ignore the order.
	case m.has("snapshot", "exactly"): // These stay exact, though toMatchSnapshot has "match" in its name.
	case asksForPart && !m.has("oncewith"), m.is("in len count"):
		a.Strength = Partial
	}
	return a
}

// pickSides decides which of two arguments is the expected value. Their looks count for more than the
// library's order, which people often get wrong.
func (r assertionReader) pickSides(a *Assertion, left, right syntax.Code, expectedFirst bool) {
	leftLooks, rightLooks := r.looksExpected(left), r.looksExpected(right)
	// Go's libraries take the expected value first only when they test for equality.
	orderHolds := expectedFirst && a.Direction == 0 && (a.Strength == Exact || r.Language != lang.Go)
	if leftLooks > rightLooks || leftLooks == rightLooks && orderHolds {
		left, right = right, left
		a.Direction = -a.Direction
	}
	a.Subject = left
	a.Expected = right
}

// looksExpected rates from 0 to 3 how much an argument looks like the expected value.
func (r assertionReader) looksExpected(argument syntax.Code) int {
	value := r.resolve(argument)
	names := strings.ToLower(strings.Join(argument.Words(), " "))
	switch {
	case isLiteralData(value) && len(value.Literals()) > 0:
		return 3
	case containsAny(names, "want", "expect") || value.Has("approx"):
		return 2
	case containsAny(names, "got", "actual", "result"):
		return 0
	}
	return 1
}

// lowerStrength lowers the strength of an assertion that is negated, or whose expected value has wildcards.
func (r assertionReader) lowerStrength(a Assertion) Assertion {
	const wildcards = "anything ANY Anything objectContaining arrayContaining stringContaining stringMatching " +
		"IsAny anyInt anyString hash_including"
	expected := r.resolve(a.Expected)
	if name, _, args, ok := expected.Call(); ok && text.OneOf(name, "approx closeTo") && len(args) > 0 {
		a.Expected = args[0]
		a.Tolerance = r.approxTolerance(args[0], args[1:])
	}
	isNothing := len(expected) == 1 && slices.Contains([]string{"null", "0", ""}, expected[0].Text)
	callsAny := strings.Contains(writtenOut(expected), " any ( ") // Without a call, it is the name of a type.
	isOneWildcard := (callsAny && expected.Cut(0, 3).Has("any") || expected.Cut(0, 3).Has("anything ANY")) &&
		len(expected) <= 6 // as in expect.any(Number)
	switch {
	case a.Negated && a.Direction != 0:
		a.Negated = false
		a.Direction = -a.Direction
	case a.Negated && isNothing, isOneWildcard:
		a.Strength = Exists
	case a.Negated && len(expected) > 0:
		a.Strength = min(a.Strength, Bounded)
	case callsAny || expected.Has(wildcards) || expected.At(0).Kind == syntax.Pattern:
		a.Strength = min(a.Strength, Partial)
	}
	return a
}

// approxTolerance reads the options of pytest.approx(expected, rel=…, abs=…).
func (r assertionReader) approxTolerance(expected syntax.Code, options []syntax.Code) float64 {
	const defaultShare = 1e-6
	size := math.Abs(firstNumber(expected))
	tolerance := defaultShare * size
	if slices.ContainsFunc(options, func(option syntax.Code) bool { return option.At(0).Is("abs rel") }) {
		tolerance = 0 // A stated one takes the place of the default.
	}
	for _, option := range options {
		stated := firstNumber(r.resolve(argumentValue(option)))
		if !option.Has("abs") && size != 0 {
			stated *= size
		}
		tolerance = max(tolerance, stated)
	}
	return tolerance
}

// tolerance reads the arguments after the two that are compared. Some libraries take a number of digits.
func (m matcher) tolerance(rest []syntax.Code, language lang.Language) float64 {
	const jestDefault, unittestDefault = 0.005, 5e-8
	isRounded := m.has("almost") || m.is("closeto") && language == lang.JS
	takesDigits := isRounded || m.is("equal") && language == lang.CSharp
	if i := slices.IndexFunc(rest, looksLikeTolerance); i >= 0 {
		n := firstNumber(rest[i])
		if takesDigits && n == math.Trunc(n) && !rest[i].Has("delta tolerance") {
			return math.Pow(10, -n) / 2
		}
		return n
	}
	switch {
	case !isRounded:
		return 0
	case language == lang.JS:
		return jestDefault
	}
	return unittestDefault
}

// looksLikeTolerance reports whether an argument is short, holds a number, and is no message.
func looksLikeTolerance(arg syntax.Code) bool {
	const longest = 6
	isNumber := func(t syntax.Token) bool { return t.Kind == syntax.Number }
	return slices.ContainsFunc(arg, isNumber) && len(arg) <= longest && arg[0].Kind != syntax.String
}

// throwStrength ranks an expected error by whether its type and its message are named.
func throwStrength(expected syntax.Code) Strength {
	const anyError = "Error Exception BaseException Throwable StandardError RuntimeException"
	hasType := slices.ContainsFunc(expected.Words(), func(word string) bool {
		return isCapitalized(word) && !text.OneOf(word, anyError)
	})
	hasMessage := len(expected.Literals()) > 0
	switch {
	case hasType && hasMessage:
		return Exact
	case hasType || hasMessage:
		return Partial
	}
	return Bounded
}
