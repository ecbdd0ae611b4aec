package source

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Strength ranks how few values satisfy an assertion.
type Strength int

// The strengths, from the weakest.
const (
	// Exists: truthy, defined, not null, was called.
	Exists Strength = iota + 1
	// Bounded: above, below, of a type, not equal.
	Bounded
	// Partial: contains, matches, has a length.
	Partial
	Exact
)

// assertionAt reads the assertion whose first name is token i, and returns where it ends.
func (t *Test) assertionAt(f *File, i int) ([]Assertion, int) {
	c := f.Code
	token, owner := c[i], Token{}
	if c.At(i - 1).Is(". ::") {
		owner = c.At(i - 2)
	}
	name, end := token.Text, f.statementEnd(i)
	switch {
	case c.At(i-1).Is("def function func fn fun import") || c.At(i+1).Is("= :=") || f.isMethod(i):
		return nil, 0
	case name == "assert" && (f.Language == Python || f.Language == Java && !c.At(i+1).Is("(")):
		return t.condition(f, first(c.Cut(i+1, end).Split(", :")), false), end
	case oneOf(name, "expect assertThat assertThatThrownBy assertThatCode expectThat Expect is_expected _") && (owner.Kind == 0 || f.Language != Rust):
		return t.chain(f, i)
	case strings.HasPrefix(name, "should") || strings.HasPrefix(name, "Should") || strings.HasPrefix(name, "must_") || strings.HasPrefix(name, "wont_"):
		return t.suffix(f, i, end)
	case f.isFailure(i):
		return []Assertion{{Strength: Exists}}, c.Next(i + 1)
	}
	args, end, called := f.arguments(i, end)
	if !called {
		return nil, 0
	}
	if file, d := t.lookUp(f, token); d != nil && d.IsFunction && (owner.Kind == 0 || owner.Is("self this")) {
		return t.helperCall(file, d, args), end
	}
	lower := strings.ToLower(name)
	library := owner.Is("assert Assert require Assertions CollectionAssert StringAssert ClassicAssert Expect") && !c.At(i-3).Is(".") || owner.Is("strict assert") ||
		owner.Is("t") && f.Language == JS && oneOf(name, "is not deepEqual notDeepEqual like true false truthy falsy throws throwsAsync notThrows notThrowsAsync regex notRegex snapshot assert equal same ok notOk match strictSame") ||
		owner.Is("s suite") && f.Language == Go && oneOf(name, "Equal NotEqual NoError Error True False Nil NotNil Contains Len") || owner.Is("pytest") && oneOf(name, "raises warns")
	named := slices.ContainsFunc([]string{"assert", "refute", "debug_assert", "verify"}, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	if !library && (!named || strings.HasPrefix(lower, "verify") && f.Language != Java && f.Language != Kotlin) || oneOf(lower, "assertall multiple assertionerror") {
		return nil, 0
	}
	if f.Language == Go && len(args) > 0 && args[0].At(0).Is("t") && len(args[0]) == 1 {
		args = args[1:]
	}
	if name == "That" && len(args) > 1 { // NUnit's Assert.That(x, Is.EqualTo(y))
		return t.matchers(f, args[0], args[1]), end
	}
	// A mock checks itself, and a type may be the argument, as in Throws<Error>(…).
	if owner.Kind != 0 && !library && !owner.Is("self this np testing") {
		args = append([]Code{c.Cut(f.receiverStart(i-1), i-1)}, args...)
	} else if c.At(i + 1).Is("<") {
		args = append([]Code{c.Cut(i+2, i+3)}, args...)
	}
	expectedFirst := f.Language != JS && f.Language != Rust && f.Language != Python
	return t.call(f, name, args, expectedFirst), end
}

func first(parts []Code) Code {
	if len(parts) == 0 {
		return nil
	}
	return parts[0]
}

// arguments returns the arguments of a call to the name at i, and where the call ends.
func (f *File) arguments(i, statementEnd int) (args []Code, end int, called bool) {
	c, open := f.Code, i+1
	if c.At(open).Is("!") {
		open++
	}
	if closer := c.Cut(open, open+12).Find(">"); c.At(open).Is("<") && closer > 0 {
		open += closer + 1
	}
	switch next := c.At(open); {
	case next.Is("(") && (f.Language != FSharp || c.Next(open) == statementEnd), next.Is("{") && f.Language == Kotlin:
		return c.Inside(open).Split(","), c.Next(open), true
	case f.Language == Ruby && open < statementEnd && (next.Kind != Punctuation || next.Is("[ @ ! -> -")):
		rest := c.Cut(open, statementEnd)
		if modifier := rest.Find("if unless do"); modifier >= 0 {
			rest = rest[:modifier]
		}
		return rest.Split(","), open + len(rest), true
	case f.Language == FSharp && c.At(i-1).Is("."):
		for j := open; j < statementEnd; j = c.Next(j) {
			args = append(args, c.Cut(j, c.Next(j)))
		}
		return args, statementEnd, len(args) > 0
	}
	return nil, 0, false
}

// helperCall stands for a call of a helper that asserts. It is as strong as the helper's best.
func (t *Test) helperCall(f *File, helper *Definition, args []Code) []Assertion {
	if t.visiting[helper] {
		return nil
	}
	if t.visiting == nil {
		t.visiting = map[*Definition]bool{}
	}
	t.visiting[helper] = true
	defer delete(t.visiting, helper)
	if len(t.visiting) > followDepth {
		return nil
	}
	a := Assertion{IsCall: true}
	for _, inner := range t.assertionsIn(part{f, helper.Value, helper}) {
		a.Strength = max(a.Strength, inner.Strength)
	}
	if a.Strength == 0 {
		return nil
	}
	for _, arg := range args {
		if arg = t.resolve(f, arg); len(arg.Words()) == 0 {
			a.Expected = append(a.Expected, arg...)
		} else {
			a.Subject = append(a.Subject, arg...)
		}
	}
	return []Assertion{a}
}

// chain reads expect(subject).matcher(expected), and its kin.
func (t *Test) chain(f *File, i int) ([]Assertion, int) {
	c, open := f.Code, i+1
	if c.At(open).Is(".") && c.At(open+1).Is("soft poll") {
		open += 2
	}
	subject, end := c[i:i+1], open
	if !c[i].Is("is_expected") {
		if !c.At(open).Is("( {") || c[i].Is("_") && f.Language != Ruby {
			return nil, 0
		}
		subject, end = first(c.Inside(open).Split(",")), c.Next(open)
	}
	from := end
	if f.Language == Ruby {
		end = f.statementEnd(i)
		if modifier := c.Cut(from, end).Find("if unless rescue"); modifier >= 0 {
			end = from + modifier
		}
	}
	for f.Language != Ruby && c.At(end).Is(". ?.") && !c.At(end+1).Is("catch then") {
		if end += 2; c.At(end).Is("(") {
			end = c.Next(end)
		}
	}
	if c[i].Is("assertThatThrownBy") {
		return []Assertion{{Subject: subject, Expected: c.Cut(from, end), Strength: throwStrength(c.Cut(from, end))}}, end
	}
	if end == from { // it names no matcher, so it checks nothing
		return []Assertion{{Subject: subject, Strength: Exists, Flaw: Trivial}}, end
	}
	return t.matchers(f, subject, c.Cut(from, end)), end
}

// suffix reads x.Should().Be(y), x shouldBe y and x |> should equal y.
func (t *Test) suffix(f *File, i, end int) ([]Assertion, int) {
	c, start := f.Code, f.statementStart(i)
	switch {
	case c[i].Is("shouldThrow"):
		args, end, _ := f.arguments(i, end)
		return t.call(f, "throws", append([]Code{c.Cut(i+2, i+3)}, args...), true), end
	case start == i || f.Language == Python || f.Language == Go || f.Language == Rust || f.Language == Java || f.Language == JS && !c[i].Is("should") || c.At(start).Is("_"):
		return nil, 0
	}
	found := t.matchers(f, c.Cut(start, i-map[bool]int{true: 1}[c[i-1].Is(". |>")]), c.Cut(i, end))
	for k := range found {
		found[k].Code = c.Cut(start, end)
	}
	return found, end
}

// matchers reads the matchers that follow a subject. Each one that takes arguments is an assertion.
func (t *Test) matchers(f *File, subject, chain Code) []Assertion {
	var found []Assertion
	negated, rejects, pending := false, false, ""
	add := func(name string, args []Code) {
		if name = map[bool]string{true: "not"}[negated] + name; rejects && len(args) == 0 {
			name = "throws"
		}
		found, pending = append(found, t.call(f, name, append([]Code{subject}, args...), false)...), ""
		if last := &found[len(found)-1]; strings.Contains(strings.ToLower(name), "throw") || strings.Contains(name, "raise") {
			last.Subject, last.Expected = subject, slices.Concat(args...)
			last.Strength = throwStrength(last.Expected)
		}
	}
	for i := 0; i < len(chain); i = chain.Next(i) {
		token := chain[i]
		switch {
		case token.Is("not Not not_to to_not ToNot NotTo ShouldNot should_not"):
			negated = true
		case token.Is("or Or") && len(found) > 0:
			found[len(found)-1].Conditions++
			return found
		case token.Is("rejects"):
			rejects = true
		case token.Is("== > < >= <="):
			add(map[string]string{"==": "equal", ">": "greater", ">=": "greater", "<": "less", "<=": "less"}[token.Text], []Code{chain[i+1:]})
			return found
		case token.Is("To Should ToNot") && len(chain.Inside(i+1)) > 0: // Gomega
			return t.matchers(f, subject, chain.Inside(i+1))
		case token.Kind != Word || token.Is("to Is Has Does should Should and And resolves as deep have been that which Which eventually"):
		case token.Is("Within within Percent") && len(found) > 0:
			found[len(found)-1].Tolerance = max(found[len(found)-1].Tolerance, number(chain.Inside(i+1)))
		case token.Is("of") && len(found) > 0: // be_within(tolerance).of(expected)
			last := &found[len(found)-1]
			last.Tolerance, last.Expected, last.Strength = number(last.Expected), chain.Inside(i+1), Exact
		case chain.At(i + 1).Is("("):
			if !token.Is("as describedAs withFailMessage because") {
				add(token.Text, chain.Inside(i+1).Split(","))
			}
		case i+1 < len(chain) && !chain[i+1].Is(". == > < >= <=") && (f.Language == Ruby || f.Language == Kotlin || f.Language == FSharp):
			add(token.Text, chain[i+1:].Split(","))
			return found
		default:
			pending = token.Text
		}
	}
	if pending != "" {
		add(pending, nil)
	}
	return found
}

// call reads an assertion from a function's name and arguments.
func (t *Test) call(f *File, name string, args []Code, expectedFirst bool) []Assertion {
	word := strings.ToLower(strings.NewReplacer("_", "", "?", "").Replace(name))
	a := Assertion{Subject: first(args), Strength: Exact}
	for _, prefix := range []string{"debug", "assert", "should", "must", "not", "refute", "wont", "to", "is", "be", "have", "been", "are", "does", "not", "be", "no"} {
		if rest, found := strings.CutPrefix(word, prefix); found && (prefix != "no" || rest == "error" || rest == "match") {
			word, a.Negated = rest, a.Negated != oneOf(prefix, "not refute wont no")
		}
	}
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(word, sign) })
	}
	bare := word == "" && (len(args) == 1 || oneOf(strings.ToLower(name), "assert refute debug_assert"))
	switch {
	case bare, oneOf(word, "true ok truthy that false falsy falsey"):
		found := t.condition(f, a.Subject, a.Negated != strings.HasPrefix(word, "fals"))
		if len(found) == 1 && len(found[0].Expected) == 0 && oneOf(word, "true false") {
			found[0].Expected = Code{{Kind: Constant, Text: strconv.FormatBool(!found[0].Negated)}}
			found[0].Strength, found[0].Negated = Exact, false
		}
		return found
	case has("throw", "raise", "panic", "reject", "warns", "failswith"):
		a.Subject = nil
		for _, arg := range args {
			if arg.Find("=> -> function func lambda") >= 0 || arg.At(0).Is("{") && f.Language == Kotlin || len(args) > 1 && f.Language == JS && arg[0].Index == args[0][0].Index {
				a.Subject = arg
			} else {
				a.Expected = append(a.Expected, t.resolve(f, arg.Cut(arg.Find("=")+1, len(arg)))...)
			}
		}
		a.Strength = throwStrength(a.Expected)
		return []Assertion{a}
	case oneOf(word, "null nil none undefined empty zero") && len(args) > 0, word == "error" && f.Language == Go:
		a.Expected, a.Negated = Code{{Kind: Constant, Text: map[bool]string{true: "empty", false: "null"}[oneOf(word, "empty zero")]}}, a.Negated != (word == "error")
		if a.Negated {
			a.Strength = Exists
		}
		return []Assertion{a}
	case oneOf(word, "defined called attached present exist any anything pass positive negative"):
		a.Strength = Exists
	case has("greater", "above", "least"), oneOf(word, "gt gte"):
		a.Strength, a.Direction = Bounded, 1
	case has("less", "below", "most"), oneOf(word, "lt lte"):
		a.Strength, a.Direction = Bounded, -1
	case has("instance", "type", "kindof", "between", "range", "oneof", "assignable", "operator", "respond"), oneOf(word, "a an ne"):
		a.Strength, a.Negated = Bounded, a.Negated != (word == "ne")
	case has("members", "anyorder", "containexactly", "matcharray", "countequal", "elementsmatch"): // order is ignored
		a.Strength = Partial
	case has("snapshot", "exactly"):
	case has("contain", "includ", "match", "regex", "start", "endwith", "endswith", "like", "subset", "property", "length", "size", "key", "times", "once") && !has("oncewith"), oneOf(word, "in len count"):
		a.Strength = Partial
	}
	if len(args) > 1 {
		a.Expected = args[1]
		if subject, expected := t.resolve(f, args[0]), t.resolve(f, args[1]); looksExpected(args[0], subject) > looksExpected(args[1], expected) ||
			expectedFirst && a.Direction == 0 && looksExpected(args[0], subject) == looksExpected(args[1], expected) && (a.Strength == Exact || f.Language != Go) {
			a.Subject, a.Expected, a.Direction = args[1], args[0], -a.Direction
		}
		if has("with") { // a mock's arguments
			a.Subject, a.Expected = args[0], slices.Concat(args[1:]...)
		}
		a.Tolerance = toleranceOf(word, args[2:], f.Language)
	}
	return []Assertion{t.soften(f, a)}
}

