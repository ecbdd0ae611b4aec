package outline

import (
	"slices"

	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/syntax"
)

// Definition is a function, a class, a constant or a variable.
type Definition struct {
	Name string
	// Code is all of it without its decorators, and Value a function's body or a variable's value.
	Code, Value syntax.Code
	IsFunction  bool
	// Node is the function, the class, or the statement that assigns the value.
	Node *syntax.Node
}

// Named returns the definitions that bear a name.
func (f *File) Named(name string) []*Definition { return f.byName[name] }

// IsTopLevel reports whether the definition stands in no class, function or other block.
func (d *Definition) IsTopLevel() bool {
	return d.Node.Enclosing(syntax.AnyNode&^(syntax.Root|syntax.Statement)) == nil
}

// isNamespace reports whether the definition is a class or a module, which a test is not followed into.
func (d *Definition) isNamespace() bool { return d.Code[0].Is("class module mod") }

func (f *File) findDefinitions() {
	for n := range f.Within(f.Code, syntax.Function|syntax.Class|syntax.Statement) {
		if n.Is(syntax.Statement) {
			f.defineAssigned(n)
			f.defineRSpecValue(n)
		} else if n.Name().Kind == syntax.Word {
			f.defineDeclared(n)
		}
	}
}

func (f *File) define(d Definition) {
	if d.Name == "" || d.Name == "_" || len(d.Code) == 0 {
		return
	}
	f.Definitions = append(f.Definitions, &d)
	f.byName[d.Name] = append(f.byName[d.Name], &d)
}

// defineDeclared adds a function or a class that has a name of its own.
func (f *File) defineDeclared(n *syntax.Node) {
	name, start := n.Name(), n.Keyword()
	if start.Kind == 0 {
		start = name
	}
	isProperty := f.Language == lang.CSharp && f.after(name, 1).Is("=> {")
	if isProperty && name.Is("get set init add remove") {
		return
	}
	f.define(Definition{
		Name:       name.Text,
		Code:       withoutSemicolon(f.through(start, n.Code().Last())),
		Value:      mainBody(n),
		IsFunction: n.Is(syntax.Function) && !isProperty,
		Node:       n,
	})
}

// defineRSpecValue adds what "let(:name) { value }" or "subject { value }" defines.
func (f *File) defineRSpecValue(statement *syntax.Node) {
	keyword := statement.Code()[0]
	if f.Language != lang.Ruby || !keyword.Is("let let! subject") || !f.after(keyword, 1).Is("( { do") {
		return
	}
	call := f.blockCallAt(keyword)
	names := []string{call.arguments.At(1).Text}
	if keyword.Is("subject") {
		names = append(names, "is_expected", "subject")
	}
	for _, name := range names {
		f.define(Definition{Name: name, Code: call.code, Value: call.body, Node: statement})
	}
}

// defineAssigned adds the variables to which a statement gives a value. It passes over each = that
// belongs to something inside the statement, such as a keyword argument or a default value.
func (f *File) defineAssigned(statement *syntax.Node) {
	code := statement.Body()
	for _, child := range statement.Children {
		if child.Is(syntax.Decorator) && code.Holds(child.Code()[0]) {
			code = code.From(child.Code().Last().Index + 1 - code[0].Index)
		}
	}
	for i := 0; i < len(code)-1; i = code.Next(i) {
		isOperator := code[i].Kind == syntax.Punctuation && (code[i].Text == "=" || code[i].Text == ":=")
		if !isOperator || f.Around(code[i], syntax.AnyNode) != statement {
			continue
		}
		value := code[i+1:]
		isFunction := value[0].Is("function async func lambda") || value.Find("=>") >= 0
		for _, name := range f.assignedNames(code[:i]) {
			if name.Kind == syntax.Word {
				f.define(Definition{Name: name.Text, Code: code, Value: value, IsFunction: isFunction, Node: statement})
			}
		}
		if i > longestTarget {
			return
		}
	}
}

