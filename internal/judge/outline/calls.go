package outline

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/syntax"
)

// This file tells which names start an assertion, and reads those that are plain calls, as assertEqual(a, b) is.

// assertionsAt reads the assertions that start with a name. One call may make several.
func (r assertionReader) assertionsAt(name syntax.Token) []Assertion {
	if r.before(name, 1).Is("def function func fn fun import") || r.after(name, 1).Is("= :=") {
		return nil
	}
	found, end := r.readByName(name)
	if len(found) == 0 || r.namesMethod(name) {
		return nil
	}
	start := name.Index
	for r.Code.At(start - 1).Is(".") {
		start = r.receiverStart(start - 1)
	}
	for i := range found {
		if found[i].Code == nil {
			found[i].Code = r.Code.Cut(start, end)
		}
	}
	return found
}

// namesMethod reports whether a token is the name in the declaration of a function.
func (f *File) namesMethod(name syntax.Token) bool {
	function := f.Around(name, syntax.Function)
	return function != nil && function.Name() == name
}

// readByName picks the style of assertion by its first name. end is the index after the assertion.
func (r assertionReader) readByName(name syntax.Token) (found []Assertion, end int) {
	const startsChain = "expect assertThat assertThatThrownBy assertThatCode expectThat Expect is_expected _"
	isStatement := r.Language == lang.Python || r.Language == lang.Java && !r.after(name, 1).Is("(")
	isRustMethod := r.Language == lang.Rust && r.qualifierOf(name).Kind != 0 // as in result.expect("…")
	switch {
	case name.Text == "assert" && isStatement:
		end = r.clauseEnd(name)
		conditionAndMessage := r.Code.Cut(name.Index+1, end).Split(", :")
		return r.condition(first(conditionAndMessage), false), end
	case name.Is(startsChain) && !isRustMethod:
		return r.readChain(name)
	case hasAnyPrefix(name.Text, "should", "Should", "must_", "wont_"):
		return r.readShould(name)
	case r.failsTest(name):
		return []Assertion{{Strength: Exists}}, r.Code.Next(name.Index + 1)
	}
	return r.plainCall(name)
}

// qualifierOf returns the "a" of "a.name" or of "a::name", or the zero token.
func (f *File) qualifierOf(name syntax.Token) syntax.Token {
	if f.before(name, 1).Is(". ::") {
		return f.before(name, 2)
	}
	return syntax.Token{}
}

// plainCall reads the call of a helper, or of a function that asserts.
func (r assertionReader) plainCall(name syntax.Token) (found []Assertion, end int) {
	args, end, isCalled := r.arguments(name)
	if !isCalled {
		return nil, 0
	}
	owner := r.qualifierOf(name)
	if owner.Kind == 0 || owner.Is("self this") {
		if file, d := r.test.lookUp(r.File, name); d != nil && d.IsFunction {
			return assertionReader{File: file, test: r.test}.helperCall(d, args), end
		}
	}
	isOfLibrary := r.isOfAssertionLibrary(name, owner)
	groupsOthers := text.OneOf(strings.ToLower(name.Text), "assertall multiple assertionerror new")
	if groupsOthers || !isOfLibrary && !r.isNamedAsAssertion(name) {
		return nil, 0
	}
	if r.Language == lang.Go && len(first(args)) == 1 && args[0][0].Is("t") {
		args = args[1:]
	}
	if r.takesMessageFirst(name, args) {
		args = args[1:]
	}
	if name.Text == "That" && len(args) > 1 { // NUnit's Assert.That(x, Is.EqualTo(y))
		return r.matchers(args[0], args[1]), end
	}
	switch {
	case owner.Kind != 0 && !isOfLibrary && !owner.Is("self this np testing"): // A mock checks itself.
		mock := r.Code.Cut(r.receiverStart(name.Index-1), name.Index-1)
		args = slices.Insert(args, 0, mock)
	case r.after(name, 1).Is("<") && r.Language != lang.JS:
		// A type is the argument, as in Throws<Error>(…). TypeScript's are gone before the test runs.
		args = slices.Insert(args, 0, r.Code.Cut(name.Index+2, name.Index+3))
	}
	expectedFirst := !r.isIn(lang.JS, lang.Rust, lang.Python)
	return r.readCall(name.Text, args, expectedFirst), end
}

// takesMessageFirst recognises the assertions of JUnit 4 that start with a message.
func (f *File) takesMessageFirst(name syntax.Token, args []syntax.Code) bool {
	needed := 2
	if name.Is("assertTrue assertFalse assertNull assertNotNull") {
		needed = 1
	}
	if f.Language != lang.Java || len(args) <= needed || !strings.HasPrefix(name.Text, "assert") {
		return false
	}
	startsWithText := args[0].At(0).Kind == syntax.String && args[len(args)-1].At(0).Kind != syntax.String
	return startsWithText && !f.Code.Has("jupiter testng")
}

