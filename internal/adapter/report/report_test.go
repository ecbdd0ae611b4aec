package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// brief writes each listed failure as "title|kind|first frame|first line of the message".
func brief(tests []result.Test) string {
	var lines []string
	for _, t := range tests {
		if t.Status.Red() && !t.Unlisted {
			at := result.Frame{File: t.File, Line: t.Line}
			if len(t.Problem.Frames) > 0 {
				at = t.Problem.Frames[0]
			}
			lines = append(lines, fmt.Sprintf("%s|%s|%s|%s", t.Name(), t.Problem.Kind, at, text.FirstLine(t.Problem.Message)))
		}
	}
	return strings.Join(lines, "\n")
}

func playwrightWith(status, results string) string {
	return `{"config":{"rootDir":"/r"},"suites":[{"file":"a.spec.ts","suites":[{"title":"","specs":[{"title":"é","line":3,"tests":[` +
		`{"status":"` + status + `","results":[` + results + `]}]}]}]}]}` + "\n"
}

func samples() []struct{ name, report, counts, want string } {
	return []struct{ name, report, counts, want string }{
		{"error only", playwrightWith("unexpected", `{"status":"failed","error":{"message":"\u001b[31mTypeError: x"}}`),
			"{0 1 0 0}", "é|runtime-exception|/r/a.spec.ts:3|TypeError: x"},
		{"errors only", playwrightWith("flaky", `{"status":"timedOut","errors":[{"message":"Test timeout"},{"message":"b","location":{"file":"/r/b.ts","line":9}}]},{"status":"passed"}`),
			"{0 0 0 1}", "é|test-failure|/r/b.ts:9|Test timeout"},
		{"thrown value", playwrightWith("unexpected", `{"status":"failed","error":{"value":"42"}}`),
			"{0 1 0 0}", "é|runtime-exception|/r/a.spec.ts:3|thrown: 42"},
		{"unexpected pass", strings.Replace(playwrightWith("unexpected", `{"status":"passed"}`), `"status"`, `"expectedStatus":"failed","status"`, 1),
			"{0 1 0 0}", "é|test-failure|/r/a.spec.ts:3|Expected to fail, but passed. If the bug is fixed, remove the test.fail mark."},
		{"junit", `<?xml version="1.0" encoding="UTF-16"?>
<testsuites><testsuite name="s" failures="0"><testsuite>
<testcase classname="shop.CartTest" name="é"><error message="boom">java.lang.IllegalStateException: boom
	at shop.Cart$1.total(Cart.java:7)</error></testcase>
<testcase name="retried"><flakyFailure message="&#27;[31m1 != 2"/></testcase>
<testcase name="later"><skipped/></testcase><testcase name="fine"/>
</testsuite></testsuite></testsuites>
`, "{1 1 1 1}", "shop.CartTest › é|runtime-exception|shop/Cart.java:7|java.lang.IllegalStateException: boom\nretried|test-failure||1 != 2"},
		{"jest", `{"numFailedTestSuites":2,"numRuntimeErrorTestSuites":1,"testResults":[
{"name":"/r/a.test.js","status":"failed","assertionResults":[{"ancestorTitles":["s"],"title":"é","status":"failed","failureMessages":["Error: expect(a).toBe(b)\n    at f (C:\\r\\a.test.js:4:2)"]},{"title":"t","status":"todo"}]},
{"name":"/r/b.test.js","status":"failed","message":"  ● Test suite failed to run\n\n    Cannot find module './x'","assertionResults":[]}]}
`, "{0 1 1 0}", "s › é|test-failure|C:\\r\\a.test.js:4|Error: expect(a).toBe(b)\nTest suite failed to run|build-error|/r/b.test.js|Cannot find module './x'"},
		{"go, repeated", `{"Action":"run","Package":"p","Test":"Testé"}
{"Action":"pass","Package":"p","Test":"Testé"}
{"Action":"run","Package":"p","Test":"Testé"}
{"Action":"output","Package":"p","Test":"Testé","Output":"    a_test.go:5: no\n"}
{"Action":"fail","Package":"p","Test":"Testé"}
{"Action":"fail","Package":"p"}
{"Action":"output","Package":"q","Output":"no database\n"}
{"Action":"fail","Package":"q"}
`, "{1 1 0 0}", "Testé|flake-suspect|a_test.go:5|a_test.go:5: no\nq|test-failure||The package failed outside any test."},
		{"trx", `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="Shop.Cart.é" outcome="Failed"><Output><ErrorInfo><Message>Assert.Equal() Failure</Message>
<StackTrace>   at Shop.Cart.é() in C:\app\Cart.cs:line 9</StackTrace></ErrorInfo></Output></UnitTestResult>
<UnitTestResult testId="2" testName="Later" outcome="NotExecuted"/></Results>
<TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart" name="é"/></UnitTest></TestDefinitions></TestRun>
`, "{0 1 1 0}", `Shop.Cart › é|test-failure|C:\app\Cart.cs:9|Assert.Equal() Failure`},
		{"ctrf", `{"reportFormat":"CTRF","results":{"tool":{"name":"x"},"tests":[{"name":"é","status":"failed","message":"1 != 2","filePath":"a.js","line":4},
{"name":"fine","status":"passed"},{"name":"later","status":"pending"}]}}
`, "{1 1 1 0}", "é|test-failure|a.js:4|1 != 2"},
		{"tap", `TAP version 13
    not ok 1 - é \# 1
      ---
      message: too small
      at: {file: a.js, line: 4}
      ...
    ok 2 - later # SKIP no reason
not ok 1 - outer
not ok 2 - known # TODO
1..2
`, "{0 1 2 0}", "outer › é # 1|test-failure|a.js:4|too small"},
	}
}

