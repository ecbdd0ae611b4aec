package scope

import (
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/syntax"
)

// failureAtMark makes the evidence of a failure on the line that has "HERE" in a comment.
func failureAtMark(file, code, message string) Evidence {
	before, _, _ := strings.Cut(code, "HERE")
	project := fakeProject{file: code, "ci.yml": "env: { PAY_KEY: x }\nrun: npm test"}
	failure := result.Failure{File: file, Line: 1 + strings.Count(before, "\n"), Message: message}
	tree := syntax.Parse(file, []byte(code))
	return Evidence{Failure: failure, Lines: project.Lines(file), Tree: tree, Project: project}
}

func TestAMissingVariableInWrappedCode(t *testing.T) {
	const js, unset = "a.test.js", "Error: PAY_KEY is not set"
	const empty = "TypeError: Cannot read properties of undefined (reading 'trim')"
	for _, c := range []struct{ file, code, message, want string }{
		{js, "process.env.PAY_KEY\n  .trim() // HERE", empty, "PAY_KEY"},
		{js, "new URL( // HERE\n  process.env.PAY_KEY,\n)", "Invalid URL", "PAY_KEY"},
		{js, "if (\n  !process.env.PAY_KEY\n) {\n  throw new Error(why) // HERE\n}", "no", "PAY_KEY"},
		{js, "if (!process.env.PAY_KEY) warn()\nthrow new Error(why) // HERE", "no", ""},
		{js, "const key = process.env.PAY_KEY\n  ? a\n  : b\nkey.trim() // HERE", empty, ""},
		{js, "delete process.env\n  .PAY_KEY\npay() // HERE", unset, ""},
		{js, "// delete process.env.PAY_KEY\npay() // HERE", unset, "PAY_KEY"},
		{"test_a.py", "k = os.getenv(\n  'PAY_KEY',\n)\nif (\n  not k\n):\n  raise Stop() # HERE", "no", "PAY_KEY"},
		{
			"a_test.go",
			"package a\nfunc f() {\nif k := os.Getenv(\"PAY_KEY\"); k ==\n\"\" {\nt.Fatal(a) // HERE\n}\n}",
			"no", "PAY_KEY",
		},
	} {
		if got, _ := MissingVariable(failureAtMark(c.file, c.code, c.message)); got.Name != c.want {
			t.Errorf("%s\ngot %q, want %q", c.code, got.Name, c.want)
		}
	}
}

func TestAPrerequisiteInWrappedCode(t *testing.T) {
	for _, c := range []struct{ code, message, want string }{
		{"await page.goto( // HERE\n  '/orders/7',\n)", "page.goto: Timeout", "prerequisite orders"},
		{"await page\n  .getByTestId('login')\n  .click() // HERE", "Timeout", "prerequisite login"},
		{"beforeEach(\n  function () {\n    seed() // HERE\n  },\n)", "no seed", "prerequisite"},
		{"beforeEach(() => {})\nseed() // HERE", "no seed", "feature"},
	} {
		scope, component := Of(failureAtMark("a.test.js", c.code, c.message))
		if got := strings.TrimSpace(string(scope) + " " + component); got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.code, got, c.want)
		}
	}
}

func TestAPipelineIsReadInAnyLayout(t *testing.T) {
	for _, c := range []struct {
		content string
		want    bool
	}{
		{"pass: [REGION, PAY_KEY]\nrun: pytest", true},
		{"pass:\n  - 'PAY_KEY'\nrun: pytest", true},
		{"env: [{ name: PAY_KEY, value: a }]\nrun: pytest", true},
		{"run: |\n  export PAY_KEY=a\n  ./ci.sh", true},
		{"run: |\n  # PAY_KEY=a\n  pytest", false},
		{"environment: PAY_KEY\nrun: pytest", false},
		{"env: { PAY_KEY: a }\nruns-on: ubuntu-latest # no test", false},
	} {
		if got := pipelineWith(fakeProject{"ci.yml": c.content}, "PAY_KEY") != ""; got != c.want {
			t.Errorf("%s\ngot %v", c.content, got)
		}
	}
}

func TestAJenkinsfileIsReadWithoutItsComments(t *testing.T) {
	const content = "environment { PAY_KEY = credentials('pay') }\n// OLD_KEY = 'a'\nsteps { sh 'npm test' }"
	var texts []string
	for _, scalar := range scalarsOfPipeline("Jenkinsfile", content) {
		texts = append(texts, scalar.Text)
	}
	if got := strings.Join(texts, ","); got != "PAY_KEY,pay,npm test" {
		t.Errorf("got %q", got)
	}
}

func TestAMissingImportIsToldFromAMissingFunction(t *testing.T) {
	for _, c := range []struct {
		code, name string
		want       result.Scope
	}{
		{`strings.ToUpper("a")`, "strings", result.TestInvalid},
		{`total("see total.go")`, "total", result.Feature},
		{`use(subtotal.Net, total)`, "total", result.Feature},
		{`cart.Default.Add(1)`, "cart.Default", result.Feature},
	} {
		e := failureAtMark("a_test.go", "package a\nfunc f() {\n"+c.code+" // HERE\n}", "undefined: "+c.name)
		e.Kind = result.BuildError
		if got, _ := Of(e); got != c.want {
			t.Errorf("%s\ngot %s, want %s", c.code, got, c.want)
		}
	}
}
