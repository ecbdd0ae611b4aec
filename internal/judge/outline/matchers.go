package outline

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/syntax"
)

// This file reads the assertions that are a subject followed by matchers.

// readChain reads expect(subject).matcher(expected), and its kin. end is the index after it.
func (r assertionReader) readChain(name syntax.Token) (found []Assertion, end int) {
	open := name.Index + 1
	if r.Code.At(open).Is(".") && r.Code.At(open+1).Is("soft poll") {
		open += 2
	}
	args := r.Code.Inside(open).Split(",")
	subject, from := first(args), r.Code.Next(open)
	switch {
	case name.Is("is_expected"):
		subject, from = r.codeOf(name), open
	case r.Language == lang.Ruby && r.Code.At(open).Is("do"): // expect do … end.to
		block := r.blockCallAt(name)
		subject, from = block.body, block.code.Last().Index+1
	case !r.Code.At(open).Is("( {"), name.Is("_") && r.Language != lang.Ruby: // Minitest writes _(subject).
		return nil, 0
	}
	matchers := r.matchersFrom(name, from)
	end = from + len(matchers)
	switch {
	case name.Is("assertThatThrownBy"):
		a := Assertion{Subject: subject, Expected: matchers, Strength: throwStrength(matchers), ExpectsError: true}
		return []Assertion{a}, end
	case len(matchers) > 0:
		return r.matchers(subject, matchers), end
	case name.Is("assertThat") && len(args) > 1:
		return r.hamcrest(args[len(args)-2], args[len(args)-1]), end
	}
	// It names no matcher, so it checks nothing.
	return []Assertion{{Subject: subject, Strength: Exists, Flaw: Trivial}}, end
}

// matchersFrom returns the members and the calls that follow a subject, from an index on.
func (f *File) matchersFrom(name syntax.Token, from int) syntax.Code {
	if f.Language == lang.Ruby {
		return withoutBlock(f.Code.Cut(from, f.clauseEnd(name)))
	}
	end := from
	for f.Code.At(end).Is(". ?.") && !f.Code.At(end+1).Is("catch then") {
		end += 2
		if f.Code.At(end).Is("(") {
			end = f.Code.Next(end)
		}
	}
	return f.Code.Cut(from, end)
}

// hamcrest reads assertThat(subject, matcher), in which is(…) and not(…) may wrap the matcher.
func (r assertionReader) hamcrest(subject, matcher syntax.Code) []Assertion {
	negated := false
	name, _, args, ok := matcher.Call()
	for ok && text.OneOf(name, "is not") && len(args) == 1 {
		negated = negated || name == "not"
		inner, receiver, innerArgs, isCall := args[0].Call()
		if !isCall || len(receiver) > 0 { // It wraps a plain value.
			name = "equal"
			break
		}
		name, args = inner, innerArgs
	}
	name = strings.TrimSuffix(name, "Value") // as in nullValue()
	return r.readCall(negate(name, negated), slices.Insert(args, 0, subject), false)
}

// readShould reads x.Should().Be(y), x shouldBe y and x |> should equal y. end is the index after it.
func (r assertionReader) readShould(name syntax.Token) (found []Assertion, end int) {
	if name.Is("shouldThrow") { // Kotest's shouldThrow<Type> { … }
		args, end, _ := r.arguments(name)
		errorType := r.Code.Cut(name.Index+2, name.Index+3)
		return r.readCall("throws", slices.Insert(args, 0, errorType), true), end
	}
	clause := r.Clause(name)
	subject := r.Code.Cut(clause.At(0).Index, name.Index)
	isChai := r.Language == lang.JS && name.Is("should")
	hasSuffixes := isChai || r.isIn(lang.Ruby, lang.Kotlin, lang.CSharp, lang.FSharp)
	if !hasSuffixes || len(subject) == 0 || subject[0].Is("_") { // readChain has read _(x).must_equal y.
		return nil, 0
	}
	if subject.Last().Is(". |>") {
		subject = subject[:len(subject)-1]
	}
	found = r.matchers(subject, r.through(name, clause.Last()))
	for i := range found {
		found[i].Code = clause
	}
	return found, clause.Last().Index + 1
}

