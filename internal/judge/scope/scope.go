// Package scope says whose problem a failure is: the environment's, the test's own, that of a
// prerequisite (something the test needs first, such as signing in), or that of the feature under
// test. In doubt it is the feature's.
//
// Start at Of. outage.go and network.go recognise a service that is down, variable.go and empty.go a
// missing environment variable, pipeline.go the CI file that has it, and prerequisite.go a test that failed
// before it reached its subject.
package scope

import (
	"regexp"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/syntax"
)

// Evidence is a failure with what is known around it.
type Evidence struct {
	result.Failure
	// Lines are those of the failure's file.
	Lines []string
	// Tree is the syntax tree of those lines. It may be nil.
	Tree *syntax.File
	// DeclarationLine is the line at which the test is declared.
	DeclarationLine int
	// Trace may be nil.
	Trace *result.Trace
	// HasDependency reports whether the project lists a package among its dependencies.
	HasDependency func(name string) bool
	// Project may be nil.
	Project Project
}

// anyOf compiles a pattern that matches any of some patterns.
func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

type messageRegexps struct {
	// comparison matches the message of an assertion.
	comparison *regexp.Regexp
	// brokenCode matches an error in the code's syntax, names or imports.
	brokenCode *regexp.Regexp
	// missingPackage captures the package in "Cannot find module 'express'". A path does not match.
	missingPackage *regexp.Regexp
	// syntaxErrorFile captures the file that Node names above a SyntaxError.
	syntaxErrorFile *regexp.Regexp
}

var messagePatterns = sync.OnceValue(func() messageRegexps {
	const packageName = `(?:@[\w.-]+/)?\w[\w.-]*`
	return messageRegexps{
		comparison: anyOf(
			`(?i)\b(?:expected|want|wanted|actual)\b`,
			`\bexpect\(|assertionerror|^assert |assertion .*failed|!==? `,
		),
		brokenCode: anyOf(
			// The errors of interpreters.
			`SyntaxError|IndentationError|Unexpected token|ReferenceError|NameError|ModuleNotFoundError|LoadError`,
			`Cannot find (?:module|package)|Failed to (?:resolve import|load url)|No module named`,
			// The errors of compilers.
			`(?i:syntax error|parse error|transform failed)|undefined: |Cannot find name`,
			`(?:imported|declared) and not used|expected (?:declaration|operand|'.')|'.' expected`,
			`not in std|missing ','`,
		),
		missingPackage: anyOf(
			`(?:Cannot find (?:module|package)|Failed to resolve import) ['"](` + packageName + `)['"]`),
		syntaxErrorFile: anyOf(`(?ms)^(\S+\.[cm]?[jt]sx?):\d+\b.*SyntaxError`),
	}
})

// Of returns a failure's scope, and for a prerequisite the name of the component, if it has one.
func Of(e Evidence) (scope result.Scope, component string) {
	message := e.essentialMessage()
	switch {
	case blamesEnvironment(e, message):
		return result.Environment, ""
	case productDoesNotBuild(e):
		return result.Prerequisite, ""
	case testIsBroken(e, message):
		return result.TestInvalid, ""
	}
	return scopeOfStep(e)
}

// essentialMessage returns the message without the parts that would mislead the patterns: testify's
// "Received unexpected error", and Playwright's log of what it tried.
func (e Evidence) essentialMessage() string {
	message := strings.ReplaceAll(e.Message, "unexpected error", "")
	message, _, _ = strings.Cut(message, "\nCall log:")
	return message
}

// failingLine returns the source line of the failure, or "".
func (e Evidence) failingLine() string {
	if e.Line < 1 || e.Line > len(e.Lines) {
		return ""
	}
	return e.Lines[e.Line-1]
}

// innermostFile returns the file in which the error arose.
func (e Evidence) innermostFile() string {
	if len(e.Frames) > 0 {
		return e.Frames[0].File
	}
	return e.File
}

func isComparison(message string) bool { return messagePatterns().comparison.MatchString(message) }

// blamesEnvironment recognises an outage, a dependency that is not installed, and a missing variable.
func blamesEnvironment(e Evidence, message string) bool {
	// A test may well expect the words of an outage, and a compiler may quote them.
	isCompilerError := e.Kind == result.BuildError && e.Line > 0
	mayOnlyQuote := isComparison(message) || isCompilerError
	if !mayOnlyQuote && showsOutage(e, message) {
		return true
	}
	missing := messagePatterns().missingPackage.FindStringSubmatch(message)
	if missing != nil && e.HasDependency(missing[1]) {
		return true
	}
	_, lacksVariable := MissingVariable(e)
	return lacksVariable
}

// productDoesNotBuild reports whether the failure is a build error or a syntax error outside test code.
func productDoesNotBuild(e Evidence) bool {
	if e.Kind == result.BuildError && !lang.IsTestCode(e.innermostFile()) {
		return true
	}
	match := messagePatterns().syntaxErrorFile.FindStringSubmatch(e.Message)
	return match != nil && !lang.IsTestCode(match[1])
}

// testIsBroken reports whether the test's own code has an error in its syntax, names or imports.
func testIsBroken(e Evidence, message string) bool {
	if !messagePatterns().brokenCode.MatchString(message) || !lang.IsTestCode(e.innermostFile()) {
		return false
	}
	isAssertion := e.Kind != result.BuildError && isComparison(message)
	isBadData := strings.Contains(message, "JSON") // JSON.parse throws a SyntaxError too.
	return !isAssertion && !isBadData && !productLacksName(e)
}

// productLacksName reports whether a test does not build because it uses something that the code
// under test does not have yet.
func productLacksName(e Evidence) bool {
	_, rest, isUndefined := strings.Cut(e.Message, "undefined: ")
	if !isUndefined {
		return strings.Contains(e.Message, "export named")
	}
	name := "_" // This stands in for the name if the message ends before it.
	if words := strings.Fields(rest); len(words) > 0 {
		name = words[0]
	}
	// Go says the same of a package that the test forgot to import, but a dot follows a package's name.
	return !e.selectsFrom(name)
}

// selectsFrom reports whether the failing statement has a name with a dot after it, and none before it.
func (e Evidence) selectsFrom(name string) bool {
	_, statements := e.failingStatements()
	for _, statement := range statements {
		code := statement.Own()
		for i, token := range code {
			if token.Is(name) && code.At(i+1).Is(".") && !code.At(i-1).Is(".") {
				return true
			}
		}
	}
	return false
}