// isOfAssertionLibrary reports whether a name is a member of something that holds only assertions.
func (f *File) isOfAssertionLibrary(name, owner syntax.Token) bool {
	// AVA, tap and tape put their assertions on the test's context, and testify's suites on s.
	const ofTestContext = "is not deepEqual notDeepEqual like true false truthy falsy throws throwsAsync notThrows " +
		"notThrowsAsync regex notRegex snapshot assert equal same ok notOk match strictSame " +
		"equals notEqual strictEqual notStrictEqual deepEquals notSame doesNotThrow doesNotMatch rejects"
	const ofSuite = "Equal NotEqual NoError Error True False Nil NotNil Contains Len"
	switch {
	case owner.Is("strict assert"):
		return true
	case owner.Is("Assert require Assertions CollectionAssert StringAssert ClassicAssert Expect"):
		return !f.before(name, 3).Is(".")
	case f.Language == lang.JS:
		return name.Is(ofTestContext) && f.isTestContext(owner)
	case owner.Is("s suite"):
		return f.Language == lang.Go && name.Is(ofSuite)
	}
	return owner.Is("pytest") && name.Is("raises warns")
}

func (f *File) isNamedAsAssertion(name syntax.Token) bool {
	lower := strings.ToLower(name.Text)
	isMockito := strings.HasPrefix(lower, "verify") && f.isIn(lang.Java, lang.Kotlin)
	return isMockito || hasAnyPrefix(lower, "assert", "refute", "debug_assert")
}

// arguments returns the arguments of a call to a name, and the index after the call.
func (f *File) arguments(name syntax.Token) (args []syntax.Code, end int, isCalled bool) {
	open := f.afterTypeArguments(name)
	next := f.Code.At(open)
	switch {
	case f.Language == lang.FSharp:
		return f.fsharpArguments(name, open)
	case next.Is("("), next.Is("{") && f.Language == lang.Kotlin:
		return f.Code.Inside(open).Split(","), f.Code.Next(open), true
	case f.Language != lang.Ruby, next.Kind == syntax.Punctuation && !next.Is("[ @ ! -> -"):
		return nil, 0, false
	}
	// Ruby needs no parentheses.
	rest := f.Code.Cut(open, f.clauseEnd(name))
	arguments := withoutBlock(rest)
	return arguments.Split(","), open + len(arguments), len(rest) > 0
}

// afterTypeArguments returns the index after a name, the ! of a macro and any <Type>.
func (f *File) afterTypeArguments(name syntax.Token) int {
	const longestType = 12
	i := name.Index + 1
	if f.Code.At(i).Is("!") {
		i++
	}
	if !f.Code.At(i).Is("<") {
		return i
	}
	return i + f.Code.Cut(i, i+longestType).Find(">") + 1
}

// fsharpArguments reads Assert.Equal(a, b), or the arguments side by side of Expect.equal a b "message".
func (f *File) fsharpArguments(name syntax.Token, open int) (args []syntax.Code, end int, isCalled bool) {
	end = f.clauseEnd(name)
	if f.Code.At(open).Is("(") && f.Code.Next(open) == end {
		return f.Code.Inside(open).Split(","), end, true
	}
	if !f.before(name, 1).Is(".") {
		return nil, 0, false
	}
	for i := open; i < end; i = f.Code.Next(i) {
		args = append(args, f.Code.Cut(i, f.Code.Next(i)))
	}
	return args, end, len(args) > 0
}

// withoutBlock cuts the arguments of a call in Ruby before its "do".
func withoutBlock(code syntax.Code) syntax.Code {
	if block := code.Find("do"); block >= 0 {
		return code[:block]
	}
	return code
}

// helperCall stands for a call of a helper that asserts. It is as strong as the helper's best assertion.
// The reader's file is the helper's.
func (r assertionReader) helperCall(helper *Definition, args []syntax.Code) []Assertion {
	t := r.test
	if t.visiting[helper] || len(t.visiting) >= followDepth {
		return nil
	}
	if t.visiting == nil {
		t.visiting = map[*Definition]bool{}
	}
	t.visiting[helper] = true
	defer delete(t.visiting, helper)

	call := Assertion{IsCall: true}
	for _, inner := range t.assertionsIn(part{file: r.File, code: helper.Value, definition: helper}) {
		call.Strength = max(call.Strength, inner.Strength)
	}
	if call.Strength == 0 {
		return nil
	}
	for _, arg := range args {
		if value := r.resolve(arg); isLiteralData(value) {
			call.Expected = append(call.Expected, value...)
		} else {
			call.Subject = append(call.Subject, value...)
		}
	}
	return []Assertion{call}
}
