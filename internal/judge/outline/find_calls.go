package outline

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/syntax"
)

// This file finds JavaScript's test("…", fn) and describe("…", fn), with modifiers such as .skip and .each,
// and the forms that only Deno.test has.

const (
	testFunctions  = "test it specify xit xtest fit"
	suiteFunctions = "describe suite context xdescribe fdescribe xcontext"
)

// testCall is a call that declares a test or a suite.
type testCall struct {
	// name is its first word, and open the index of the parenthesis before its arguments.
	name        syntax.Token
	open        int
	isSuite     bool
	isDeno      bool
	annotations []Annotation
	tables      []syntax.Code
}

func (f *File) findCalledTests() (suites []suite) {
	for i := range f.Code {
		if f.Code[i].Kind != syntax.Word || !f.Code.At(i+1).Is("( .") {
			continue
		}
		call, ok := f.testCallAt(f.Code[i])
		if !ok {
			continue
		}
		switch t := f.readTestCall(call); {
		case t == nil:
		case call.isSuite:
			suites = append(suites, suite{title: t.Name(), code: t.Code, annotations: t.Annotations, tables: t.tables})
		default:
			f.Tests = append(f.Tests, t)
		}
	}
	return suites
}

// testCallAt reads the name and the modifiers of a call, up to its arguments.
func (f *File) testCallAt(name syntax.Token) (call testCall, ok bool) {
	call = testCall{name: name, open: name.Index + 1, isSuite: name.Is(suiteFunctions)}
	if !call.isSuite && !name.Is(testFunctions) && !f.isTestWrapper(name) {
		return call, false
	}
	call.isDeno = name.Is("test") && f.ownerOf(name).Is("Deno")
	// t.test(…) declares a subtest, while pattern.test(…) declares nothing.
	isRunnersMethod := call.isDeno || name.Is("test") && f.isTestContext(f.ownerOf(name))
	if f.before(name, 1).Is("function .") && !isRunnersMethod {
		return call, false
	}
	if kind := prefixKind(name.Text); kind != 0 && name.Is(testFunctions+" "+suiteFunctions) {
		call.annotations = append(call.annotations, f.annotation(kind, f.codeOf(name)))
	}
	for f.Code.At(call.open).Is(".") {
		if !f.readModifier(&call) {
			return call, false
		}
	}
	return call, f.Code.At(call.open).Is("(")
}

// isTestContext reports whether a name stands for the object that a runner hands to a test. That is t by custom,
// and otherwise the first parameter of a test's callback, as in t.test("title", st => …).
func (f *File) isTestContext(name syntax.Token) bool {
	if name.Is("t") {
		return true
	}
	if name.Kind != syntax.Word {
		return false
	}
	for n := f.Around(name, syntax.Function); n != nil; n = n.Enclosing(syntax.Function) {
		if first(n.Parameters()).At(0).Text == name.Text {
			callee := f.Code.At(n.Code().At(0).Parent - 1)
			return callee.Is("test") || f.ownerOf(callee).Is("test")
		}
	}
	return false
}

// isTestWrapper reports whether a statement calls a project's own way to declare a test, as
// browserTest("title", () => …) does.
func (f *File) isTestWrapper(name syntax.Token) bool {
	if !strings.HasSuffix(name.Text, "Test") && !strings.HasPrefix(name.Text, "test") {
		return false
	}
	hasTitle := f.after(name, 2).Kind == syntax.String
	return hasTitle && f.Code.Inside(name.Index+1).Find("=> function") > 0 && f.StartsStatement(name)
}

// readModifier passes over one modifier, such as .only or .each(rows), and reports whether it is known.
func (f *File) readModifier(call *testCall) bool {
	modifier := f.Code.At(call.open + 1)
	call.open += 2
	if modifier.Is("each for skipIf runIf if todoIf") { // These take arguments of their own.
		call.open = f.Code.Next(call.open)
	}
	kind := call.kindOf(modifier)
	switch {
	case kind != 0:
		call.annotations = append(call.annotations, f.annotation(kind, f.Code.Cut(call.name.Index, call.open)))
	case modifier.Is("each for"):
		call.tables = append(call.tables, f.Code.Cut(modifier.Index+1, call.open))
	case modifier.Is("describe"):
		call.isSuite = true
	default:
		return modifier.Is("serial parallel concurrent sequential cb")
	}
	return true
}

// kindOf returns what a modifier of the call does, or 0. The words of Bun and Deno are not in modifierKind,
// because they mean something else as an option or in a statement.
func (call testCall) kindOf(modifier syntax.Token) AnnotationKind {
	switch {
	case modifier.Is("if todoIf"):
		return SkipIf
	case modifier.Is("ignore") && call.isDeno:
		return Skip
	}
	return modifierKind(modifier.Text)
}

