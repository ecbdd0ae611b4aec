package dossier

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

func TestSteady(t *testing.T) {
	type messages struct{ first, second string }
	for _, pair := range []messages{
		{"FAIL at 2026-01-02T03:04:05.678Z (0.12s)", "FAIL at 2026-01-03T09:00:00.1Z (13s)"},
		{"took 1m2.5s in /tmp/TestA123/001/a.txt", "took 980ms in /tmp/TestA9/002/a.txt"},
		{"dial 127.0.0.1:43121: refused, pid 77", "dial 127.0.0.1:5000: refused, pid 1234"},
		{"a_test.go:12: <Cart at 0x7f3a> 19 × x", "a_test.go:15: <Cart at 0x11b0> 4 × x"},
		{"Time: 00:00:01.52", "Time: 00:00:07.1"},
		{"duration_ms 254.89", "duration_ms 31.2"},
	} {
		if a, b := MaskRunDetails(pair.first), MaskRunDetails(pair.second); a != b {
			t.Errorf("these should be alike:\n%s\n%s", a, b)
		}
	}
	for _, pair := range []messages{
		{"got 250, want 750", "got 500, want 750"},
		{"undefined: a", "undefined: b"},
		{"status 404", "status 500"},
	} {
		if MaskRunDetails(pair.first) == MaskRunDetails(pair.second) {
			t.Errorf("these should differ: %q", pair)
		}
	}
}

func TestGroups(t *testing.T) {
	failure := func(kind result.Kind, line int, message string) result.Failure {
		return result.Failure{Kind: kind, File: "a.js", Line: line, Message: message}
	}
	groups := Groups([]result.Failure{
		failure(result.RuntimeException, 1, "Error: connect ECONNREFUSED 127.0.0.1:5001"),
		failure(result.TestFailure, 2, "Expected: true\nReceived: false"),
		failure(result.RuntimeException, 3, "Error: connect ECONNREFUSED 127.0.0.1:5002"),
		failure(result.TestFailure, 4, "Expected: true\nReceived: false"),
		failure(result.TestFailure, 5, "a_test.go:5: unexpected error: requires at least 1 argument"),
		failure(result.TestFailure, 6, "a_test.go:6: unexpected error: requires at least 1 argument"),
	})
	if len(groups) != 4 || len(groups[0].Failures) != 2 || groups[1].Headline != "expected true, received false" {
		t.Errorf("got %+v", groups)
	}
}

func TestASummaryStaysShort(t *testing.T) {
	var failures []result.Failure
	for i := range 2000 {
		failures = append(failures, result.Failure{
			Title:   []string{"t"},
			Message: fmt.Sprint("wrong by ", i),
			Dossier: fmt.Sprintf("runs/check/%08x.md", i),
		})
	}
	summary := Summary(failures, Style{})
	if len(summary) > 4000 || !strings.HasPrefix(summary, "2000 dossiers in runs/check/\n") {
		t.Errorf("%d bytes:\n%s", len(summary), summary)
	}
}

func TestInheritedFailuresAreOnlyNamed(t *testing.T) {
	got := Summary([]result.Failure{
		{Title: []string{"mine"}, File: "a.js", Line: 2, Message: "2 is not 3", Dossier: "runs/1.md",
			Origin: result.New},
		{Title: []string{"old"}, File: "b.js", Line: 4, Message: "4 is not 5", Dossier: "runs/2.md",
			Origin: result.Inherited},
	}, Style{})
	const want = "Failing before this change too, with dossiers in runs/\n  2.md old\n\n" +
		"2 is not 3\n  a.js:2  mine (new)\n  runs/1.md\n\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTheMostRelevantRequestsAreShown(t *testing.T) {
	trace := result.Trace{Actions: []result.Action{
		{End: 10},
		{Start: 500, End: 900, Failed: true, At: result.Frame{Line: 7}},
	}}
	add := func(r result.Request) {
		r.Method, r.URL = "GET", "http://app"+r.URL
		trace.Requests = append(trace.Requests, r)
	}
	add(result.Request{
		URL: "/broken", Status: 500, End: 20, Sent: `{"id":1}`, Body: "no column",
		Credentials: []string{"cookie sid", "header Authorization"},
	})
	add(result.Request{URL: "/old", Status: 302, Redirect: "http://app/login"})
	add(result.Request{URL: "/hangs", Status: -1})
	add(result.Request{URL: "/late.js", Status: 200, Start: 10, End: 700})
	add(result.Request{URL: "/logo.png", Status: 200})
	for i := range 30 {
		add(result.Request{URL: fmt.Sprint("/api/", i), Status: 200, Data: true})
	}
	want := `0.00-0.02s GET /broken → 500 [cookie sid, header Authorization]
  no column
0.00-0.00s GET /old → 302 to /login [no cookie or credential]
0.00s GET /hangs → never answered
0.01-0.70s GET /late.js → 200, when the test had moved on to line 7 [no cookie or credential]
0.00-0.00s GET /api/28 → 200 [no cookie or credential]
0.00-0.00s GET /api/29 → 200 [no cookie or credential]
… and 28 more in the trace`
	if got := strings.Join(newTimeline(trace).requestLines(), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestThePartsOfATraceShareOneClock(t *testing.T) {
	thrown := result.ScriptPlace{URL: "http://app/cart.js", Line: 3, Column: 9, Code: "show(cart.items)"}
	got := renderTrace(result.Trace{
		Actions: []result.Action{
			{Title: "Click", Start: 9000, End: 9100},
			{Title: "Expect", Start: 9100, End: 11100, Failed: true},
		},
		Requests: []result.Request{{Method: "GET", URL: "http://app/cart", Status: 404, Start: 9050, End: 9400}},
		Console:  []result.ConsoleLine{{Level: "uncaught", Text: "TypeError", Time: 9410, Thrown: thrown}},
	})
	for _, want := range []string{
		"0.00-0.10s Click\n",
		"0.05-0.40s GET /cart → 404",
		"0.41s uncaught: TypeError\n  at /cart.js:3:9 | show(cart.items)\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

// caseFullOf returns a case that has a text in every field that a test or a page can fill.
func caseFullOf(s string) Case {
	return Case{
		Failure: result.Failure{Title: []string{s}, File: s, Project: s, Message: "m" + s, Reproduce: s},
		Output:  "o" + s + "o",
		Evidence: &result.Trace{
			Console:  []result.ConsoleLine{{Text: s, Thrown: result.ScriptPlace{URL: s, Code: s}}},
			Requests: []result.Request{{Status: 500, Sent: s, Body: s, URL: "/", Credentials: []string{s}}},
		},
	}
}

func linesOutsideCodeBlocks(markdown string) int {
	lines := 0
	openFence := 0 // This is the number of backticks that opened the current block.
	for line := range strings.Lines(markdown) {
		backticks := len(line) - len(strings.TrimLeft(line, "`"))
		switch {
		case openFence > 0 && backticks >= openFence:
			openFence = 0
		case openFence == 0 && backticks >= 3:
			openFence = backticks
		case openFence == 0:
			lines++
		}
	}
	return lines
}

// Outside its code blocks, a dossier must have the same lines whatever a test or a page says.
func FuzzTextStaysInItsBlock(f *testing.F) {
	f.Add("a\n```\n# heading\n````\n<b>")
	f.Fuzz(func(t *testing.T, s string) {
		got := linesOutsideCodeBlocks(Render(caseFullOf("x" + s)))
		want := linesOutsideCodeBlocks(Render(caseFullOf("x")))
		if got > want {
			t.Errorf("%q made %d lines of Markdown, want %d", s, got, want)
		}
	})
}
