package stages

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/githook"
)

// Patterns for shell code that passes a failure on.
const (
	// exitsOrSetsFlag matches "exit 1", "exit $status" and "failed=1".
	exitsOrSetsFlag = `exit [1-9$]|=1`
	// failingBranch matches an if statement that can fail.
	failingBranch = exitsOrSetsFlag + `|false`
	// testCommand matches a command whose exit code says what some text holds, as in `test -z "$diff"`.
	testCommand = `^(?:! )?(?:test|\[\[?|grep) `
	// failingFallback matches what may follow || without dropping the failure: "exit", "status=$?", "die".
	failingFallback = `exit( [1-9$]|$|;|\))|false|return [1-9]|=[1$]|\bdie\b|\bfail\b`
)

const (
	// ciExpression matches an expression such as ${{ matrix.node }} or << parameters.go >>, which is not valid shell.
	ciExpression = `\$\{\{.*?\}\}|<< *(?:parameters|pipeline|matrix)\.[\w.-]+ *>>`
	// errexitShebang matches a first line such as "#!/bin/bash -eu".
	errexitShebang = `^#!.* -\w*e`
	// outputFilter matches the programs that succeed whatever is piped into them.
	outputFilter = `^(tee|cat|tail|head)\b`
	// runsItsArguments matches the body of a function that has "$@" as a command.
	runsItsArguments = `(?m)(?:^|[{;!]|if)\s*"\$@"`
)

// shellOptions says how a CI system's shell runs the commands that stand in one file.
type shellOptions struct {
	// file is where the options hold. They are dropped when a command leads into another file.
	file string
	// pipefail is true if any failed part of a pipe fails the pipe.
	pipefail bool
	// continuesOnError is true if a failed command does not end the script.
	continuesOnError bool
}

// readShell finds the checks in a piece of shell code. check holds what is known of them so far.
func (c *collector) readShell(check Check, dir, script string) {
	// Each expression becomes the variable $EXPRESSION. In a replacement, $$ stands for one dollar sign.
	script = compiled(ciExpression).ReplaceAllString(script, "$$EXPRESSION")
	file, err := shell.Parse(script)
	if err != nil {
		c.canFail = true // code that cannot be read is not known to be harmless
		return
	}
	if check.shell.file != check.File {
		check.shell = shellOptions{}
	}
	w := shellWalker{
		collector: c,
		script:    script,
		dir:       dir,
		firstLine: check.Line,
		errexit:   startsWithErrexit(check, script),
		functions: map[string]string{},
	}
	w.walkList(check, file.Stmts)
}

// startsWithErrexit reports whether a failed command ends a script that has not said "set -e".
// CI steps and husky's hooks work that way. Script files, package.json and make do not.
func startsWithErrexit(check Check, script string) bool {
	topFolder, _, _ := strings.Cut(check.File, "/")
	manager := githook.WithFolder(topFolder)
	switch {
	case check.shell.continuesOnError:
		return false
	case manager != nil && manager.StopsAtFailure, matches(errexitShebang, script):
		return true
	case check.Stage == Script, strings.HasPrefix(script, "#!"):
		return false
	}
	isOneLine := strings.HasSuffix(check.File, packageFile) || ownerOfTasks(check.File) != nil
	return !isOneLine && !strings.Contains(strings.ToLower(check.File), "makefile")
}

// shellWalker walks the statements of one piece of shell code.
type shellWalker struct {
	*collector
	script string
	// dir is the working directory, which follows cd.
	dir string
	// firstLine is the line of the file at which the script starts.
	firstLine int
	// errexit is true under set -e.
	errexit bool
	// functions holds the body of each function that the script has declared.
	functions map[string]string
}

func (w *shellWalker) source(node syntax.Node) string {
	start := min(int(node.Pos().Offset()), len(w.script))
	end := min(int(node.End().Offset()), len(w.script))
	return w.script[start:end]
}

