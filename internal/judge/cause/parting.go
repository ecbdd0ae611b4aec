package cause

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Parting is the first place at which a failing run differs from a passing one.
type Parting struct {
	// Step is the test's step there, and Line its line.
	Step    string `json:"step"`
	Line    int    `json:"line"`
	Passing string `json:"passing"`
	Failing string `json:"failing"`
	// Cause is set when the difference itself shows one.
	Cause result.Cause `json:"cause,omitempty"`
}

// Part sets two traces of a test side by side. It returns nil if they show no difference.
func Part(failing, passing result.Trace) *Parting {
	for i, step := range failing.Actions[:min(len(failing.Actions), len(passing.Actions))] {
		twin := passing.Actions[i]
		p := &Parting{Step: text.Line(step.Title, 120), Line: step.At.Line}
		if step.At != twin.At {
			p.Passing, p.Failing = "goes on at line "+fmt.Sprint(twin.At.Line), "goes on at line "+fmt.Sprint(step.At.Line)
			return p
		}
		if p.readRequests(failing.Requests, passing.Requests, step, twin) {
			return p
		}
		if step.Resolved != twin.Resolved && step.Resolved != "" && twin.Resolved != "" && (isInput(step) && words(step.Resolved) != words(twin.Resolved) || step.Failed) {
			if p.Passing, p.Failing = "found "+text.Line(twin.Resolved, 140), "found "+text.Line(step.Resolved, 140); isInput(step) && !step.Failed {
				p.Cause = result.AmbiguousLocator
			}
			return p
		}
		if step.Failed && !twin.Failed {
			p.Passing, p.Failing = "passes", "fails, after the same steps and the same responses"
			return p
		}
	}
	return nil
}

func words(element string) string { return field(element, `>([^<>]*)</`) }

// readRequests compares the requests that had begun by the end of a step, and reports whether they differ.
func (p *Parting) readRequests(failing, passing []result.Request, step, twin result.Action) bool {
	passing = slices.Clone(passing)
	for _, r := range failing {
		i := slices.IndexFunc(passing, func(other result.Request) bool { return short(other) == short(r) })
		if i < 0 || r.Start > step.End || strings.HasSuffix(r.URL, "/favicon.ico") {
			continue
		}
		other := passing[i]
		passing = slices.Delete(passing, i, i+1)
		answered, late := r.Status > 0 && r.End <= step.End, r.Status <= 0 || r.End > step.End
		switch {
		case answered && other.Status > 0 && (r.Status != other.Status || pathOf(r.Redirect) != pathOf(other.Redirect) || listLength(r.Body) != listLength(other.Body)),
			answered && step.Failed && other.Status > 0 && r.Body != other.Body:
			p.Passing, p.Failing = outcome(other), outcome(r)
			return true
		// A response that is late matters once the test acts on the page, or reads it.
		case late && other.Status > 0 && other.End <= twin.End && !starts(step, "navigate", "goto", "wait") && (r.Data || strings.HasSuffix(pathOf(r.URL), "js")) && (r.Status <= 0 || r.End-r.Start > 2*(other.End-other.Start)):
			p.Passing, p.Failing, p.Cause = fmt.Sprintf("%s had been answered, in %.0f ms", short(other), other.End-other.Start), short(r)+" had not been answered", result.TimingRace
			return true
		}
	}
	return false
}

func outcome(r result.Request) string {
	return strings.TrimSpace(fmt.Sprintf("%s → %d %s%s", short(r), r.Status, pathOf(r.Redirect), text.Line(r.Body, 100)))
}

// listLength is the length of a JSON list, or of the one list in an object, or else 0.
func listLength(body string) int {
	var list []any
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(body), &list) != nil && json.Unmarshal([]byte(body), &object) == nil {
		for _, value := range object {
			var inner []any
			if json.Unmarshal(value, &inner) == nil && len(inner) > len(list) {
				list = inner
			}
		}
	}
	return len(list)
}
