package project

import (
	"regexp"
	"strings"

	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// manifestOf returns the first file here that marks a project of the named tool, or "".
func (f folder) manifestOf(name string) string { return f.first(tool.Named(name).Manifests...) }

// findFake finds a build script of FAKE, the build tool of F#.
func findFake(f folder) (command, file string, err error) {
	return "fake run build.fsx --target Verify", f.first("build.fsx"), nil
}

func findDotnet(f folder) (command, file string, err error) {
	solutions := f.glob("*.sln", "*.slnx")
	switch len(solutions) {
	case 0:
		return "", "", nil
	case 1:
		return "dotnet build && dotnet test", solutions[0], nil
	}
	// dotnet refuses to choose among several solutions.
	var steps []string
	for _, name := range solutions {
		steps = append(steps, shell.Join("dotnet", "build", name), shell.Join("dotnet", "test", name))
	}
	return strings.Join(steps, " && "), solutions[0], nil
}

func findMake(f folder) (command, file string, err error) {
	if name := f.makefileWith("test"); name != "" {
		return "make test", name, nil
	}
	return "", "", nil
}

// makefileWith returns the name of the folder's Makefile if that has a rule for a target, or else "".
func (f folder) makefileWith(target string) string {
	const other = `[^\s:=#]+`
	// This matches "test:" and "lint test: build", but not "test := 1".
	rule := `(?m)^(?:` + other + ` +)*` + regexp.QuoteMeta(target) + `(?: +` + other + `)* *::?(?:[^=:]|$)`
	name := f.first("GNUmakefile", "makefile", "Makefile") // the order in which make looks
	if name == "" || !regexp.MustCompile(rule).MatchString(f.readWithIncludes(name)) {
		return ""
	}
	return name
}

func isMakefile(name string) bool { return strings.HasSuffix(name, "akefile") }

// readWithIncludes returns the text of a Makefile, and then that of the files which it includes.
func (f folder) readWithIncludes(name string) string {
	const include, maxIncludes = `(?m)^-?include +([^$\s]+)`, 20
	content := f.read(name)
	for _, found := range regexp.MustCompile(include).FindAllStringSubmatch(content, maxIncludes) {
		for _, included := range f.glob(found[1]) {
			content += "\n" + f.read(included)
		}
	}
	return content
}

func findGo(f folder) (command, file string, err error) {
	if f.has(goModule) {
		return "go test ./...", goModule, nil
	}
	// At the root of a workspace ./... matches nothing, so the command names each module.
	const usedModule = `(?m)^(?:use +|\s*)(\./\S+)\s*(?://.*)?$` // "use ./api", or "./api" inside "use (...)"
	var packages []string
	for _, found := range regexp.MustCompile(usedModule).FindAllStringSubmatch(f.read(goWorkspace), -1) {
		packages = append(packages, strings.TrimSuffix(found[1], "/")+"/...")
	}
	if len(packages) == 0 {
		return "", "", nil
	}
	return "go test " + shell.Join(packages...), goWorkspace, nil
}

func findCargo(f folder) (command, file string, err error) {
	file = f.manifestOf(tool.Cargo)
	if file != "" && f.mentions("[workspace]", file) {
		return "cargo test --workspace", file, nil
	}
	return "cargo test", file, nil
}

func findMaven(f folder) (command, file string, err error) {
	return f.wrapperOr("mvnw", "mvn") + " test", f.manifestOf(tool.Maven), nil
}

// findGradle has the command clean first, or Gradle would call the tests up to date and run none.
func findGradle(f folder) (command, file string, err error) {
	file = f.manifestOf(tool.Gradle)
	if file == "" {
		file = f.first("settings.gradle", "settings.gradle.kts")
	}
	return f.wrapperOr("gradlew", "gradle") + " cleanTest test --no-build-cache", file, nil
}

// wrapperOr returns the path of a build tool's wrapper script, here or above, or else the tool's program.
func (f folder) wrapperOr(script, program string) string {
	for depth, above := range f.upwards() {
		if above.has(script) {
			return "./" + strings.Repeat("../", depth) + script
		}
	}
	return program
}

func findRuby(f folder) (command, file string, err error) {
	switch {
	case f.has(".rspec", "spec") || f.mentions("rspec", "Gemfile"):
		command = "bundle exec rspec"
	case f.has("bin/rails"):
		command = "bundle exec rails test"
	case f.has("test", "Rakefile"):
		command = "bundle exec rake test"
	}
	return command, f.gemfile(), nil
}

func (f folder) gemfile() string { return f.first("Gemfile", "gems.rb") }