// matcherChain collects the assertions of a chain of matchers.
type matcherChain struct {
	assertionReader
	subject syntax.Code
	found   []Assertion
	// negated is true after "not", and rejects after Jest's "rejects".
	negated, rejects bool
	// pending is a matcher without arguments, as in "to.be.true". It counts only if no other follows.
	pending string
}

// matchers reads the matchers that follow a subject. Each one that takes arguments is an assertion.
func (r assertionReader) matchers(subject, code syntax.Code) []Assertion {
	const fillers = "to Is Has Does should Should and And resolves as deep have been that which Which eventually"
	chain := matcherChain{assertionReader: r, subject: subject}
	for i := 0; i < len(code); i = code.Next(i) {
		token, inside := code[i], code.Inside(i+1)
		switch {
		case token.Is("not Not not_to to_not ToNot NotTo ShouldNot should_not"):
			chain.negated = true
		case token.Is("or Or") && len(chain.found) > 0:
			chain.last().Conditions++
			return chain.found
		case token.Is("rejects"):
			chain.rejects = true
		case token.Is("== > < >= <="): // RSpec's "be > 1"
			return chain.add(operatorMatcher(token), []syntax.Code{code[i+1:]})
		case token.Is("To Should") && len(inside) > 0: // Gomega's To(Equal(1))
			return r.matchers(subject, inside)
		case token.Kind != syntax.Word, token.Is(fillers), chain.addTolerance(token, inside):
		case code.At(i + 1).Is("("):
			if !token.Is("describedAs withFailMessage because") {
				chain.add(token.Text, inside.Split(","))
			}
		case r.takesBareArguments(code.At(i + 1)):
			return chain.add(token.Text, code[i+1:].Split(","))
		default:
			chain.pending = token.Text
		}
	}
	if chain.pending != "" {
		chain.add(chain.pending, nil)
	}
	return chain.found
}

// takesBareArguments reports whether the token after a matcher starts arguments without parentheses.
func (f *File) takesBareArguments(next syntax.Token) bool {
	return next.Kind != 0 && !next.Is(". == > < >= <=") && f.isIn(lang.Ruby, lang.Kotlin, lang.FSharp)
}

func (c *matcherChain) last() *Assertion { return &c.found[len(c.found)-1] }

// add reads one matcher, and returns all that were found so far.
func (c *matcherChain) add(name string, args []syntax.Code) []Assertion {
	// Minitest's "must_be :empty?" is RSpec's "be_empty".
	if text.OneOf(name, "must_be wont_be") && len(args) == 1 && strings.HasSuffix(args[0].At(0).Text, "?") {
		name += "_" + args[0][0].Text
		args = nil
	}
	name = negate(name, c.negated)
	if c.rejects && len(args) == 0 {
		name = "throws"
	}
	c.found = append(c.found, c.readCall(name, append([]syntax.Code{c.subject}, args...), false)...)
	c.pending = ""
	expectsError := strings.Contains(strings.ToLower(name), "throw") || strings.Contains(name, "raise")
	if expectsError && len(c.found) > 0 {
		last := c.last()
		last.Subject = c.subject
		last.ExpectsError = true
		last.Expected = slices.Concat(args...)
		last.Strength = throwStrength(last.Expected)
	}
	return c.found
}

// addTolerance reads a word that gives the matcher before it a tolerance, and reports whether it was one.
func (c *matcherChain) addTolerance(word syntax.Token, argument syntax.Code) bool {
	if len(c.found) == 0 {
		return false
	}
	switch last := c.last(); {
	case word.Is("Within within Percent"):
		last.Tolerance = max(last.Tolerance, firstNumber(argument))
	case word.Is("of"): // be_within(tolerance).of(expected)
		last.Tolerance = firstNumber(last.Expected)
		last.Expected = argument
		last.Strength = Exact
	default:
		return false
	}
	return true
}

// negate returns the name of a matcher, or of its opposite.
func negate(name string, negated bool) string {
	if negated {
		return "not" + name
	}
	return name
}
