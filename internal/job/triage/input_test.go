package triage

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/judge/triage"
)

const (
	sure   = `{"test_name":"a","root_cause":"r","suggested_fix":"f","confidence":"high","line":"7"}`
	unsure = `{"test_name":"b","root_cause":"r","suggested_fix":"f","confidence":" Low "}`
	both   = `{"failures":[` + sure + `,` + unsure + `]}`
)

func quoted(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func wrappings() map[string]string {
	fenced := quoted("Here it is:\n```json\n" + both + "\n```\nGood luck {")
	return map[string]string{
		"document":   both,
		"list":       "[" + sure + ",\n" + unsure + "]",
		"entries":    sure + "\r\n" + unsure + "\r\n",
		"documents":  `{"failures":[` + sure + "]}\n" + `{"failures":[` + unsure + "]}",
		"structured": `{"type":"result","result":"done","structured_output":` + both + `}`,
		"claude":     `{"type":"user","result":` + quoted(sure) + "}\n" + `{"type":"result","result":` + fenced + `}`,
		"codex":      `{"item":{"text":` + quoted(sure) + "}}\n" + `{"item":{"text":` + fenced + "}}\n" + `{"type":"turn.completed"}`,
		"gemini":     `{"response":` + fenced + `}`,
		"deltas":     `{"delta":true,"content":` + quoted(both[:30]) + "}\n" + `{"delta":true,"content":` + quoted(both[30:]) + "}",
		"opencode":   `{"part":{"text":` + fenced + `}}`,
		"copilot":    `{"type":"assistant.message","data":{"content":` + fenced + `}}`,
	}
}

func TestEveryWrappingGivesTheSameCount(t *testing.T) {
	for name, data := range wrappings() {
		in, err := Parse([]byte(data))
		if r := triage.Route(in.Diagnose()); err != nil || len(r.Failures) != 2 || r.NeedsHumanReview != 1 || r.Failures[0].Line != 7 {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"":                        "holds no list",
		`{"result":"I gave up."}`: "holds no list",
		both[:60]:                 "cut off",
		sure + "\n" + unsure[:20]: "cut off",
		`{"failures":[3]}`:        "entry 1",
		strings.Replace(both, "high", "certain", 1):       `"certain"`,
		strings.Replace(both, `"7"`, `"seven"`, 1):        "not a number",
		strings.Replace(both, `"root_cause":"r",`, "", 1): "no root_cause",
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, data := range wrappings() {
		f.Add(data)
	}
	f.Add(`{"annotations":[{"level":"error","file":"a,b","message":"x\n::y"}]}`)
	f.Add(`{"failures":[{"title":["a"],"file":"a.go","line":3}],"findings":[{"rule":"r"}],"notes":["n"]}`)
	f.Fuzz(func(t *testing.T, data string) {
		in, err := Parse([]byte(data))
		if err != nil {
			return
		}
		for _, item := range triage.Route(in.Diagnose()).Failures {
			if item.Route == "" {
				t.Errorf("no route for %+v", item)
			}
		}
		for _, a := range in.Annotate() {
			if line := a.GitHub(); strings.IndexAny(line, "\r\n") != len(line)-1 {
				t.Errorf("not one line: %q", line)
			}
		}
	})
}

func TestPathsAreMadeRelative(t *testing.T) {
	in := Input{Items: []triage.Item{{Opinion: triage.Opinion{Files: []string{"/repo/src/a.js:12"}}}}}
	if in.place("/repo"); in.Items[0].File != "src/a.js" || in.Items[0].Line != 12 {
		t.Errorf("got %+v", in.Items[0])
	}
}
