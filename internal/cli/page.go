package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// page builds a command's text output.
type page struct {
	strings.Builder
	colour bool
	// width is the terminal's, or 0 in a pipe.
	width int
}

// terminalWidth returns the width of the terminal behind w, or 0 if there is none.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func wantsColour(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && terminalWidth(w) > 0 }

func (p *page) paint(code string) func(string) string {
	return func(s string) string {
		if !p.colour {
			return s
		}
		return "\x1b[" + code + "m" + s + "\x1b[0m"
	}
}

// line adds a line. Nothing in it can move a terminal's cursor.
func (p *page) line(format string, args ...any) {
	p.WriteString(text.Clean(fmt.Sprintf(format, args...)) + "\n")
}

// prose adds a line of sentences. On a terminal it is broken between words, and goes on after indent.
func (p *page) prose(indent, format string, args ...any) {
	for line := range strings.SplitSeq(text.Clean(fmt.Sprintf(format, args...)), "\n") {
		if begun := p.String()[strings.LastIndexByte(p.String(), '\n')+1:]; p.width > 0 {
			line = text.Wrap(line, utf8.RuneCountInString(text.Clean(begun)), p.width, indent)
		}
		p.WriteString(line + "\n")
	}
}

func (p *page) failures(failures []result.Failure) {
	p.WriteString(dossier.Summary(failures, dossier.Style{Strong: p.paint("1"), Faint: p.paint("2")}))
}

// judgement adds the notes and then the findings, which stay nearest to the verdict.
func (p *page) judgement(j gate.Judgement) {
	const shownNotes = 20
	for _, f := range j.Notes[:min(len(j.Notes), shownNotes)] {
		p.finding(f, map[bool]string{true: "waived", false: "note"}[f.Waiver != nil], "2")
	}
	if len(j.Notes) > shownNotes {
		p.line("and %d more notes, which --json lists\n", len(j.Notes)-shownNotes)
	}
	for _, f := range j.Findings {
		p.finding(f, f.Rule, "1;31")
	}
}

func (p *page) finding(f result.Finding, label, colour string) {
	p.WriteString(p.paint(colour)(label))
	place := strings.TrimSpace(text.Line(result.Frame{File: f.File, Line: f.Line}.String(), 300) + " [" + f.ID + "]")
	if p.prose("  ", " %s\n  %s", place, f.Message); f.Before != "" {
		p.line("  - %s", text.Cut(f.Before, 120))
	}
	if f.After != "" && f.After != f.Before && !strings.Contains(f.Message, f.After) {
		p.line("  + %s", text.Cut(f.After, 120))
	}
	if f.Waiver != nil {
		p.line("  by %s: %s", f.Waiver.By, f.Waiver.Reason)
	} else if f.Instead != "" {
		p.prose("  ", "  instead: %s", f.Instead)
	}
	p.line("")
}

// caveats names what a verdict does not speak for.
func (p *page) caveats(notRun []check.NotRun, notes []string) {
	for _, skipped := range notRun {
		p.line("not run: %s (%s)", skipped.Name, skipped.Why)
	}
	for _, note := range notes {
		p.prose("  ", "note: %s", note)
	}
}

// verdict adds the line that a reader looks for first.
func (p *page) verdict(verdict result.Verdict, detail string) {
	code := "1;31"
	switch verdict {
	case result.Green, score.Ship:
		code = "1;32"
	case result.Waiting, result.Stopped, result.NoWorse, score.Inconclusive:
		code = "1;33"
	}
	p.WriteString(p.paint(code)(string(verdict)))
	p.prose("  ", ": %s", detail)
}

// table adds rows whose columns line up.
func (p *page) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell, 40)
			widths[i] = max(widths[i], len([]rune(row[i])))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += fmt.Sprintf("%-*s  ", widths[i], cell)
		}
		p.line("%s", strings.TrimRight(line, " "))
	}
}

func (a *app) finishFiles(files []string, next string) error {
	return a.finish(result.Green, filesDocument{files}, func(p *page) {
		for _, file := range files {
			p.line("wrote %s", file)
		}
		p.line("%s", next)
	})
}
