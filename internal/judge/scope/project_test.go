package scope

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

// fakeProject is a project in memory. Its only variable with a value is LOCAL_KEY.
type fakeProject map[string]string

func (p fakeProject) Lines(file string) []string      { return strings.Split(p[file], "\n") }
func (p fakeProject) NeedsVariables(file string) bool { return NeedsVariables(p.Outline(file)) }

func (p fakeProject) Outline(file string) *outline.File { return outline.Parse(file, []byte(p[file])) }
func (p fakeProject) HasVariable(name string) bool      { return name == "LOCAL_KEY" }
func (p fakeProject) CIFiles() []string                 { return []string{"ci.yml", "deploy.yml"} }

func (p fakeProject) FilesContaining(text string) []string {
	all := slices.Sorted(maps.Keys(p))
	return slices.DeleteFunc(all, func(file string) bool { return !strings.Contains(p[file], text) })
}

func TestOnlyWordsFromOutsideAreAnOutage(t *testing.T) {
	const own, outage = result.Feature, result.Environment
	const limited, refused = "Error: 429 Too Many Requests", "Error: connect ECONNREFUSED 127.0.0.1:5432"
	for _, c := range []struct {
		message, file, code string
		want                result.Scope
	}{
		{limited, "a.js", "throw new Error('429 Too Many Requests')", own},
		{limited, "a.js", "const TEXT = '429 Too Many Requests'", own},
		{limited, "a.js", "throw new HttpError(429, 'Too Many Requests')", own},
		{limited, "a.js", "res.statusCode = 429", own},
		{limited, "a.go", "func f() { w.WriteHeader(http.StatusTooManyRequests) }", own},
		{limited, "a.py", "abort(HTTPStatus.TOO_MANY_REQUESTS)", own},
		{limited, "a.js", "// 429 Too Many Requests", outage},
		{limited, "a.js", "const RETRY_STATUS = 429, statuses = [429, 503]", outage},
		{limited, "a.js", "if (res.status === 429) throw new Error('429 Too Many Requests')", outage},
		{limited, "a.js", "switch (res.status) { case 429: throw new Error('429 Too Many Requests') }", outage},
		{limited, "a.py", "if reply.status_code == 429:\n  raise Busy('429 Too Many Requests')", outage},
		{limited, "a.js", "retry(message.includes('429 Too Many Requests'))", outage},
		{limited, "a.js", "log('got 429 Too Many Requests from the bank')", outage},
		{limited, "test/other.test.js", "mock(new Error('429 Too Many Requests'))", outage},
		{limited + " for https://api.example.com/v1", "a.js", "res.status(429)", outage},
		{limited + " for http://localhost:3000/v1", "a.js", "res.status(429)", own},
		{refused, "a.js", "throw new Error(`connect ECONNREFUSED ${address}`)", own},
		{refused, "a.js", "throw new Error('ECONNREFUSED')", outage},
		{refused, "a.js", "const retry = err.code === 'ECONNREFUSED'", outage},
		{refused, "test/a.test.js", "db.mockRejectedValue(new Error('connect ECONNREFUSED 127.0.0.1:5432'))", own},
		{refused, "test/a.test.js", "if (!up) throw new Error('connect ECONNREFUSED 127.0.0.1:5432')", outage},
		{"Error: connection refused", "a.js", "try { open() } catch { throw new Error('connection refused') }", outage},
		{"connection refused", "a.go", "if err != nil { return errors.New(`connection refused`) }", outage},
		{limited + "\ncause: " + refused, "a.js", "throw new Error('429 Too Many Requests')", outage},
	} {
		failure := result.Failure{File: "test/a.test.js", Message: c.message}
		if got, _ := Of(Evidence{Failure: failure, Project: fakeProject{c.file: c.code}}); got != c.want {
			t.Errorf("%s\n%s\ngot %s, want %s", c.message, c.code, got, c.want)
		}
	}
}

