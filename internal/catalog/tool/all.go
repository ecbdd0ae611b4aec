package tool

import (
	"slices"

	"github.com/nofudge/nofudge/internal/catalog/lang"
)

// all lists every tool. The order matters to Runners and to Managers.
var all = []*Tool{
	// JavaScript and TypeScript
	&jest,
	&vitest,
	&mocha,
	&playwright,
	&nodeTest,
	&bunTest,
	&denoTest,
	&ava, &tap, &tape, &jasmine, &karma, &reactScripts, &angular,
	&cypress, &webdriverIO, &testCafe, &nightwatch, &detox,
	&eslint, &xo, &biome, &oxlint, &stylelint, &prettier, &otherJSLinters,
	&typescript, &otherJSTypeCheckers,
	&nyc, &c8,
	&pnpm, &yarn, &bunManager, &npm,

	// Python
	&pytest,
	&unittest,
	&django, &tox, &nox, &hatch, &behave, &coveragePy,
	&ruff, &flake8, &pylint, &mypy, &pyright, &otherPythonChecks,
	&uv, &poetry, &pdm, &pipenv,

	// Go
	&goTest, &gotestsum, &ginkgo, &golangciLint, &otherGoChecks,

	// Rust
	&cargo, &nextest, &rustCoverage, &clippy, &otherRustChecks,

	// The JVM and .NET
	&maven, &gradle, &detekt, &ktlint,
	&dotnet, &dotnetBuild,

	// Ruby
	&rspec,
	&rails, &rake, &cucumber, &rubocop, &otherRubyChecks, &bundler,

	// Any language
	&otherRunners, &compilers, &otherLinters, &scanners, &codecov, &nofudge,
	&gnuMake, &just, &task, &turbo, &nx, &lerna, &runS, &runP, &npmRunAll,
}

// All lists the tools.
func All() []*Tool { return all }

// Where lists the tools for which keep returns true.
func Where(keep func(*Tool) bool) []*Tool {
	var kept []*Tool
	for _, t := range all {
		if keep(t) {
			kept = append(kept, t)
		}
	}
	return kept
}

// Named returns the tool with a Name. All its fields are empty for an unknown name.
func Named(name string) *Tool {
	for _, t := range all {
		if t.Name == name {
			return t
		}
	}
	return &Tool{}
}

// OfCheck returns the tool behind the name of a check, such as Maven for "mvn". All its fields are
// empty for an unknown name.
func OfCheck(name string) *Tool {
	for _, t := range all {
		if slices.ContainsFunc(t.Commands, func(c Command) bool { return c.name() == name }) {
			return t
		}
	}
	return &Tool{}
}

// KindOf returns the kind of the check that has a name or is typed in just that way, or "".
func KindOf(name string) string {
	for _, t := range all {
		for _, c := range t.Commands {
			if c.Typed == name || c.name() == name {
				return t.kindOf(c)
			}
		}
	}
	return ""
}

// IsWordForWord reports whether any edit to the named check counts as a finding. See Command.WordForWord.
func IsWordForWord(name string) bool {
	return slices.ContainsFunc(OfCheck(name).Commands, func(c Command) bool {
		return c.name() == name && c.WordForWord
	})
}

// Runners lists the tools of a language that give a result for each test, the likeliest first.
func Runners(language lang.Language) []*Tool {
	return Where(func(t *Tool) bool { return t.PerTest && t.Language == language })
}

// Managers lists the package managers of a language. If a project has the lock files of two, the
// earlier one counts.
func Managers(language lang.Language) []*Tool {
	return Where(func(t *Tool) bool { return t.Manager != nil && t.Language == language })
}

// RunsScripts reports whether the tool runs the scripts of package.json.
func (t *Tool) RunsScripts() bool { return t.Manager != nil && t.Manager.RunsScripts }

// Gather joins one list of every tool, such as its Manifests.
func Gather(field func(*Tool) []string) []string {
	var joined []string
	for _, t := range all {
		joined = append(joined, field(t)...)
	}
	return joined
}