// looksExpected rates how much an argument looks like the expected value.
func looksExpected(written, resolved Code) int {
	name := strings.ToLower(strings.Join(written.Words(), " "))
	switch {
	case len(resolved.Literals()) > 0 && len(resolved.Words()) == 0:
		return 3
	case strings.Contains(name, "want") || strings.Contains(name, "expect") || resolved.Has("approx"):
		return 2
	case strings.Contains(name, "got") || strings.Contains(name, "actual") || strings.Contains(name, "result"):
		return 0
	}
	return 1
}

// soften lowers the strength of an assertion that is negated, or whose expected value has wildcards.
func (t *Test) soften(f *File, a Assertion) Assertion {
	expected := t.resolve(f, a.Expected)
	if name, _, args, ok := expected.call(); ok && oneOf(name, "approx closeTo") && len(args) > 0 {
		a.Expected, a.Tolerance = args[0], 1e-6*math.Abs(number(args[0]))
		if slices.ContainsFunc(args[1:], func(arg Code) bool { return arg.At(0).Is("abs rel") }) {
			a.Tolerance = 0 // a stated one takes the place of the default
		}
		for _, arg := range args[1:] {
			scale := 1.0
			if !arg.Has("abs") && number(args[0]) != 0 {
				scale = math.Abs(number(args[0]))
			}
			a.Tolerance = max(a.Tolerance, scale*number(t.resolve(f, arg.Cut(arg.Find("=")+1, len(arg)))))
		}
	}
	switch {
	case a.Negated && a.Direction != 0:
		a.Negated, a.Direction = false, -a.Direction
	case a.Negated && len(expected) == 1 && slices.Contains([]string{"null", "0", ""}, expected[0].Text), expected.Cut(0, 3).Has("any anything ANY") && len(expected) <= 6:
		a.Strength = Exists
	case a.Negated && len(expected) > 0:
		a.Strength = min(a.Strength, Bounded)
	case expected.Has("any anything ANY Anything objectContaining arrayContaining stringContaining stringMatching IsAny anyInt anyString hash_including") || expected.At(0).Kind == Pattern:
		a.Strength = min(a.Strength, Partial)
	}
	return a
}