// passesFailureOn reports whether some code matches a pattern for failing, or calls a function of
// the script that fails.
func (w *shellWalker) passesFailureOn(pattern, code string) bool {
	words := strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\n;{}()", r) })
	isFailingFunction := func(word string) bool { return matches(exitsOrSetsFlag, w.functions[word]) }
	return matches(pattern, code) || slices.ContainsFunc(words, isFailingFunction)
}

func (w *shellWalker) walkList(check Check, statements []*syntax.Stmt) {
	for i, statement := range statements {
		words := strings.Fields(strings.TrimSuffix(w.source(statement), ";"))
		w.errexit = shell.Errexit(w.errexit, words)
		here := check
		if here.Swallowed == nil && w.isOverriddenBy(statement, statements[i+1:]) {
			here.Swallowed = result.Say("later-command", "a later command, whose exit code is the one that counts")
		}
		if statement.Background {
			here.Swallowed = result.Verbatim("&")
		}
		w.walk(here, statement)
		if len(words) > 0 && words[0] == "exit" {
			check.Disabled = result.Say("earlier-exit", "an exit before it")
		}
	}
}

// isOverriddenBy reports whether the exit code of a statement is lost because others follow it.
func (w *shellWalker) isOverriddenBy(statement *syntax.Stmt, later []*syntax.Stmt) bool {
	if w.errexit || len(later) == 0 {
		return false
	}
	code := w.source(statement)
	handlesFailure := strings.Contains(code, "||") || w.passesFailureOn(exitsOrSetsFlag, code)
	statusIsRead := strings.Contains(w.script[statement.End().Offset():], "$?")
	alwaysFails := w.source(later[len(later)-1]) == "exit 1"
	// The rails do not take this for granted, since a search for the wrong words would let every failure pass.
	isJudgedByOutput := w.surveying && w.failsOnOutputOf(statement, later)
	return !handlesFailure && !statusIsRead && !alwaysFails && !isJudgedByOutput
}

// failsOnOutputOf reports whether a later statement can fail over what a statement wrote to a file or a variable.
func (w *shellWalker) failsOnOutputOf(statement *syntax.Stmt, later []*syntax.Stmt) bool {
	var outputs []string
	syntax.Walk(statement, func(node syntax.Node) bool {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Op != syntax.DplOut {
			outputs = append(outputs, w.source(redirect.Word))
		}
		if assignment, ok := node.(*syntax.Assign); ok && assignment.Name != nil {
			outputs = append(outputs, "$"+assignment.Name.Value, "${"+assignment.Name.Value)
		}
		return true
	})
	return slices.ContainsFunc(later, func(other *syntax.Stmt) bool {
		code := w.source(other)
		isRead := func(output string) bool { return output != "/dev/null" && strings.Contains(code, output) }
		canFail := other == later[len(later)-1] && matches(testCommand, code) || w.passesFailureOn(failingBranch, code)
		return canFail && slices.ContainsFunc(outputs, isRead)
	})
}

func (w *shellWalker) walk(check Check, statement *syntax.Stmt) {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		w.walkBinary(check, command)
	case *syntax.Block:
		w.walkList(check, command.Stmts)
	case *syntax.Subshell:
		outerDir := w.dir
		w.walkList(check, command.Stmts)
		w.dir = outerDir
	case *syntax.IfClause:
		w.walkIf(check, command)
	case *syntax.ForClause:
		w.walkList(check, command.Do)
	case *syntax.WhileClause: // a check in a while or until loop is being retried
		w.walkList(check.withArgs("--retries=1"), slices.Concat(command.Cond, command.Do))
	case *syntax.FuncDecl:
		if command.Name != nil {
			w.functions[command.Name.Value] = w.source(command.Body)
		}
		w.walk(check, command.Body)
	case *syntax.CallExpr:
		w.walkCall(check, command)
	default:
		w.canFail = true
	}
}

