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

// A dossier shows at most this many of each part of a trace.
const (
	maxRequests     = 6
	maxConsoleLines = 4
	maxActions      = 5
)

// These times are in milliseconds.
const (
	// slowRequest is the time from which a request is worth showing for its slowness alone.
	slowRequest = 1000
	// noticeableTime is the time below which a request or an action counts as instant.
	noticeableTime = 100
)

// renderTrace puts the network and the console before the actions, since the slowest action is
// usually just the failing wait.
func renderTrace(trace result.Trace) string {
	t := newTimeline(trace)
	return listSection("Network", t.requestLines()) +
		listSection("Console", t.consoleLines()) +
		listSection("Last actions", t.actionLines())
}

// listSection writes a section of lines, or nothing if there are none.
func listSection(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return section(title, "text", strings.Join(lines, "\n"))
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

// A timeline writes the parts of a trace with their times, which count from the test's first action.
type timeline struct {
	result.Trace
	// start is the time of the first action.
	start float64
	// origin is that of the application, and is left out of addresses.
	origin string
}

func newTimeline(trace result.Trace) timeline {
	trace.Actions = untilFailure(trace.Actions)
	t := timeline{Trace: trace}
	if len(trace.Requests) > 0 {
		t.start = trace.Requests[0].Start
		t.origin = originOf(trace.Requests[0].URL)
	}
	if len(trace.Actions) > 0 {
		t.start = trace.Actions[0].Start
	}
	return t
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

func (t timeline) shorten(address string) string {
	if rest, ok := strings.CutPrefix(address, t.origin+"/"); ok {
		address = "/" + rest
	}
	return text.Line(address, 120)
}

// at writes a time in seconds.
func (t timeline) at(time float64) string { return fmt.Sprintf("%.2f", (time-t.start)/1000) }

// during writes when something began and ended, as in "0.35-1.80s".
func (t timeline) during(start, end float64) string { return t.at(start) + "-" + t.at(end) + "s" }

// consoleLines shows each distinct line once, the most severe first.
func (t timeline) consoleLines() []string {
	var distinct []result.ConsoleLine
	times := map[string]int{}
	for _, line := range t.Console {
		if times[line.Level+line.Text] == 0 {
			distinct = append(distinct, line)
		}
		times[line.Level+line.Text]++
	}
	levels := []string{"uncaught", "error", "warning"}
	slices.SortStableFunc(distinct, func(a, b result.ConsoleLine) int {
		return slices.Index(levels, a.Level) - slices.Index(levels, b.Level)
	})
	var lines []string
	for _, line := range distinct[:min(len(distinct), maxConsoleLines)] {
		said := withRepeats(line.Level+": "+text.Line(line.Text, 200), times[line.Level+line.Text])
		lines = append(lines, t.at(line.Time)+"s "+said+t.describeThrow(line.Thrown))
	}
	return withOmitted(lines, len(distinct)-len(lines))
}

// describeThrow writes a further line with the place of an exception and the code there, or nothing.
func (t timeline) describeThrow(place result.ScriptPlace) string {
	if place.URL == "" {
		return ""
	}
	line := fmt.Sprintf("\n  at %s:%d:%d", cmp.Or(place.File, t.shorten(place.URL)), place.Line, place.Column)
	if place.Code != "" {
		line += " | " + place.Code
	}
	return line
}

// actionLines shows the last actions, and the slowest wherever it was.
func (t timeline) actionLines() []string {
	actions := t.Actions
	// A test without a browser has only an assertion, which says nothing that the message does not.
	if len(actions) == 1 && durationOf(actions[0]) < noticeableTime {
		return nil
	}
	slowest := 0
	for i, action := range actions {
		if durationOf(action) > durationOf(actions[slowest]) {
			slowest = i
		}
	}
	var lines []string
	firstShown := len(actions) - maxActions
	for i, action := range actions {
		if i >= firstShown || i == slowest {
			lines = append(lines, t.describeAction(action, i == slowest))
		} else if len(lines) == 0 || lines[len(lines)-1] != "…" {
			lines = append(lines, "…")
		}
	}
	return lines
}

func durationOf(action result.Action) float64 { return action.End - action.Start }

func (t timeline) describeAction(action result.Action, isSlowest bool) string {
	line := t.during(action.Start, action.End) + " " + text.Line(action.Title, 110)
	var remarks []string
	if action.Failed {
		remarks = append(remarks, "failed")
	}
	if isSlowest {
		remarks = append(remarks, "slowest")
	}
	if len(remarks) > 0 {
		line += "  [" + strings.Join(remarks, ", ") + "]"
	}
	if action.Resolved != "" && !strings.HasPrefix(action.Resolved, "<html") {
		line += "\n  found " + text.Clip(text.Line(action.Resolved, 1000), 360)
	}
	return line
}

func withRepeats(line string, times int) string {
	if times == 1 {
		return line
	}
	return fmt.Sprintf("%d × %s", times, line)
}

func withOmitted(lines []string, omitted int) []string {
	if omitted > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more in the trace", omitted))
	}
	return lines
}