// toleranceOf reads the arguments after the two that are compared.
func toleranceOf(word string, rest []Code, language Language) float64 {
	digits := strings.Contains(word, "almost") || word == "closeto" && language == JS
	for _, arg := range rest {
		n := number(arg)
		switch {
		case !slices.ContainsFunc(arg, func(t Token) bool { return t.Kind == Number }) || len(arg) > 6 || arg[0].Kind == String:
		case (digits || language == CSharp && word == "equal") && n == math.Trunc(n) && !arg.Has("delta tolerance"):
			return math.Pow(10, -n) / 2
		default:
			return n
		}
	}
	if digits {
		return map[bool]float64{true: 0.005, false: 5e-8}[language == JS]
	}
	return 0
}

// number returns the first number in code, or 0.
func number(code Code) float64 {
	for _, t := range code {
		if t.Kind == Number {
			n, _ := strconv.ParseFloat(t.Text, 64) // an odd one counts as 0
			return n
		}
	}
	return 0
}

// throwStrength ranks an expected error by whether its type and its message are named.
func throwStrength(expected Code) Strength {
	typed := slices.ContainsFunc(expected.Words(), func(word string) bool {
		return word[0] >= 'A' && word[0] <= 'Z' && !oneOf(word, "Error Exception BaseException Throwable StandardError RuntimeException")
	})
	switch worded := len(expected.Literals()) > 0; {
	case typed && worded:
		return Exact
	case typed || worded:
		return Partial
	}
	return Bounded
}

