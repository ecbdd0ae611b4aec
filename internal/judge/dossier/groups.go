package dossier

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Group is a set of failures that share a cause.
type Group struct {
	Headline string
	Failures []result.Failure
}

// Groups gathers the failures that have the same headline. If unrelated assertions often have that
// headline too, the failures must also be at the same place.
func Groups(failures []result.Failure) []Group {
	var groups []Group
	indexByKey := map[string]int{}
	for _, failure := range failures {
		headline := text.Cut(shownHeadline(failure), 400)
		key := groupKey(failure, headline)
		i, exists := indexByKey[key]
		if !exists {
			i = len(groups)
			indexByKey[key] = i
			groups = append(groups, Group{Headline: headline})
		}
		groups[i].Failures = append(groups[i].Failures, failure)
	}
	return groups
}

func groupKey(f result.Failure, headline string) string {
	key := MaskRunDetails(headline)
	isAssertion := f.Kind == result.TestFailure || f.Kind == result.FlakeSuspect
	if !isAssertion || !isCommonplace(headline) {
		return key
	}
	place := f.Where()
	if len(f.Frames) > 0 {
		place = f.Frames[0].String()
	}
	return key + "\x00" + place
}

// isCommonplace reports whether a headline is too short or too usual to show a shared cause.
func isCommonplace(headline string) bool {
	// "imeout" matches both "Timeout" and "timeout".
	usual := []string{"expect(", "imeout", "Expected values to be", "to deeply equal", "no message"}
	return len(headline) < 40 ||
		slices.ContainsFunc(usual, func(words string) bool { return strings.Contains(headline, words) })
}

// shownHeadline is Headline, in plainer words for two of Node's assertions.
func shownHeadline(f result.Failure) string {
	lines := linesOf(f.Message)
	headline := Headline(f)
	if headline == "expected undefined, received undefined" { // An error was to be thrown, and was not.
		return lines.firstLineOf(f)
	}
	if legend := lines.indexOf("+ actual - expected"); legend >= 0 && len(lines) > legend+2 {
		received, isReceived := strings.CutPrefix(lines[legend+1], "+ ")
		expected, isExpected := strings.CutPrefix(lines[legend+2], "- ")
		isWhole := len(lines) == legend+3 || lines[legend+3] == "^"
		if isReceived && isExpected && isWhole {
			return "expected " + expected + ", received " + received
		}
	}
	return headline
}

// Headline is the gist of a failure's message on one line.
//
// Its words must not change. When the base's version of a test fails against the new source, the finding
// quotes the headline. The first release hashed that into the finding's id, and users' waivers hold such ids.
func Headline(f result.Failure) string {
	lines := linesOf(f.Message)
	if len(lines) == 0 {
		return ""
	}
	if expected, received := lines.after("Expected: "), lines.after("Received: "); expected != "" && received != "" {
		return "expected " + expected + ", received " + received
	}
	if expected, got := lines.after("expected: "), lines.after("got: "); expected != "" && got != "" { // RSpec
		return "expected " + expected + ", got " + got
	}
	first := lines.firstLineOf(f)
	if locator := lines.after("Locator: "); locator != "" && strings.HasPrefix(first, "expect(") {
		// Playwright's line reads "expect(locator).toBeVisible() failed".
		matcher := first[strings.Index(first, ").")+len(")."):]
		return locator + ": " + strings.TrimSuffix(matcher, " failed") + " failed"
	}
	if summary := lines.after("Error: "); summary != "" && lines.after("Error Trace: ") != "" { // testify
		expected := lines.after("expected: ")
		actual := strings.Replace(lines.after("actual "), ":", "≠", 1)
		return strings.TrimSpace(summary + " " + expected + " " + actual)
	}
	if strings.HasSuffix(first, ":") { // The point is in the next few lines.
		return strings.Join(append([]string{first}, lines[1:min(len(lines), 4)]...), " ")
	}
	return first
}

// messageLines are the lines of a message that say something, with single spaces between their words.
type messageLines []string

func linesOf(message string) messageLines {
	var lines messageLines
	for line := range strings.Lines(message) {
		line = collapseSpaces(line)
		if line != "" && line != "…" {
			lines = append(lines, line)
		}
	}
	return lines
}

// indexOf returns the index of the first line that starts with a prefix, or -1.
func (m messageLines) indexOf(prefix string) int {
	return slices.IndexFunc(m, func(line string) bool { return strings.HasPrefix(line, prefix) })
}

// after returns the rest of the first line that starts with a prefix, or "".
func (m messageLines) after(prefix string) string {
	if i := m.indexOf(prefix); i >= 0 {
		return strings.TrimPrefix(m[i], prefix)
	}
	return ""
}

// firstLineOf returns the line at which a failure's own text starts, without a lead such as "Error: ".
func (m messageLines) firstLineOf(f result.Failure) string {
	// go test prints what a test logged just like its failure, so the line with the failure's place is preferred.
	place := fmt.Sprintf("%s:%d: ", path.Base(f.File), f.Line)
	line := m[max(0, m.indexOf(place))]
	lead, rest, hasLead := strings.Cut(line, ": ")
	if hasLead && (lead == "Error" || lead == "AssertionError" || strings.Contains(lead, ".go:")) {
		return rest
	}
	return line
}
