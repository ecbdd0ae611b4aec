package scope

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/syntax"
)

// A statement that reads a variable can fail for any other reason too. So the variable is blamed only
// when it is the very value that the failure complains of. To check that, the statement is written with
// plainText, and every way of referring to the value is replaced by "§". The patterns here match such text.

// markReference replaces a match of referencesTo. It keeps the character before the reference.
const markReference = "${1}§"

type emptyValueRegexps struct {
	// These match code.

	// guard matches a condition that may test for an empty value.
	guard *regexp.Regexp
	// testsForEmpty matches "!§" and "§ == ''".
	testsForEmpty *regexp.Regexp
	// passedToCall captures the function in "f('text', §)". Any arguments before the value are plain text.
	passedToCall *regexp.Regexp
	// needsValue matches the name of a function that cannot work without its argument.
	needsValue *regexp.Regexp
	// asserted matches Python's "assert §".
	asserted *regexp.Regexp

	// These match messages.

	// propertyOfNothing captures the property in "Cannot read properties of undefined (reading 'trim')".
	propertyOfNothing *regexp.Regexp
	// emptyValue matches a complaint about an empty value, and badCredential one about a credential.
	emptyValue, badCredential *regexp.Regexp
}

var emptyValuePatterns = sync.OnceValue(func() emptyValueRegexps {
	const (
		textArguments = `(?:(?:'[^']*'|"[^"]*")\s*,\s*)*`
		parsers       = `URL|parse|loads|int|float|from`
		assertions    = `expect|assert|ok|assertTrue|assertIsNotNone|NotEmpty`
	)
	return emptyValueRegexps{
		guard: anyOf(`\b(?:if|elif|elsif|unless)\b.*(?:![\w(]|\bnot |== ?(?:""|''|undefined|null|0)|is None)`),
		testsForEmpty: anyOf(
			`(?:[^!]!|\bnot |\bunless )§`,
			`§\)? *===? *(?:""|''|['"]?undefined|null|nil|0)`,
			`§ is None`,
		),
		passedToCall: anyOf(`(\w+)\(\s*` + textArguments + `§(?:!| as string)?\s*[,)]`),
		needsValue:   anyOf(`^(?:` + parsers + `|` + assertions + `)$`),
		asserted:     anyOf(`(?m)\bassert §\s*(?:$|,|is not None)`),

		propertyOfNothing: anyOf(
			`of (?:undefined|null) \(reading '(\w+)'\)`,
			`property '(\w+)' of (?:undefined|null)`,
			`'NoneType' object has no attribute '(\w+)'`,
			"undefined method [`'](\\w+)\\??' for nil",
		),
		emptyValue: anyOf(
			`(?i)\b(?:undefined|none(?:type)?|null|nil|empty|falsy)\b`,
			`""|''`,
			`(?i)\b(?:missing|required|unauthori[sz]ed|401)\b`,
		),
		badCredential: anyOf(`(?i)\b(?:unauthori[sz]ed|401)\b|(?:key|token|secret|password|credentials?|dsn|ur[li])\b`),
	}
})

// variablesThatExplainFailure lists the variables whose lack would explain the failure, judging by the
// failing statement of the test and by the one at which the error arose.
func variablesThatExplainFailure(e Evidence) []string {
	places := []result.Frame{{File: e.File, Line: e.Line}}
	if len(e.Frames) > 0 {
		places = append(places, e.Frames[0])
	}
	var names []string
	for _, place := range places {
		if e.Project.NeedsVariables(place.File) {
			file := e.Project.Outline(place.File)
			names = append(names, variablesThatExplainFrame(file.File, place.Line, e.Message)...)
		}
	}
	return names
}

// variablesThatExplainFrame lists the variables whose lack would make the statements on a line fail with a message.
func variablesThatExplainFrame(file *syntax.File, line int, message string) []string {
	statements := file.StatementsOn(line)
	end := 0
	for _, statement := range statements {
		end = max(end, statement.Own().Last().Index+1)
	}
	code := plainText(file, file.Code.Cut(0, end))
	failing := statementsText(file, statements)
	guard := guardOf(file, statements)
	var names []string
	for _, name := range requiredVariables(code) {
		// Runners set NODE_ENV themselves, and CI only says where the tests run.
		if name == "NODE_ENV" || name == "CI" {
			continue
		}
		references := referencesTo(name, code)
		markedGuard := references.ReplaceAllString(guard, markReference)
		markedCode := references.ReplaceAllString(failing, markReference)
		if emptyValuePatterns().testsForEmpty.MatchString(markedGuard) || isAboutValue(message, markedCode, name) {
			names = append(names, name)
		}
	}
	return names
}