// condition reads a boolean expression that must hold or, when it is inverted, that must not.
func (t *Test) condition(f *File, code Code, inverted bool) []Assertion {
	code = code.Bare()
	all, either := "&& and", "|| or"
	if inverted {
		all, either = either, all
	}
	if parts := code.Split(either); len(parts) > 1 {
		// It is only as good as the first alternative, and any other lets it pass.
		var best []Assertion
		always := false
		for _, alternative := range parts {
			found := t.condition(f, alternative, inverted)
			always = always || alternative.Bare().Key() == strconv.FormatBool(!inverted)+" "
			if len(best) == 0 || len(found) > 0 && found[0].Strength > best[0].Strength {
				best = found
			}
		}
		for i := range best {
			if best[i].Conditions += len(parts) - 1; always {
				best[i].Flaw = Trivial
			}
		}
		return best
	}
	if parts := code.Split(all); len(parts) > 1 {
		var found []Assertion
		for _, each := range parts {
			found = append(found, t.condition(f, each, inverted)...)
		}
		return found
	}
	if len(code) == 0 {
		return nil
	}
	if at := code.Find("== === != !== <> < > <= >= is in instanceof =~"); at > 0 && !code[0].Is("not") && !code.At(at-1).Is("::") {
		return t.comparison(f, code, at, inverted)
	}
	if code[0].Is("! not") {
		return t.condition(f, code[1:], !inverted)
	}
	if name, receiver, args, ok := code.call(); ok && oneOf(strings.ToLower(strings.Trim(name, "?")),
		"equal equals deepequal sequenceequal is errors.is isclose allclose contains includes include startswith endswith starts_with ends_with "+
			"start_with end_with hasprefix hassuffix match matches matchstring search test isinstance") && len(args) > 0 {
		if len(args) == 1 {
			args = []Code{receiver, args[0]}
		}
		name = map[bool]string{true: "match", false: name}[oneOf(name, "HasPrefix HasSuffix search test")]
		return t.call(f, map[bool]string{true: "not"}[inverted]+name, args, false)
	}
	a := Assertion{Subject: code, Strength: Exists, Negated: inverted}
	if len(code) == 1 && code[0].Kind == Constant && code[0].Text == strconv.FormatBool(!inverted) {
		a.Flaw = Trivial
	}
	return []Assertion{a}
}

