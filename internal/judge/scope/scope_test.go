package scope

import (
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/syntax"
)

func TestScopes(t *testing.T) {
	const header = "/**\n * @prerequisites\n * - The dashboard shows its sidebar\n *\n" +
		" * @feature-assertions\n * - Settings is in the profile dropdown\n */\n"
	for _, c := range []struct {
		message, code, thrownIn string
		kind                    result.Kind
		want                    string
	}{
		{message: "Error: listen EADDRINUSE: address already in use :::3000", want: "environment"},
		{message: "dial tcp 127.0.0.1:5432: connect: connection refused", want: "environment"},
		{message: "Received unexpected error: open /var/db: permission denied", want: "environment"},
		{message: "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:3000/", want: "environment"},
		{message: "Error: browserType.launch: Executable doesn't exist at /x", want: "environment"},
		{message: "Cannot find module 'express'", kind: result.BuildError, want: "environment"},
		{message: "Expected: \"connection refused\"\nReceived: \"ok\"", want: "feature"},
		{message: "Error: Rate limit exceeded", want: "feature"},
		{message: "fork/exec /tmp/TestRun1/run.sh: permission denied", want: "feature"},
		{
			message:  "Cannot find module 'express/lib/typo'",
			thrownIn: "src/cart.js",
			kind:     result.BuildError,
			want:     "prerequisite",
		},
		{
			message: "src/cart.js:2\n}}\n ^\nSyntaxError: Unexpected token '}'",
			kind:    result.BuildError,
			want:    "prerequisite",
		},
		{message: "unknown field Name in struct literal of type Cart", kind: result.BuildError, want: "feature"},
		{message: "got status 200, want status 429", want: "feature"},
		{message: "Error: permission denied for this role", want: "feature"},
		{message: "SyntaxError: Unexpected token '}'", kind: result.BuildError, want: "test-invalid"},
		{message: "Cannot find module './helpres'", kind: result.BuildError, want: "test-invalid"},
		{message: "ReferenceError: asert is not defined", want: "test-invalid"},
		{message: "undefined: strings", code: "strings.ToLower(a)", kind: result.BuildError, want: "test-invalid"},
		{message: "undefined: Total", code: "Total(a)", kind: result.BuildError, want: "feature"},
		{message: "ReferenceError: qty is not defined", thrownIn: "src/cart.js", want: "feature"},
		{message: "SyntaxError: Unexpected token < in JSON at position 0", want: "feature"},
		{
			message:  "SyntaxError: Unexpected token '}'",
			thrownIn: "src/cart.js",
			kind:     result.BuildError,
			want:     "prerequisite",
		},
		{
			message: "TimeoutError: locator.click: Timeout 500ms exceeded.\n" +
				"Call log:\n - waiting for getByTestId('login-submit')",
			want: "prerequisite login",
		},
		{message: "Error: no session", code: "await signIn(page);", want: "prerequisite login"},
		{message: "Expected: 'Sign in'\nReceived: 'Hello'", want: "feature"},
		{
			message: "Error: page.goto: Timeout 500ms exceeded.",
			code:    "await page.goto('/orders/7');",
			want:    "prerequisite orders",
		},
		{message: "Error: no seed", code: "beforeEach(() => {\n  seed();", want: "prerequisite"},
		{message: "Error: no seed", code: "beforeEach(() => {});\ntest('a', () => {\n  seed();", want: "feature"},
		{
			message: "expect(locator).toBeVisible() failed",
			code:    header + "await expect(page.getByTestId('sidebar')).toBeVisible();",
			want:    "prerequisite sidebar",
		},
		{
			message: "expect(locator).toBeVisible() failed",
			code:    header + "await expect(page.getByTestId('settings-option')).toBeVisible();",
			want:    "feature",
		},
	} {
		lines := strings.Split(c.code, "\n")
		failure := result.Failure{File: "test/cart.test.js", Line: len(lines), Message: c.message, Kind: c.kind}
		e := Evidence{
			Failure:       failure,
			Lines:         lines,
			Tree:          syntax.Parse(failure.File, []byte(c.code)),
			HasDependency: func(name string) bool { return name == "express" },
		}
		if c.thrownIn != "" {
			e.Frames = []result.Frame{{File: c.thrownIn, Line: 1}}
		}
		if scope, component := Of(e); strings.TrimSpace(string(scope)+" "+component) != c.want {
			t.Errorf("%s\ngot %s %s, want %s", c.message, scope, component, c.want)
		}
	}
}

func TestAPageThatIsNotServedIsAPrerequisite(t *testing.T) {
	for url, want := range map[string]result.Scope{
		"http://app/orders":      result.Prerequisite,
		"http://app/favicon.ico": result.Feature,
	} {
		trace := &result.Trace{
			Actions:  []result.Action{{Title: "Navigate to", End: 9}},
			Requests: []result.Request{{URL: url, Status: 404, Start: 1}},
		}
		if got, _ := Of(Evidence{Trace: trace}); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}

func TestOwnTest(t *testing.T) {
	files := []string{
		"src/auth.ts", "unit/login.test.ts",
		"e2e/author.spec.ts", "e2e/auth-admin-roles.spec.ts", "e2e/auth.spec.ts", "e2e/cart.spec.ts",
	}
	for component, want := range map[string]string{"login": "e2e/auth.spec.ts", "orders": "", "cart": "", "": ""} {
		failure := result.Failure{File: "e2e/cart.spec.ts", Component: component}
		if got := ComponentTestFile(failure, files); got != want {
			t.Errorf("%q: got %q", component, got)
		}
	}
}
