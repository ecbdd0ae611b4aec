package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// page builds a command's text output.
type page struct {
	strings.Builder
	colour bool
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

func (p *page) failures(failures []result.Failure) {
	p.WriteString(dossier.Summary(failures, dossier.Style{Strong: p.paint("1"), Faint: p.paint("2")}))
}

// caveats names what a verdict does not speak for.
func (p *page) caveats(notRun []check.NotRun, notes []string) {
	for _, skipped := range notRun {
		p.line("not run: %s (%s)", skipped.Name, skipped.Why)
	}
	for _, note := range notes {
		p.line("note: %s", note)
	}
}

// verdict adds the line that a reader looks for first.
func (p *page) verdict(verdict result.Verdict, detail string) {
	code := "1;31"
	switch verdict {
	case result.Green:
		code = "1;32"
	case result.Waiting, result.Stopped:
		code = "1;33"
	}
	p.WriteString(p.paint(code)(string(verdict)))
	p.line(": %s", detail)
}