func TestFormats(t *testing.T) {
	for _, c := range samples() {
		got, err := Read(strings.NewReader(c.report))
		if err != nil || fmt.Sprint(got.Counts()) != c.counts || brief(got.Tests) != c.want {
			t.Errorf("%s: %v, %v\ngot  %s\nwant %s", c.name, err, got.Counts(), brief(got.Tests), c.want)
		}
	}
}

func TestHowAFileWasSavedMakesNoDifference(t *testing.T) {
	wide := func(s string) string {
		out := "\xff\xfe"
		for _, unit := range utf16.Encode([]rune(s)) {
			out += string([]byte{byte(unit), byte(unit >> 8)})
		}
		return out
	}
	banner := "\n> app@1.0.0 test\n> run {this} <now>\n{\"level\":\"info\"}\n\n"
	for _, c := range samples() {
		want, _ := Read(strings.NewReader(c.report))
		crlf := strings.ReplaceAll(c.report, "\n", "\r\n")
		for how, variant := range map[string]string{
			"BOM": "\ufeff" + c.report, "CRLF": crlf, "UTF-16": wide(crlf), "banner": banner + c.report + "npm error code 1\n", "all": wide(banner + crlf),
		} {
			if got, err := Read(strings.NewReader(variant)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s: %v\n%s", c.name, how, err, brief(got.Tests))
			}
		}
	}
}

func TestACutOffReportIsRefused(t *testing.T) {
	for _, c := range samples() {
		for _, end := range []string{"", "\n"} {
			if _, err := Read(strings.NewReader(c.report[:len(c.report)-20] + end)); err == nil || !strings.Contains(err.Error(), "cut off") {
				t.Errorf("%s: got %v", c.name, err)
			}
		}
	}
}

func TestAForeignFileIsNamed(t *testing.T) {
	for in, want := range map[string]string{
		"\r\n": "empty", `{"name":"app"}`: "JSON of another kind", "<project/>": "XML of another kind", "PK\x03\x04": "zip", "hello": "plain text", `[{"a`: "cut off",
	} {
		if _, err := Read(strings.NewReader(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", in, err)
		}
	}
}

func recorded(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnErrorOutsideAnyTest(t *testing.T) {
	got, err := Read(bytes.NewReader(recorded(t, "playwright-import.json")))
	if want := "Playwright could not run|build-error|/repo/broken/import/missing.spec.ts:2|Error: Cannot find module './catalogue-data'"; brief(got.Tests) != want || err != nil {
		t.Errorf("got %s, %v", brief(got.Tests), err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range samples() {
		f.Add(c.report)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if report, err := Read(strings.NewReader(data)); err == nil {
			checkInvariants(t, report.Tests)
		}
	})
}

func checkInvariants(t *testing.T, tests []result.Test) {
	t.Helper()
	for _, test := range tests {
		if len(test.Title) == 0 || test.Status.Red() != (test.Problem != nil) {
			t.Errorf("every test needs a title, and every red one a problem: %+v", test)
		}
	}
}

func TestJUnitInALegacyEncoding(t *testing.T) {
	for label, name := range map[string]string{"ISO-8859-1": "\xa7", "windows-1252": "\xa7", "Shift_JIS": "\x81\x98", "GBK": "\xa1\xec"} {
		read, err := Read(strings.NewReader(`<?xml version="1.0" encoding="` + label + `"?><testsuite><testcase name="` + name + `"/></testsuite>`))
		if err != nil || len(read.Tests) != 1 || read.Tests[0].Name() != "§" {
			t.Errorf("%s: %+v, %v", label, read.Tests, err)
		}
	}
}
