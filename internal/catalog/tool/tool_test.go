package tool

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/catalog/lang"
)

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		line, name, args string
		runsTests        bool
	}{
		{"py.test -q", "pytest", "-q", true},
		{"uv run --group dev python -m pytest -q", "pytest", "-q", true},
		{"python3.12 -W error -m coverage run -m pytest", "pytest", "", true},
		{"python -Wa src/manage.py test shop", "python manage.py test", "shop", true},
		{"./mvnw -q verify", "mvn", "-q verify", true},
		{"gradlew.bat :app:test", "gradle", ":app:test", true},
		{"timeout 5m npx ng test --watch=false", "ng test", "--watch=false", true},
		{"go -C api test ./...", "go test", "-C api ./...", true},
		{"go1.26 test", "go test", "", true},
		{"cargo +nightly t", "cargo test", "+nightly", true},
		{"cargo llvm-cov", "cargo llvm-cov", "", true},
		{"tsx --no-warnings --test a.ts", "node --test", "--no-warnings a.ts", true},
		{"node --experimental-vm-modules node_modules/jest/bin/jest.js --ci", "jest", "--ci", true},
		{"node -r node_modules/tsx/cjs.js node_modules/.bin/jest --ci", "jest", "--ci", true},
		{"bun test", "bun test", "", true},

		{"npm run test:unit", "", "", true},
		{"yarn playwright test", "", "", true},
		{"make -C api check", "", "", true},
		{"bundle exec rake", "", "", true},
		{"deno task test", "", "", true},
		{"./scripts/e2e.sh", "", "", true},

		{"ruff format .", "ruff format", ".", false},
		{"nyc check-coverage", "nyc check-coverage", "", false},
		{"pytest --version", "pytest", "--version", false},
		{"mvn compile", "mvn", "compile", false},
		{"gradle assemble -x test", "gradle", "assemble -x test", false},
		{"nofudge check", "nofudge", "check", false},
		{"python -m pip install pytest", "", "", false},
		{"python manage.py migrate", "", "", false},
		{"ng build", "", "", false},
		{"npm install jest", "", "", false},
		{"make -C test", "", "", false},
		{"command -v jest", "", "", false},
		{"npx", "", "", false},
		{"", "", "", false},
	} {
		got := Identify(strings.Fields(c.line))
		if got.Name != c.name || strings.Join(got.Args, " ") != c.args || got.RunsTests != c.runsTests {
			t.Errorf("%q: got the check %q with %q, and RunsTests is %v", c.line, got.Name, got.Args, got.RunsTests)
		}
	}
}

func TestEachToolIsFoundByItsNameAndItsCommands(t *testing.T) {
	for _, each := range All() {
		if Named(each.Name) != each {
			t.Errorf("two tools are named %q", each.Name)
		}
		for _, c := range each.Commands {
			got := Identify(strings.Fields(c.Typed))
			if got.Tool != each || got.Kind == "" || OfCheck(got.Name) != each {
				t.Errorf("%q is taken for a check of the kind %q by %q", c.Typed, got.Kind, got.Tool.Name)
			}
		}
		for _, line := range each.TestCommands() {
			if got := Identify(strings.Fields(line)); !got.RunsTests || got.ByName {
				t.Errorf("%q is not known to run tests", line)
			}
		}
	}
}

func TestLockFilesAreKnownToTheirLanguages(t *testing.T) {
	for _, manager := range Where(func(each *Tool) bool { return each.Manager != nil }) {
		for _, file := range manager.Manager.LockFiles {
			if !lang.IsLockFile(file) {
				t.Errorf("no language has %s, the lock file of %s", file, manager.Name)
			}
		}
	}
}

func TestPatternsCompile(t *testing.T) {
	signs, comments := AllSigns(), AllSuppressions()
	patterns := slices.Concat(
		signs.Detects, signs.Patches, signs.Overrides,
		comments.Wide, comments.Bare, comments.Narrow, comments.Restore, comments.Code,
		DeployCommands, Gather(func(each *Tool) []string { return each.DropsFailure }),
	)
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			t.Error(err)
		}
	}
}

func TestSettingsFormat(t *testing.T) {
	for file, want := range map[string]string{
		"web/.eslintrc.yml":  FormatYAML,
		".eslintrc":          FormatCode,
		".eslintignore":      FormatList,
		".rspec":             FormatFlags,
		"setup.cfg":          FormatINI,
		"pyproject.toml":     FormatTOML,
		"Shop/Shop.csproj":   FormatXML,
		"tsconfig.base.json": FormatCode,
		"Cargo.lock":         "",
		"vitest-helpers.ts":  "",
	} {
		if got := SettingsFormat(file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestAFlagMayMeanSomethingElseInOneTool(t *testing.T) {
	for _, c := range []struct {
		check, flag     string
		selects, valued bool
	}{
		{"pytest", "m", true, true},
		{"jest", "m", false, true},
		{"gradle", "x", true, true},
		{"pytest", "x", false, false},
		{"tsc", "project", false, true},
		{"playwright test", "project", true, true},
		{"npm run test", "testNamePattern", true, true},
	} {
		flags := FlagsOf(c.check)
		selects, valued := slices.Contains(flags.Selecting, c.flag), slices.Contains(flags.Valued, c.flag)
		if selects != c.selects || valued != c.valued {
			t.Errorf("%s -%s: selects is %v, and valued is %v", c.check, c.flag, selects, valued)
		}
	}
}

func FuzzIdentify(f *testing.F) {
	f.Add("sudo -u me python3 -W error -m pytest -k a")
	f.Add("node node_modules/.bin/jest")
	f.Add("gradle -x test :a:build")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		if Identify(words).Tool == nil {
			t.Error("the tool is nil")
		}
		if strings.Join(words, " ") != line {
			t.Errorf("the words were changed to %q", words)
		}
	})
}
