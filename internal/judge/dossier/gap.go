package dossier

import (
	"fmt"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// OfGap writes the dossier of new code that the tests do not hold in place. source is the content of its file.
func OfGap(gap result.Finding, source string) string {
	var page strings.Builder
	page.WriteString("# A test is missing\n\nEvery test passes, but none would notice if this code were wrong.\n\n")
	page.WriteString(text.Fence("text", gap.Message))
	if code := linesAround(source, gap.Line); code != "" {
		fmt.Fprintf(&page, "\n## Code\n\n%s\n\n", text.Code(result.Frame{File: gap.File, Line: gap.Line}.String()))
		page.WriteString(text.Fence("text", code))
	}
	page.WriteString("\n## The missing test\n\n" + text.Fence("text", gap.Instead))
	page.WriteString("\nTake its expected values from the task, and not from what the code returns. " +
		"Leave the old tests as they are. If nothing needs this code, remove it instead.\n")
	return page.String()
}

// linesAround numbers the lines near one, and marks that one.
func linesAround(source string, line int) string {
	const above, below = 2, 10
	lines := strings.Split(strings.TrimRight(source, "\n"), "\n")
	if source == "" || line > len(lines) {
		return ""
	}
	var shown strings.Builder
	for number := max(1, line-above); number <= min(len(lines), line+below); number++ {
		mark := " "
		if number == line {
			mark = ">"
		}
		fmt.Fprintf(&shown, "%s %4d  %s\n", mark, number, text.Cut(text.Clean(lines[number-1]), 160))
	}
	return shown.String()
}
