// Package dossier writes failures down: one Markdown page for each, and a short account of all.
// Everything it is given must already be masked.
package dossier

import (
	"fmt"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/cause"
)

// Byte budgets of a dossier's parts. They keep the usual dossier under 2 KB.
const (
	messageBudget = 1800
	outputBudget  = 600
	pageBudget    = 450
	// sizeForPage is the size up to which a dossier still has room for the page's outline.
	sizeForPage = 2400
)

// Case is a failure with its evidence.
type Case struct {
	result.Failure
	// PowerShell is true when Reproduce is written for that.
	PowerShell bool
	Excerpts   []Excerpt
	// Output is what the test printed, and Page an outline of the page when it failed.
	Output, Page string
	Evidence     *result.Trace
	// Log is the path of the run's full output.
	Log   string
	Notes []string
}

// Excerpt is a few lines of source around a place.
type Excerpt struct {
	At result.Frame
	// First is the number of the first of the Lines.
	First int
	Lines []string
}

// Render writes a case as Markdown. Text from a test or a page stays inside code spans and blocks.
func Render(c Case) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n", text.Prose(text.Cut(c.Name(), 300)))
	facts := []string{string(c.Kind)}
	if c.File != "" {
		facts[0] += " at " + text.Code(c.Where())
	}
	if c.Project != "" {
		facts = append(facts, "in "+text.Code(c.Project))
	}
	if c.Check != "" {
		facts = append(facts, "check "+text.Code(c.Check))
	}
	fmt.Fprintf(&b, "%s\n\n%s", strings.Join(facts, ", "), text.Fence("text", text.Clip(c.Message, messageBudget)))
	if c.Cause != "" {
		fmt.Fprintf(&b, "\nCause: %s, since %s. %s\n", c.Cause, text.Code(c.Failure.Evidence), cause.Remedy(c.Cause))
	}
	for _, excerpt := range c.Excerpts {
		fmt.Fprintf(&b, "\n%s\n%s", text.Code(excerpt.At.String()), text.Fence("", excerpt.String()))
	}
	if output := text.Dedent(c.Output); output != "" && !strings.Contains(c.Message, output) {
		fmt.Fprintf(&b, "\n## Output\n%s", text.Fence("text", text.Clip(output, outputBudget)))
	}
	if c.Evidence != nil {
		b.WriteString(renderTrace(*c.Evidence))
	}
	if c.Page != "" && b.Len() < sizeForPage {
		fmt.Fprintf(&b, "\n## Page\n%s", text.Fence("yaml", text.Clip(c.Page, pageBudget)))
	}
	if c.Reproduce != "" {
		fmt.Fprintf(&b, "\n## Reproduce\n%s", text.Fence(map[bool]string{true: "powershell", false: "sh"}[c.PowerShell], c.Reproduce))
	}
	b.WriteString("\n")
	for _, file := range [][2]string{{"Screenshot", c.Screenshot}, {"Trace", c.Trace}, {"Full log", c.Log}} {
		if file[1] != "" {
			fmt.Fprintf(&b, "- %s: %s\n", file[0], text.Code(file[1]))
		}
	}
	for _, note := range c.Notes {
		fmt.Fprintf(&b, "- %s\n", note)
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

func (e Excerpt) String() string {
	width := len(fmt.Sprint(e.First + len(e.Lines) - 1))
	var b strings.Builder
	for i, line := range e.Lines {
		marker := ' '
		if e.First+i == e.At.Line {
			marker = '>'
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("%c %*d | %s", marker, width, e.First+i, text.Cut(line, 160)), " ") + "\n")
	}
	return b.String()
}