// guardOf returns the test for an empty value that made one of the statements throw or fail, or "".
func guardOf(file *syntax.File, statements []*syntax.Node) string {
	for _, statement := range statements {
		for _, token := range statement.Own() {
			if !token.Is("throw raise panic fail exit Fatal Fatalf Error Errorf") {
				continue
			}
			branch := file.Around(token, syntax.Branch|syntax.Function)
			if !branch.Is(syntax.Branch) {
				continue
			}
			guard := branch.Keyword().Text + " " + plainText(file, branch.Condition())
			if emptyValuePatterns().guard.MatchString(guard) {
				return guard
			}
		}
	}
	return ""
}

// isAboutValue reports whether a message is about the marked value in code. name is the value's variable.
func isAboutValue(message, markedCode, name string) bool {
	patterns := emptyValuePatterns()
	if match := patterns.propertyOfNothing.FindStringSubmatch(message); match != nil {
		property := strings.Join(match[1:], "") // Only one of the groups has matched.
		return onlyValueHasProperty(markedCode, property)
	}
	saysEmpty := patterns.emptyValue.MatchString(message)
	if saysEmpty && patterns.asserted.MatchString(markedCode) {
		return true
	}
	isCredential := variablePatterns().credential.MatchString(name)
	refusesCredential := isCredential && patterns.badCredential.MatchString(message) && !isComparison(message)
	return slices.ContainsFunc(patterns.passedToCall.FindAllStringSubmatch(markedCode, -1), func(call []string) bool {
		function := call[1]
		if function == "URL" {
			return strings.Contains(message, "Invalid URL")
		}
		return saysEmpty && (patterns.needsValue.MatchString(function) || refusesCredential)
	})
}

// onlyValueHasProperty reports whether code reads a property of the marked value, and of nothing else.
func onlyValueHasProperty(markedCode, property string) bool {
	access := `\.` + property + `\b`
	onValue := len(anyOf(`§!?`+access).FindAllString(markedCode, -1))
	onAnything := len(anyOf(access).FindAllString(markedCode, -1))
	return onValue > 0 && onValue == onAnything
}

// referencesTo matches the ways in which code refers to a variable's value: by reading the variable, or
// by an alias. It captures the character before the reference.
func referencesTo(name, code string) *regexp.Regexp {
	quoted := `\s*['"]` + name + `['"]\s*`
	field := `env\.` + name + `\b`
	index := `(?:env|environ|ENV)\[` + quoted + `\]`
	getter := `(?:environ\.get|[gG]etenv|LookupEnv|GetEnvironmentVariable)\(` + quoted + `\)`
	read := `[\w.:]*(?:` + field + `|` + index + `|` + getter + `)`

	forms := []string{read}
	for _, alias := range aliasesOf(name, read, code) {
		if alias != "" && !isReused(alias, code) {
			forms = append(forms, regexp.QuoteMeta(alias)+`\b`)
		}
	}
	return anyOf(`(^|[^\w.])(?:` + strings.Join(forms, "|") + `)`)
}

// aliasesOf lists the names that code gives to a variable's value. read is the pattern for reading the variable.
func aliasesOf(name, read, code string) []string {
	// Nothing but a type assertion may follow the read, or the alias would hold some other value.
	readAlone := read + `(?:!| as string)?[ \t\r]*(?:[,;}\n]|$)`
	// key = process.env.KEY, or key, ok := os.LookupEnv("KEY")
	assignment := anyOf(`([\w.]+)(?:, (ok|found))?(?:: \w+)? *:?= *` + readAlone)
	// const { KEY } = process.env
	destructuring := anyOf(`\{[^{}=]*\b` + name + `\s*(?:,[^{}=]*)?\}\s*=\s*process\.env\b`)
	// config = { key: process.env.KEY }
	objectField := anyOf(`(\w+) *= *(?:Object\.freeze\()?\{[^{}]*?\b(\w+): *` + readAlone)

	var aliases []string
	for _, match := range assignment.FindAllStringSubmatch(code, -1) {
		aliases = append(aliases, match[1], match[2])
	}
	if destructuring.MatchString(code) {
		aliases = append(aliases, name)
	}
	for _, match := range objectField.FindAllStringSubmatch(code, -1) {
		object, field := match[1], match[2]
		if !isReused(object, code) {
			aliases = append(aliases, object+"."+field)
		}
	}
	return aliases
}

// isReused reports whether a name may stand for something else too: it is a parameter, or is assigned twice.
func isReused(name, code string) bool {
	word := `\b` + regexp.QuoteMeta(name) + `\b`
	parameter := anyOf(
		`\b(?:function|def|func)\b *\w*\([^)]*`+word, // function f(name)
		`\([^()]*`+word+`[^()]*\) *=>`,               // (a, name) =>
		word+` *=>`,                                  // name =>
	)
	assignment := anyOf(word + ` *:?=[^=>]`)
	return parameter.MatchString(code) || len(assignment.FindAllString(code, 2)) > 1
}