// longestTarget bounds the tokens before an =, so that a minified "var a=1,b=2,…" takes linear time.
const longestTarget = 1000

// assignedNames returns the names on the left side of an assignment.
func (f *File) assignedNames(left syntax.Code) []syntax.Token {
	if colon := left.Find(":"); colon > 0 { // A type follows.
		left = left[:colon]
	}
	nameComesFirst := f.isIn(lang.Go, lang.FSharp) && left.At(0).Is("var const let") && left.Find(",") < 0
	switch {
	case nameComesFirst && left.At(1).Is("private rec mutable"):
		return left.Cut(2, 3)
	case nameComesFirst:
		return left.Cut(1, 2)
	case f.isIn(lang.Go, lang.Python):
		var names []syntax.Token
		for _, target := range left.Split(",") {
			names = append(names, target.Last())
		}
		return names
	}
	return left.From(len(left) - 1)
}

// isVisible reports whether a definition is test code that can be seen from a token.
func (f *File) isVisible(d *Definition, from syntax.Token) bool {
	scope, isLocal := f.scopeOf(d)
	return f.InTests(d.Code[0]) && (!isLocal || scope.Holds(from))
}

// scopeOf returns the code of the innermost test or named function around a definition.
func (f *File) scopeOf(d *Definition) (scope syntax.Code, isLocal bool) {
	if f.scopes == nil {
		f.findScopes()
	}
	scope, isLocal = f.scopes[d]
	return scope, isLocal
}

// findScopes fills in f.scopes in one walk through the text. waiting holds the tests and functions that start
// further on, and open holds those around the present definition, with the innermost last.
func (f *File) findScopes() {
	var waiting []syntax.Code
	for _, t := range f.Tests {
		waiting = append(waiting, t.Code)
	}
	for _, d := range f.Definitions {
		if d.IsFunction {
			waiting = append(waiting, d.Value)
		}
	}
	waiting = slices.DeleteFunc(waiting, func(code syntax.Code) bool { return len(code) == 0 })
	slices.SortStableFunc(waiting, func(a, b syntax.Code) int { return a[0].Index - b[0].Index })

	f.scopes = map[*Definition]syntax.Code{}
	var open []syntax.Code
	for _, d := range f.Definitions {
		start := d.Code[0]
		for len(waiting) > 0 && waiting[0][0].Index <= start.Index {
			open = append(open, waiting[0])
			waiting = waiting[1:]
		}
		for len(open) > 0 && !open[len(open)-1].Holds(start) {
			open = open[:len(open)-1]
		}
		// What a set-up method assigns to self is seen by every test.
		if len(open) > 0 && !start.Is("self this @") {
			f.scopes[d] = open[len(open)-1]
		}
	}
}

// isReassigned reports whether a definition gives a variable only one of its values, as for a counter, a flag
// or an empty list.
func (f *File) isReassigned(d *Definition) bool {
	if !isLiteralData(d.Value) {
		return false
	}
	scope, isLocal := f.scopeOf(d)
	if !isLocal {
		scope = f.Code
	}
	for i, t := range scope {
		isUse := t.Kind == syntax.Word && t.Text == d.Name && !d.Code.Holds(t)
		isDeclaredElsewhere := scope.At(i+1).Is(":=") && d.Code.At(1).Is("=")
		if isUse && (isDeclaredElsewhere || mayChange(scope, i)) {
			return true
		}
	}
	return len(d.Value.Literals()) == 0
}

// mayChange reports whether the variable at i is assigned to, counted, handed on by address, or has a
// method called on it.
func mayChange(code syntax.Code, i int) bool {
	next := code.At(i + 1)
	isCounted := next.Is("+ -") && code.At(i+2).Is("+ -")
	hasMethodCalled := next.Is(".") && code.At(i+3).Is("(")
	return next.Is("= += -= [") || code.At(i-1).Is("& +") || isCounted || hasMethodCalled
}
