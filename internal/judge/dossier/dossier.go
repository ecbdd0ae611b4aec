// Package dossier describes failures. Everything that it is given must already have its secrets masked.
//
// Start at Render, which writes the dossier of one failure: a page of Markdown with its evidence.
// summary.go writes the short account of all failures, with the groups and headlines of groups.go.
// compare.go tells whether two runs failed in the same way.
package dossier

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/cause"
)

// These are the most bytes that each part of a dossier takes. They keep the usual dossier under 2 KB.
const (
	messageBudget = 1800
	outputBudget  = 600
	pageBudget    = 450
)

// sizeForPage is the size in bytes up to which a dossier still has room for the page's outline.
const sizeForPage = 2400

// Case is a failure with its evidence.
type Case struct {
	result.Failure
	// PowerShell is true when the Reproduce command is written for PowerShell.
	PowerShell bool
	Excerpts   []Excerpt
	// Output is what the test printed, and Page an outline of the web page when it failed.
	Output, Page string
	// Evidence is the content of the browser's trace, or nil. It hides Failure.Evidence, which is the
	// reason for the failure's Cause.
	Evidence *result.Trace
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
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n", text.Prose(text.Cut(c.Name(), 300)))
	fmt.Fprintf(&page, "%s\n\n", c.subtitle())
	page.WriteString(text.Fence("text", text.Clip(c.Message, messageBudget)))
	if c.Cause != "" {
		fmt.Fprintf(&page, "\nCause: %s, since %s. %s\n", c.Cause, text.Code(c.Failure.Evidence), cause.Remedy(c.Cause))
	}
	for _, excerpt := range c.Excerpts {
		fmt.Fprintf(&page, "\n%s\n%s", text.Code(excerpt.At.String()), text.Fence("", excerpt.String()))
	}
	if output := text.Dedent(c.Output); output != "" && !strings.Contains(c.Message, output) {
		page.WriteString(section("Output", "text", text.Clip(output, outputBudget)))
	}
	if c.Evidence != nil {
		page.WriteString(renderTrace(*c.Evidence))
	}
	if c.Page != "" && page.Len() < sizeForPage {
		page.WriteString(section("Page", "yaml", text.Clip(c.Page, pageBudget)))
	}
	if c.Reproduce != "" {
		page.WriteString(section("Reproduce", c.shell(), cmp.Or(c.PlainReproduce, c.Reproduce)))
	}
	page.WriteString("\n")
	page.WriteString(fileItem("Screenshot", c.Screenshot))
	page.WriteString(fileItem("Trace", c.Trace))
	page.WriteString(fileItem("Full log", c.Log))
	for _, note := range c.Notes {
		fmt.Fprintf(&page, "- %s\n", note)
	}
	return strings.TrimRight(page.String(), "\n") + "\n"
}

// subtitle gives the kind of the failure, its place, its project and its check.
func (c Case) subtitle() string {
	subtitle := string(c.Kind)
	if c.File != "" {
		subtitle += " at " + text.Code(c.Where())
	}
	if c.Project != "" {
		subtitle += ", in " + text.Code(c.Project)
	}
	if c.Check != "" {
		subtitle += ", check " + text.Code(c.Check)
	}
	return subtitle
}

func (c Case) shell() string {
	if c.PowerShell {
		return "powershell"
	}
	return "sh"
}

// section writes a heading and a code block in a language.
func section(title, language, content string) string {
	return "\n## " + title + "\n" + text.Fence(language, content)
}

// fileItem writes a list item that points to a file, or nothing if there is no file.
func fileItem(label, file string) string {
	if file == "" {
		return ""
	}
	return "- " + label + ": " + text.Code(file) + "\n"
}

// String numbers the lines, and marks the line of the place with ">".
func (e Excerpt) String() string {
	lastNumber := e.First + len(e.Lines) - 1
	width := len(strconv.Itoa(lastNumber))
	var out strings.Builder
	for i, line := range e.Lines {
		number := e.First + i
		marker := ' '
		if number == e.At.Line {
			marker = '>'
		}
		numbered := fmt.Sprintf("%c %*d | %s", marker, width, number, text.Cut(line, 160))
		out.WriteString(strings.TrimRight(numbered, " ") + "\n")
	}
	return out.String()
}