// walkBinary walks the two sides of &&, || or a pipe.
func (w *shellWalker) walkBinary(check Check, command *syntax.BinaryCmd) {
	left, right := check, check
	leftCode, rightCode := w.source(command.X), w.source(command.Y)
	isOr, isAnd := command.Op == syntax.OrStmt, command.Op == syntax.AndStmt
	hasPipefail := check.shell.pipefail || strings.Contains(w.script, "pipefail")
	switch {
	case isOr && leftCode == "true", (isOr || isAnd) && leftCode == "exit 0":
		right.Disabled = result.Say("earlier-command", "%s before it", leftCode)
	case isOr && !w.passesFailureOn(failingFallback, rightCode):
		left.Swallowed = result.Verbatim("|| " + strings.Fields(rightCode)[0])
	case command.Op == syntax.Pipe && !hasPipefail && matches(outputFilter, rightCode):
		left.Swallowed = result.Say("no-pipefail", "| %s without pipefail", strings.Fields(rightCode)[0])
	}
	// xargs checks nothing without the list that is piped to it, so the audit must quote the whole pipe.
	if w.surveying && command.Op == syntax.Pipe && strings.HasPrefix(rightCode, "xargs ") {
		right = w.writtenAs(right, command)
	}
	w.walk(left, command.X)
	w.walk(right, command.Y)
}

func (w *shellWalker) walkIf(check Check, command *syntax.IfClause) {
	for clause := command; clause != nil; clause = clause.Else {
		inBody := check
		for _, condition := range clause.Cond {
			inCondition := check
			if !w.passesFailureOn(failingBranch, w.source(command)) {
				inCondition.Swallowed = result.Say("harmless-if", "an if that does not fail")
			}
			w.walk(inCondition, condition)

			inBody.Only = append(slices.Clip(check.Only), w.source(condition))
			if strings.TrimSuffix(w.source(condition), ";") == "false" {
				inBody.Disabled = result.Verbatim("if false")
			}
		}
		w.walkList(inBody, clause.Then)
	}
}

// writtenAs records some code as the command that leads to a check, unless an outer command does so already.
func (w *shellWalker) writtenAs(check Check, code syntax.Node) Check {
	if check.Written == "" {
		oneLine := strings.ReplaceAll(w.source(code), "\\\n", " ")
		check.Written = strings.Join(strings.Fields(oneLine), " ")
		check.Dir = w.dir
		check.Origin = result.Frame{File: check.File, Line: w.firstLine + int(code.Pos().Line()) - 1}
	}
	return check
}

func (w *shellWalker) walkCall(check Check, call *syntax.CallExpr) {
	check.Line = w.firstLine + int(call.Pos().Line()) - 1
	check = w.writtenAs(check, call)
	w.walkSubstitutions(check, call)
	for _, assignment := range call.Assigns {
		if assignment.Value != nil && holdsFlags(assignment.Name.Value) {
			value := strings.Trim(w.source(assignment.Value), `"'`)
			check = check.withArgs(strings.Fields(value)...)
		}
	}

	words := w.unquotedWords(call)
	if len(words) == 0 {
		return
	}
	if len(words) == 2 && words[0] == "cd" {
		w.dir = path.Join(w.dir, words[1])
	}
	body, isFunction := w.functions[words[0]]
	if !isFunction {
		w.readCommand(check, w.dir, words)
		return
	}
	// The body was read where the function was declared. A function that runs its arguments is a wrapper.
	w.canFail = true
	if matches(runsItsArguments, body) {
		w.readCommand(check, w.dir, words[1:])
	}
}

// walkSubstitutions walks the commands inside each $(...) of a call.
func (w *shellWalker) walkSubstitutions(check Check, call *syntax.CallExpr) {
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok {
			w.walkList(check, substitution.Stmts)
		}
		return !ok
	})
}

func (w *shellWalker) unquotedWords(call *syntax.CallExpr) []string {
	withoutQuotes := strings.NewReplacer(`"`, "", "'", "")
	var words []string
	for _, word := range call.Args {
		words = append(words, withoutQuotes.Replace(w.source(word)))
	}
	return words
}

// holdsFlags reports whether a tool reads flags from a variable, as Go does from GOFLAGS.
func holdsFlags(variable string) bool {
	return strings.HasSuffix(variable, "FLAGS") || strings.HasSuffix(variable, "ADDOPTS")
}
