// Package source outlines code: its tests, their assertions and marks, and the definitions they
// use. It works on tokens, so comments, strings and formatting cannot mislead it, and it runs nothing.
package source

import (
	"path"
	"slices"
	"strings"
)

// Language is a family of syntax.
type Language string

// The languages. JS includes TypeScript, and Kotlin the Groovy of Gradle builds.
const (
	JS     Language = "js"
	Go     Language = "go"
	Python Language = "python"
	Rust   Language = "rust"
	Java   Language = "java"
	Kotlin Language = "kotlin"
	CSharp Language = "csharp"
	FSharp Language = "fsharp"
	Ruby   Language = "ruby"
)

// LanguageOf returns the language of a file, or "".
func LanguageOf(file string) Language {
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JS
	case ".go":
		return Go
	case ".py":
		return Python
	case ".rs":
		return Rust
	case ".java":
		return Java
	case ".kt", ".kts", ".gradle":
		return Kotlin
	case ".cs":
		return CSharp
	case ".fs", ".fsx":
		return FSharp
	case ".rb", ".rake":
		return Ruby
	}
	if path.Base(file) == "Rakefile" || path.Base(file) == ".simplecov" {
		return Ruby
	}
	return ""
}

// indented reports whether a language's blocks are found by their indentation.
func (l Language) indented() bool { return l == Python || l == Ruby || l == FSharp }

// NamedAsTest reports whether a file has a name that test runners collect by default.
func NamedAsTest(file string) bool {
	base := path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
	}
	switch LanguageOf(file) {
	case JS:
		return ends(".test", ".spec", ".cy", ".e2e", "-test", "_test", "-spec", ".test-d") || stem == "test" || strings.HasPrefix(stem, "test-") || inFolder(file, "__tests__")
	case Go:
		return ends("_test") && base[0] != '_' && base[0] != '.'
	case Python:
		return strings.HasPrefix(stem, "test") || ends("_test")
	case Ruby:
		return ends("_spec", "_test") || strings.HasPrefix(stem, "test_")
	case Java, Kotlin, CSharp, FSharp:
		return ends("Test", "Tests", "Spec", "IT", "TestCase") || strings.HasPrefix(stem, "Test")
	}
	return false
}

// IsTestCode reports whether a file is a test, or is there to serve tests.
func IsTestCode(file string) bool {
	base := path.Base(file)
	if LanguageOf(file) == Go {
		return strings.HasSuffix(base, "_test.go") || inFolder(file, "testdata", "testutil", "testutils")
	}
	if inFolder(file, "test", "tests", "spec", "__tests__", "__mocks__", "__fixtures__", "__snapshots__", "e2e", "cypress", "testdata", "test-d", "androidTest", "integrationTest") {
		return true
	}
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if strings.HasSuffix(dir, ".Tests") || strings.HasSuffix(dir, ".Test") || strings.HasSuffix(dir, "-snapshots") {
			return true
		}
	}
	switch LanguageOf(file) {
	case Python:
		return strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || base == "conftest.py" || base == "tests.py"
	case Java, Kotlin:
		return NamedAsTest(file) && !inFolder(file, "main")
	case Rust:
		return base == "tests.rs"
	}
	return NamedAsTest(file) || strings.HasPrefix(base, "setupTests.") || strings.Contains(base, ".setup.")
}

func inFolder(file string, names ...string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, dir) {
			return true
		}
	}
	return false
}
