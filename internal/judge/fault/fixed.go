package fault

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/syntax"
)

// This file plans the faults that stand in for a whole function or a whole block.

// fixedFaults makes each new or changed function return fixed values.
func (p planner) fixedFaults() []*Fault {
	var faults []*Fault
	for _, function := range p.Functions {
		node := function.Node
		for _, value := range p.dialect.fixedValues(p.File, node) {
			if onlyReturns(p.File, node, value) {
				continue
			}
			f := p.newFault(Fixed, node.Body(), func(on string) []insertion {
				return p.dialect.returnEarly(p.File, node, value, on)
			})
			f.Line = node.Line()
			f.Function = function.Name
			f.IsHardToTest = p.isHardToTest(function)
			f.Before = p.QuoteLine(node.Code()[0])
			if name := node.Name(); name.Kind != 0 {
				f.Line = name.Line
				f.Before = p.QuoteLine(name)
			}
			// The fault is shown as a return after the function's head, so a body on that line is left out.
			if body := strings.LastIndex(f.Before, p.Quote(node.Body())); body > 0 {
				f.Before = strings.TrimSpace(f.Before[:body])
			}
			f.After = value
			faults = append(faults, f)
		}
	}
	return faults
}

// onlyReturns reports whether a function does nothing but return a value. To return that value is then no fault,
// and no test could notice it.
func onlyReturns(f *newcode.File, function *syntax.Node, value string) bool {
	body := function.Body()
	if body.At(0).Is("return") {
		body = body[1:]
	} else if !hasExpressionBody(f, function) {
		return false
	}
	if body.Last().Is(";") {
		body = body[:len(body)-1]
	}
	written, _, _ := syntax.Lex(f.Language, value)
	return body.Key() == written.Key()
}

// isHardToTest recognises the entry point of a program, code for another platform, and a thin client: a short
// function that calls an outside service, and decides little else than whether that call failed.
func (p planner) isHardToTest(function newcode.Function) bool {
	const mostStatements = 12
	if function.Name == "main" || isForSomeBuildsOnly(p.File) {
		return true
	}
	statements, decisions := 0, 0
	for n := range function.Node.All(syntax.Statement | syntax.Branch | syntax.Loop | syntax.Arm) {
		if n.Is(syntax.Statement) {
			statements++
		} else if !onlyPassesOnAnError(n) {
			decisions++
		}
	}
	return statements <= mostStatements && decisions <= 1 && function.Node.Body().Has(p.dialect.outsideWords())
}

// traps puts a trap before the first new statement of each branch, arm, handler, loop and closure.
func (p planner) traps() []*Fault {
	const blocks = syntax.Branch | syntax.Arm | syntax.Handler | syntax.Loop | syntax.Function
	var faults []*Fault
	seen := map[*syntax.Node]bool{}
	for _, part := range p.Parts {
		statement := part.Node
		if statement.Is(syntax.Branch) && statement == statement.Parent.Children[0] {
			statement = statement.Parent // An if is made of its branches, and has no part of its own.
		}
		if part.IsEntry || !p.isStepOfAFunction(statement) {
			continue
		}
		block := statement.Enclosing(blocks)
		isWholeFunction := block == newcode.FunctionAround(p.File.File, block.Body().At(0))
		if seen[block] || isWholeFunction || onlyPassesOnAnError(block) {
			continue
		}
		seen[block] = true
		f := p.newFault(Trap, statement.Code(), func(on string) []insertion {
			return p.dialect.trap(p.File, statement.Code(), on)
		})
		f.to = block.End()
		f.Before = p.Quote(statement.Body())
		faults = append(faults, f)
	}
	return faults
}

// isStepOfAFunction reports whether a node is a statement in the body of a function, and so no member of a class,
// entry of a declaration, or head of an if.
func (p planner) isStepOfAFunction(n *syntax.Node) bool {
	if !n.Is(syntax.Statement) || len(n.Body()) == 0 || n.Enclosing(syntax.Function) == nil {
		return false
	}
	holder := n.Enclosing(syntax.AnyNode &^ syntax.Group)
	return !holder.Is(syntax.Class|syntax.Statement) && holder.Body().Holds(n.Code()[0])
}

