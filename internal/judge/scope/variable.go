package scope

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/catalog/ci"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// Variable is an environment variable that a test needs, and that had no value.
type Variable struct {
	Name string
	// Pipeline is the CI file that gives it a value. It is empty when no file does.
	Pipeline string
}

type variableRegexps struct {
	// name matches what may be a variable's name.
	name *regexp.Regexp
	// read matches code that reads a variable. It captures the name, and the start of a default value.
	read *regexp.Regexp
	// destructuring captures the names in "const { NAME } = process.env".
	destructuring *regexp.Regexp
	// complaint matches a line of a message that may say that a variable is missing.
	complaint *regexp.Regexp
	// expectation matches the start of a line that shows what a test expected.
	expectation *regexp.Regexp
	// credential matches the name of a secret, and setByCI the name of a variable that CI systems set.
	credential, setByCI *regexp.Regexp
}

var variablePatterns = sync.OnceValue(func() variableRegexps {
	const (
		complaint = `keyerror|not (?:set|defined|found|present|configured|provided)|unset|undefined|unbound|` +
			`missing|require[ds]?|must|empty|needs?|set|export|provide|no|none`
	)
	return variableRegexps{
		name:          anyOf(`\b[A-Z][A-Z0-9_]{2,}\b`),
		read:          anyOf(lang.BeforeReadVariable + `([A-Z][A-Z0-9_]+)\b(` + lang.VariableDefault + `)?`),
		destructuring: anyOf(lang.DestructuredVariables),
		complaint:     anyOf(`(?i)\b(?:`+complaint+`)\b`, `in environ\b`),
		expectation:   anyOf(`(?i)^\s*-|\b(?:expected|want|wanted)\b`),
		credential:    anyOf(`(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|DSN|URL|URI)(?:_|$)`),
		setByCI:       anyOf(ci.OwnVariables),
	}
})

// MissingVariable returns the variable for lack of which a test failed, if no change to the code can
// supply it. That holds for a variable that CI has, and for a credential that the test reads itself.
func MissingVariable(e Evidence) (Variable, bool) {
	if e.Project == nil || isAboutBrokenCode(e.Message) {
		return Variable{}, false
	}
	suspects := slices.Concat(namesCalledMissing(e.Message), variablesThatExplainFailure(e))
	for _, name := range suspects {
		if e.Project.HasVariable(name) || testControlsVariable(e, name) {
			continue
		}
		pipeline := pipelineWith(e.Project, name)
		if pipeline != "" || variablePatterns().setByCI.MatchString(name) || testReadsCredential(e, name) {
			return Variable{Name: name, Pipeline: pipeline}, true
		}
	}
	return Variable{}, false
}

// isAboutBrokenCode reports whether a message is about faulty code. It is not when JSON.parse calls a
// missing value a syntax error.
func isAboutBrokenCode(message string) bool {
	parsedNothing := strings.Contains(message, `"undefined" is not valid JSON`)
	return messagePatterns().brokenCode.MatchString(message) && !parsedNothing
}

// namesCalledMissing lists the names that a message complains of. What the test expected to see is left out.
func namesCalledMissing(message string) []string {
	const maxNamesInLine = 20
	patterns := variablePatterns()
	var names []string
	for line := range strings.Lines(message) {
		if !patterns.complaint.MatchString(line) {
			continue
		}
		for _, span := range patterns.name.FindAllStringIndex(line, maxNamesInLine) {
			start, end := span[0], span[1]
			if !patterns.expectation.MatchString(line[:start]) {
				names = append(names, line[start:end])
			}
		}
	}
	return names
}

// NeedsVariables reports whether a file reads an environment variable without a default. The file may be nil.
// Most files do not, and then their failures are spared the search for a missing one.
func NeedsVariables(file *outline.File) bool {
	return file != nil && len(requiredVariables(plainText(file.File, file.Code))) > 0
}

// requiredVariables lists the variables that code reads without a default.
func requiredVariables(code string) []string {
	patterns := variablePatterns()
	var names []string
	for _, match := range patterns.read.FindAllStringSubmatch(code, -1) {
		name, defaultValue := match[1], match[2]
		if defaultValue == "" {
			names = append(names, name)
		}
	}
	for _, match := range patterns.destructuring.FindAllStringSubmatch(code, -1) {
		names = append(names, patterns.name.FindAllString(match[1], -1)...)
	}
	return names
}

func testReadsCredential(e Evidence, name string) bool {
	return variablePatterns().credential.MatchString(name) && slices.Contains(requiredVariables(testCode(e)), name)
}

// testControlsVariable reports whether the test sets or clears a variable, so that CI's value would not matter.
func testControlsVariable(e Evidence, name string) bool {
	return anyOf(lang.VariableWrites(name)...).MatchString(testCode(e))
}

// testCode returns the text of the test's file and of the helpers that the failure went through,
// without the other tests in them.
func testCode(e Evidence) string {
	files := []string{e.File}
	for _, frame := range e.Frames {
		if !slices.Contains(files, frame.File) {
			files = append(files, frame.File)
		}
	}
	var texts []string
	for _, file := range files {
		if lang.IsTestCode(file) {
			texts = append(texts, withoutOtherTests(e, file))
		}
	}
	return strings.Join(texts, "\n")
}

// withoutOtherTests writes a file with plainText, and leaves out every test but the failed one.
// A file that cannot be parsed is returned as it is.
func withoutOtherTests(e Evidence, file string) string {
	parsed := e.Project.Outline(file)
	if parsed == nil || parsed.Unread != nil {
		return codeOf(e.Project, file)
	}
	inOtherTest := make([]bool, len(parsed.Code))
	for _, test := range parsed.Tests {
		spans := func(line int) bool { return test.Code.At(0).Line <= line && line <= test.LastLine() }
		if file == e.File && (spans(e.Line) || spans(e.DeclarationLine)) {
			continue
		}
		for _, token := range test.Code {
			inOtherTest[token.Index] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(parsed.Code), func(t syntax.Token) bool { return inOtherTest[t.Index] })
	return plainText(parsed.File, kept)
}
