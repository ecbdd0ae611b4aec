package report

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	excerptTail  = 15
	excerptAlarm = 5
)

// excerpt picks the telling lines of a log: the first and last few that speak of an error, each
// with the line after it, and the end.
type excerpt struct {
	first, latest []numbered
	tail          [excerptTail]numbered
	count         int
	afterAlarm    bool
}

type numbered struct {
	n    int
	text string
}

func (e *excerpt) feed(line string) {
	if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "npm error ") && strings.Contains(line, "log of this run") {
		return
	}
	e.count++
	entry := numbered{e.count, line}
	e.tail[e.count%excerptTail] = entry
	alarm := Alarming(line)
	switch {
	case !alarm && !e.afterAlarm:
	case len(e.first) < 2*excerptAlarm:
		e.first = append(e.first, entry)
	case len(e.latest) < excerptAlarm:
		e.latest = append(e.latest, entry)
	default:
		copy(e.latest, e.latest[1:])
		e.latest[len(e.latest)-1] = entry
	}
	e.afterAlarm = alarm
}

// Alarming reports whether a line speaks of an error, and does not say that there was none.
func Alarming(line string) bool {
	lower := strings.ToLower(line[:min(len(line), 300)])
	has := func(word string) bool { return strings.Contains(lower, word) }
	if !slices.ContainsFunc([]string{"error", "fail", "fatal", "panic", "exception", "not found", "denied", "cannot ", "mismatch"}, has) {
		return strings.Contains(line, "✘") || strings.Contains(line, "✖") || strings.Contains(line, "✗")
	}
	start := strings.TrimSpace(line)
	passing := slices.ContainsFunc([]string{"ok ", "✓", "✔", "PASS", "--- PASS", "=== RUN", "# Subtest", "[INFO] "}, func(p string) bool { return strings.HasPrefix(start, p) })
	return !passing && !slices.ContainsFunc([]string{" 0 error", " 0 fail", "no error", "errors: 0", "failures: 0"}, has)
}

func (e *excerpt) String() string {
	lines := slices.Concat(e.first, e.latest, e.tail[:])
	slices.SortFunc(lines, func(a, b numbered) int { return a.n - b.n })
	var out []string
	previous := 0
	for _, line := range lines {
		if line.n == previous {
			continue
		}
		if line.n > previous+1 {
			out = append(out, "…")
		}
		out, previous = append(out, text.Clip(line.text, 720)), line.n
	}
	return strings.Join(out, "\n")
}