// onlyPassesOnAnError recognises "if err != nil { return err }", with the error wrapped or not, and a handler that
// throws again. Hardly anyone tests each of those, so to report them would only be noise.
func onlyPassesOnAnError(block *syntax.Node) bool {
	if block == nil || len(slices.Collect(block.All(syntax.Statement))) > 2 {
		return false
	}
	body := block.Body()
	if block.Is(syntax.Handler) {
		return body.At(0).Is("throw raise")
	}
	condition := block.Condition()
	testsAnError := block.Is(syntax.Branch) && condition.At(0).Is("err error") && len(condition) <= 3
	return testsAnError && !condition.Has("==") && body.Has("return throw panic")
}

// shape is the kind of value that a function returns, as far as its text shows.
type shape int

const (
	anyValue shape = iota
	noValue
	boolean
	number
	words
	list
	table
)

// shapeOf goes by a function's declared type, or else by what its returns look like.
func shapeOf(f *newcode.File, function *syntax.Node, declared syntax.Code) shape {
	returned := returnedValues(f, function)
	switch {
	case len(returned) == 0 || function.Body().Has("yield"):
		return noValue
	case len(declared) > 0 && shapeOfType(declared) != anyValue:
		return shapeOfType(declared)
	}
	first := shapeOfValue(returned[0])
	if slices.ContainsFunc(returned, func(value syntax.Code) bool { return shapeOfValue(value) != first }) {
		return anyValue
	}
	return first
}

func returnedValues(f *newcode.File, function *syntax.Node) []syntax.Code {
	if hasExpressionBody(f, function) {
		return []syntax.Code{function.Body()}
	}
	var values []syntax.Code
	for statement := range function.All(syntax.Statement) {
		code := statement.Body()
		if code.At(0).Is("return") && len(code) > 1 && statement.Enclosing(syntax.Function) == function {
			values = append(values, code[1:])
		}
	}
	return values
}

// hasExpressionBody recognises an arrow function without braces, and a lambda.
func hasExpressionBody(f *newcode.File, function *syntax.Node) bool {
	return f.Code.At(function.Body().At(0).Index-1).Is("=>") || function.Keyword().Is("lambda")
}

func shapeOfType(declared syntax.Code) shape {
	if declared.At(0).Is("Promise") {
		declared = declared.Cut(2, len(declared)-1)
	}
	first := declared.At(0)
	switch {
	case declared.Has("|"):
		return anyValue
	case declared.Last().Is("]") && declared.At(len(declared)-2).Is("["), first.Is("list List Array"):
		return list
	case first.Is("bool boolean"):
		return boolean
	case first.Is("int float number"):
		return number
	case first.Is("str string"):
		return words
	case first.Is("dict Dict Record"):
		return table
	}
	return anyValue
}

func shapeOfValue(value syntax.Code) shape {
	value = value.Bare()
	first := value.At(0)
	isOneTerm := value.Next(0) == len(value)
	switch {
	case value.Find("? if") >= 0:
		return anyValue
	case value.Find("== === != !== <= >= instanceof") >= 0, first.Is("! not"), isOneTerm && isBoolean(first):
		return boolean
	case isOneTerm && first.Is("["):
		return list
	case isOneTerm && first.Is("{"):
		return table
	case isOneTerm && first.Kind == syntax.String:
		return words
	}
	return anyValue
}

func isBoolean(t syntax.Token) bool { return t.Kind == syntax.Constant && t.Text != "null" }

// declaredResult returns what stands between a function's parameters and its body, without the marks around it.
func declaredResult(f *newcode.File, function *syntax.Node) syntax.Code {
	end := function.Body().At(0).Index - 1
	start := function.Code()[0].Index
	if name := function.Name(); name.Kind != 0 {
		start = name.Index
	}
	signature := f.Code.Cut(start, end)
	parameters := signature.Find("(")
	if parameters < 0 {
		return nil
	}
	result := signature.From(signature.Next(parameters))
	if result.At(0).Is(": ->") {
		result = result[1:]
	}
	if result.Last().Is("=>") {
		result = result[:len(result)-1]
	}
	return result
}