func TestAVariableThatOnlyCIHas(t *testing.T) {
	const ci = "name: Run API tests\nenv:\n  PAY_KEY: ${{ secrets.PAY }}\n  LOCAL_KEY: x\n" +
		"  REGION: eu\n# OLD_KEY: x\nrun: npm test"
	const empty = "TypeError: Cannot read properties of undefined (reading 'trim')"
	for _, c := range []struct{ message, code, want string }{
		{"Error: PAY_KEY is not set", "pay()", "PAY_KEY"},
		{"KeyError: 'REGION'", "pay()", "REGION"},
		{"run.sh: REGION: unbound variable", "", "REGION"},
		{"Error: missing GITHUB_TOKEN", "pay()", "GITHUB_TOKEN"},
		{"Error: BANK_TOKEN is required", "need(process.env.BANK_TOKEN)\npay()", "BANK_TOKEN"},
		{empty, "process.env.PAY_KEY.trim()", "PAY_KEY"},
		{empty, "const { PAY_KEY } = process.env;\nPAY_KEY.trim()", "PAY_KEY"},
		{"Error: cannot sign", "const key = process.env['PAY_KEY']\nif (!key) throw new Error(why)", "PAY_KEY"},
		{"Error: REGION is not set", "test('other', () => { process.env.REGION = 'us' })\npay()", "REGION"},
		{"TypeError: Invalid URL", "new URL('/pay', process.env.PAY_KEY)", "PAY_KEY"},
		{`SyntaxError: "undefined" is not valid JSON`, "JSON.parse(process.env.PAY_KEY)", "PAY_KEY"},
		{empty, "const cfg = {\n a: 1,\n key: process.env.PAY_KEY,\n};\ncfg.key.trim()", "PAY_KEY"},
		{"The expression evaluated to a falsy value", "assert.ok(process.env.PAY_KEY)", "PAY_KEY"},
		{"Error: 401 Unauthorized", "await signIn(process.env.PAY_KEY)", "PAY_KEY"},
		{"cannot sign", "if key := os.Getenv(\"PAY_KEY\"); key == \"\" {\nt.Fatal(why)", "PAY_KEY"},
		{empty, "o.trim() + (process.env.PAY_KEY ? 'live' : 'test')", ""},
		{empty, "o.trim() + process.env.PAY_KEY.trim()", ""},
		{empty, "pay(process.env.PAY_KEY)", ""},
		{empty, "const cfg = { key: process.env.PAY_KEY };\norder.key.trim()", ""},
		{empty, "const cfg = { key: process.env.PAY_KEY };\nconst f = (cfg) => cfg.key.trim()", ""},
		{empty, "const key = process.env.PAY_KEY;\nfunction f(key) { key.trim() }", ""},
		{"TypeError: Invalid URL", "new URL(process.env.PAY_KEY ? live : test)", ""},
		{"Error: amount is required", "pay(process.env.PAY_KEY)", ""},
		{"Error: no order", "if (!order) throw new Error(why, process.env.PAY_KEY)", ""},
		{"Expected: 3\nReceived: undefined", "expect(total(process.env.REGION)).toBe(3)", ""},
		{"Error: LOCAL_KEY is not set", "pay()", ""},
		{"Error: OLD_KEY is not set", "pay()", ""},
		{"Error: DEPLOY_KEY is not set", "pay()", ""},
		{"Error: no API answered", "pay()", ""},
		{"ReferenceError: PAY_KEY is not defined", "pay(PAY_KEY)", ""},
		{`Expected substring: "PAY_KEY is required"`, "expect(pay).toThrow('PAY_KEY is required')", ""},
		{"Error: REGION is not set", "delete process.env.REGION\npay()", ""},
		{"Error: REGION is not set", "process.env.REGION = 'us'\npay()", ""},
		{"KeyError: 'REGION'", "monkeypatch.delenv('REGION')\npay()", ""},
		{empty, "find(process.env.REGION ?? 'eu').trim()", ""},
		{empty, "const client = new Client(process.env.PAY_KEY)\nclient.name.trim()", ""},
		{"Expected: 3\nReceived: 4", "expect(total(process.env.REGION)).toBe(3)", ""},
	} {
		file, code := "a.test.js", c.code
		if strings.Contains(code, "os.Getenv") { // Go is parsed as Go, so it needs a whole file.
			file, code = "a_test.go", "package a; func TestA(t *testing.T) { "+code+" }}"
		}
		project := fakeProject{file: code, "ci.yml": ci, "deploy.yml": "env: { DEPLOY_KEY: x }\nrun: ./deploy"}
		failure := result.Failure{File: file, Line: 1 + strings.Count(code, "\n"), Message: c.message}
		e := Evidence{Failure: failure, Project: project}
		got, _ := MissingVariable(e)
		if scope, _ := Of(e); got.Name != c.want || (scope == result.Environment) != (c.want != "") {
			t.Errorf("%s\n%s\ngot %q and %s, want %q", c.message, c.code, got.Name, scope, c.want)
		}
	}
}