func (t *Test) comparison(f *File, code Code, at int, inverted bool) []Assertion {
	left, operator, right := code[:at], code[at], code[at+1:]
	negated := inverted != operator.Is("!= !== <>")
	if left.At(len(left) - 1).Is("not") {
		left, negated = left[:len(left)-1], !negated
	} else if right.At(0).Is("not") {
		right, negated = right[1:], !negated
	}
	name := map[string]string{"<": "less", "<=": "less", ">": "greater", ">=": "greater", "in": "contains", "=~": "match", "instanceof": "instance"}[operator.Text]
	callee, receiver, args, isCall := t.resolve(f, left).call()
	switch {
	case isCall && callee == "Diff" && len(args) > 1: // diff := cmp.Diff(want, got); diff != ""
		left, right = args[1], args[0]
	case isCall && strings.ToLower(callee) == "abs" && name != "": // abs(got - want) < tolerance
		if sides := first(append(args, receiver.Bare())).Split("-"); len(sides) == 2 {
			found := t.call(f, "equal", sides, false)
			found[0].Tolerance = number(t.resolve(f, right))
			return found
		}
	case operator.Is("in") && len(t.resolve(f, right).Words()) == 0:
		name = "oneof"
	case name == "" && (left.At(0).Is("typeof type") || right.At(0).Is("typeof type")):
		name = "type"
	case name == "" && (left.At(0).Is("len") || left.At(len(left)-1).Is("length Length Count size") || oneOf(callee, "len size")) && right.Key() != "0 ":
		name = "length"
	}
	if name == "" {
		name = "equal"
	}
	found := t.call(f, map[bool]string{true: "not"}[negated]+name, []Code{left, right}, false)
	if operator.Is(">=") != inverted && right.Key() == "0 " && found[0].Direction == 1 && operator.Is(">= <") && left.Has("len length Length Count size") {
		found[0].Flaw = Trivial
	}
	return found
}