// readDenoTest reads a Deno.test whose title is the "name" of an object, or the name of its function.
// It returns nil for any other form.
func (f *File) readDenoTest(call testCall, args []syntax.Code) *Test {
	if len(args) == 0 {
		return nil
	}
	var options syntax.Code
	if args[0][0].Is("{") {
		options = args[0].Inside(0)
		args = args[1:]
	}
	callback := propertyOf(options, "fn")
	if len(args) > 0 {
		callback = args[0]
	}
	function := f.functionOrMethodIn(callback)
	if len(callback) == 0 || options == nil && function == nil {
		return nil
	}
	t := &Test{
		File:        f,
		Title:       []string{""},
		Line:        call.name.Line,
		Code:        f.Code.Cut(call.name.Index, f.Code.Next(call.open)),
		Body:        callback,
		Annotations: append(call.annotations, f.optionAnnotations(options)...),
		name:        callback[0],
	}
	title := propertyOf(options, "name")
	if function != nil {
		t.Body = function.Body()
		if len(title) == 0 && function.Name().Kind == syntax.Word {
			title = f.codeOf(function.Name())
		}
	} else if len(title) == 0 && len(args) > 0 {
		title = callback // Deno takes the name of the function that is passed.
	}
	if len(title) > 0 {
		t.Title = []string{f.titleOf(title, false)}
		t.name = title[0]
	}
	f.noteLinks(t.Annotations, slices.DeleteFunc(slices.Clone(t.Code), t.Body.Holds))
	return t
}

// functionOrMethodIn is functionIn that also knows a method of an object, such as "fn() {…}".
func (f *File) functionOrMethodIn(code syntax.Code) *syntax.Node {
	if code.Last().Is("}") {
		if method := f.Around(code.Last(), syntax.Function); method != nil && code.Holds(method.Code()[0]) {
			return method
		}
	}
	return f.functionIn(code)
}

// propertyOf returns the value of an object's property, or nil. For a method or a shorthand that is all of it.
func propertyOf(object syntax.Code, name string) syntax.Code {
	for _, property := range object.Split(",") {
		key := property[0]
		if key.Is("async") {
			key = property.At(1)
		}
		switch {
		case key.Text != name:
		case property.At(1).Is(":"):
			return property.From(2)
		default:
			return property
		}
	}
	return nil
}

// readTestCall reads the arguments of a call. It returns nil if they declare no test and no suite.
func (f *File) readTestCall(call testCall) *Test {
	args := f.Code.Inside(call.open).Split(",")
	if call.isDeno {
		if t := f.readDenoTest(call, args); t != nil {
			return t
		}
	}
	callback := slices.IndexFunc(args, func(arg syntax.Code) bool { return f.functionIn(arg) != nil })
	if !call.declares(args, callback) {
		return nil
	}
	t := &Test{
		File:        f,
		Title:       []string{f.titleOf(args[0], callback == 0)},
		Line:        call.name.Line,
		Code:        f.Code.Cut(call.name.Index, f.Code.Next(call.open)),
		Annotations: call.annotations,
		tables:      call.tables,
		name:        args[0][0],
	}
	switch {
	case callback >= 0:
		t.Body = f.functionIn(args[callback]).Body()
	case len(args) > 1: // The test is a named function, or a macro with its arguments.
		t.Body = f.through(args[1][0], args[len(args)-1].Last())
	case len(t.Annotations) == 0: // Mocha skips a test that has only a title.
		t.Annotations = append(t.Annotations, f.annotation(Skip, t.Code))
	}
	for i, arg := range args {
		if callback > 0 && i != callback && arg[0].Is("{") {
			t.Annotations = append(t.Annotations, f.optionAnnotations(arg.Inside(0))...)
		}
	}
	f.noteLinks(t.Annotations, t.Code.Cut(0, len(t.Code)-len(t.Body)))
	return t
}

// declares tells a declaration from a statement such as test.skip(condition, "reason").
// callback is the place of the function among the arguments, or -1.
func (call testCall) declares(args []syntax.Code, callback int) bool {
	isAnnotated := len(call.annotations) > 0
	switch {
	case callback > 0:
		return true
	case callback == 0:
		return !isAnnotated
	case len(args) == 0 || args[0][0].Kind != syntax.String:
		return false
	}
	return len(args) > 1 || isAnnotated || call.name.Is("it")
}

// titleOf returns the title that the first argument gives. One that is computed is quoted as it is written.
func (f *File) titleOf(argument syntax.Code, isCallback bool) string {
	switch {
	case len(argument) == 1:
		return argument[0].Text
	case isCallback:
		return ""
	}
	return f.Quote(argument)
}
