package dossier

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	shownRequests = 6
	shownConsole  = 4
	shownActions  = 5
	// slowRequest is the time in milliseconds from which a request is worth showing for that alone.
	slowRequest = 1000
)

// renderTrace puts the network and the console before the actions, since the slowest action is
// usually just the failing wait.
func renderTrace(t result.Trace) string {
	var b strings.Builder
	sections := []struct {
		title string
		lines []string
	}{{"Network", requestLines(t)}, {"Console", consoleLines(t.Console)}, {"Last actions", actionLines(t.Actions)}}
	for _, section := range sections {
		if len(section.lines) > 0 {
			fmt.Fprintf(&b, "\n## %s\n%s", section.title, text.Fence("text", strings.Join(section.lines, "\n")))
		}
	}
	return b.String()
}

// untilFailure drops the actions after the last one that failed, such as those of a teardown.
func untilFailure(actions []result.Action) []result.Action {
	for i, action := range slices.Backward(actions) {
		if action.Failed {
			return actions[:i+1]
		}
	}
	return actions
}

type shownRequest struct {
	order, weight, times int
	line                 string
}

// requestLines shows the requests that tell most, in the order they started.
func requestLines(t result.Trace) []string {
	origin := ""
	var shown []*shownRequest
	byGist := map[string]*shownRequest{}
	for i, r := range t.Requests {
		if u, err := url.Parse(r.URL); err == nil && origin == "" {
			origin = u.Scheme + "://" + u.Host
		}
		local := func(address string) string {
			if rest, ok := strings.CutPrefix(address, origin+"/"); ok {
				address = "/" + rest
			}
			return text.Line(address, 120)
		}
		weight, outcome := weigh(r, untilFailure(t.Actions))
		if weight == 0 {
			continue
		}
		gist := fmt.Sprint(r.Method, r.URL, r.Status, r.Body)
		if same := byGist[gist]; same != nil {
			same.times++
			continue
		}
		line := r.Method + " " + local(r.URL) + " → " + outcome
		if r.Redirect != "" {
			line += " to " + local(r.Redirect)
		}
		if r.Body != "" {
			line += "\n  " + text.Cut(r.Body, map[bool]int{true: 240, false: 140}[r.Status >= 400])
		}
		byGist[gist] = &shownRequest{i, weight, 1, line}
		shown = append(shown, byGist[gist])
	}
	slices.SortFunc(shown, func(a, b *shownRequest) int { return cmp.Or(b.weight-a.weight, b.order-a.order) })
	more := max(0, len(shown)-shownRequests)
	shown = shown[:len(shown)-more]
	slices.SortFunc(shown, func(a, b *shownRequest) int { return a.order - b.order })
	var lines []string
	for _, r := range shown {
		lines = append(lines, repeated(r.line, r.times))
	}
	return withRest(lines, more)
}

// weigh says how telling a request is, from 0 for not at all, and how it ended.
func weigh(r result.Request, actions []result.Action) (weight int, outcome string) {
	outcome = fmt.Sprint(r.Status)
	took := r.End - r.Start
	switch {
	case strings.HasSuffix(r.URL, "/favicon.ico"):
		return 0, ""
	case r.Status >= 400 && r.Data:
		return 7, outcome
	case r.Status >= 400:
		return 6, outcome
	case r.Aborted != "" && (strings.Contains(r.Aborted, "ABORTED") || strings.Contains(r.Aborted, "cancel")):
		return 2, "cancelled: " + text.Line(r.Aborted, 60)
	case r.Aborted != "":
		return 6, "failed: " + text.Line(r.Aborted, 60)
	case r.Status <= 0:
		return 5, "unfinished when the test ended"
	case r.Redirect != "":
		return 4, outcome
	}
	// The test went on to its last action while this was still on its way.
	if n := len(actions); n > 1 && took > 100 && r.Start < actions[n-1].Start && r.End > actions[n-1].Start {
		return 3, fmt.Sprintf("%s after %.0f ms, when the test had moved on to line %d", outcome, took, actions[n-1].At.Line)
	}
	switch {
	case took >= slowRequest:
		return 3, fmt.Sprintf("%s after %.0f ms", outcome, took)
	case r.Data:
		return 2, outcome
	}
	return 0, ""
}

func consoleLines(console []result.ConsoleLine) []string {
	var distinct []result.ConsoleLine
	times := map[result.ConsoleLine]int{}
	for _, line := range console {
		if times[line]++; times[line] == 1 {
			distinct = append(distinct, line)
		}
	}
	rank := func(line result.ConsoleLine) int {
		return slices.Index([]string{"uncaught", "error", "warning"}, line.Level)
	}
	slices.SortStableFunc(distinct, func(a, b result.ConsoleLine) int { return rank(a) - rank(b) })
	var lines []string
	for _, line := range distinct[:min(len(distinct), shownConsole)] {
		lines = append(lines, repeated(line.Level+": "+text.Line(line.Text, 200), times[line]))
	}
	return withRest(lines, len(distinct)-len(lines))
}

// actionLines shows the last actions, and the slowest wherever it was. A test without a browser
// has only assertions, which say nothing that the message does not.
func actionLines(actions []result.Action) []string {
	actions = untilFailure(actions)
	slowest := 0
	for i, action := range actions {
		if action.End-action.Start > actions[slowest].End-actions[slowest].Start {
			slowest = i
		}
	}
	if len(actions) == 0 || len(actions) == 1 && actions[0].End-actions[0].Start < 100 {
		return nil
	}
	var lines []string
	first := max(0, len(actions)-shownActions)
	for i, action := range actions {
		if i < first && i != slowest {
			if len(lines) == 0 || lines[len(lines)-1] != "…" {
				lines = append(lines, "…")
			}
			continue
		}
		line := fmt.Sprintf("%5.0f ms  %s", action.End-action.Start, text.Line(action.Title, 110))
		var marks []string
		if action.Failed {
			marks = append(marks, "failed")
		}
		if i == slowest {
			marks = append(marks, "slowest")
		}
		if len(marks) > 0 {
			line += "  [" + strings.Join(marks, ", ") + "]"
		}
		if action.Resolved != "" && !strings.HasPrefix(action.Resolved, "<html") {
			line += "\n          found " + text.Clip(text.Line(action.Resolved, 1000), 360)
		}
		lines = append(lines, line)
	}
	return lines
}

func repeated(line string, times int) string {
	if times == 1 {
		return line
	}
	return fmt.Sprintf("%d × %s", times, line)
}

func withRest(lines []string, more int) []string {
	if more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more in the trace", more))
	}
	return lines
}