func TestAStatusFromCodeWithoutANetworkIsItsOwn(t *testing.T) {
	const own, outage = result.Feature, result.Environment
	const passesOn = "if (!r.ok) throw new Error('429 Too Many Requests')"
	const raises = "if r.status == 429:\n  raise Busy('429 Too Many Requests')"
	for _, c := range []struct {
		file, code string
		want       result.Scope
	}{
		{"a.js", passesOn, own},
		{"a.js", "throw new Error(LIMITED + ' Too Many Requests')", own},
		{"a.js", "throw new Error(require('./texts.json').limit)", own},
		{"a.js", "const r = require('./bucket').take();" + passesOn, own},
		{"a.js", "fetch(url); issue('429 Too Many Requests')", own},
		{"a.js", "const r = await fetch(url);" + passesOn, outage},
		{"a.js", "import r from './client.js';" + passesOn, outage},
		{"a.js", "import r from 'some-sdk';" + passesOn, outage},
		{"a.js", "import r from './generated';" + passesOn, outage},
		{"a.py", "import time, json\nfrom bucket import r\n" + raises, own},
		{"a.js", "// This does no fetch.\nBuffer.from('abc');" + passesOn, own},
		{"a.py", "from bucket import (\n  r,  # the reply\n)\n" + raises, own},
		{"a.py", "import time; import requests\n" + raises, outage},
		{"a.py", "try: import requests\nexcept ImportError: pass\n" + raises, outage},
		{"a.py", "import time, \\\n  requests\n" + raises, outage},
		{"a.py", "from client import r\n" + raises, outage},
	} {
		project := fakeProject{
			c.file: c.code, "a.test.js": "const { test } = require('node:test')",
			"bucket.js": "exports.take = () => ({})", "client.js": "import https from 'node:https'",
			"bucket.py": "r = None", "client.py": "import time, requests",
		}
		failure := result.Failure{
			File: "a.test.js", Message: "Error: 429 Too Many Requests", Frames: []result.Frame{{File: c.file, Line: 1}},
		}
		if got, _ := Of(Evidence{Failure: failure, Project: project}); got != c.want {
			t.Errorf("%s\ngot %s, want %s", c.code, got, c.want)
		}
	}
}

func TestATestThatGivesUpIsKnownInAnyLayout(t *testing.T) {
	const own, outage = result.Feature, result.Environment
	for _, c := range []struct {
		file, code string
		want       result.Scope
	}{
		{file: "a.test.js", code: "throw new Error(\n  'connection refused',\n)", want: outage},
		{file: "test_a.py", code: "def test_a():\n  pytest.fail(\n    'connection refused'\n  )", want: outage},
		{file: "a_test.go", code: "package a\nfunc f() {\nt.Fatalf(\n\t\t`connection refused`,\n\t)\n}", want: outage},
		{file: "a.test.js", code: "db.mockRejectedValue('connection refused'); if (!db) throw missing", want: own},
	} {
		failure := result.Failure{File: c.file, Message: "Error: connection refused"}
		if got, _ := Of(Evidence{Failure: failure, Project: fakeProject{c.file: c.code}}); got != c.want {
			t.Errorf("%s\ngot %s, want %s", c.code, got, c.want)
		}
	}
}
