package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/nofudge/nofudge/internal/job/fix"
)

// canAsk reports whether a person is at the terminal.
func (a *app) canAsk() bool {
	file, ok := a.stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && terminalWidth(a.stderr) > 0 && terminalWidth(a.stdout) > 0 && os.Getenv("CI") == ""
}

// ask returns a line of the person's. ok is false once they have closed the input or interrupted.
func (a *app) ask(ctx context.Context, question string) (answer string, ok bool) {
	_, _ = fmt.Fprint(a.stderr, question)
	lines := make(chan string, 1)
	go func() {
		// A terminal gives one line for each read.
		if line, err := bufio.NewReader(a.stdin).ReadString('\n'); err == nil {
			lines <- strings.TrimSpace(line)
		}
		close(lines)
	}()
	select {
	case answer, ok = <-lines:
	case <-ctx.Done():
	}
	return answer, ok
}

// choose lets a person say what becomes of a run that has stopped. The report is empty if they leave it.
func (a *app) choose(ctx context.Context, r fix.Request) (fix.Report, error) {
	const menu = "\n  m  fix it by hand, then retry\n  s  skip: keep the files, as unverified\n  a  abandon: undo the loop's changes, and keep them as a patch\n  q  leave it as it is\nchoose [q]: "
	for {
		switch answer, ok := a.ask(ctx, menu); strings.ToLower(answer) {
		case "m", "retry":
			if _, ok := a.ask(ctx, "make your edits, then press Enter: "); ok {
				r.Retry = true
				return fix.Run(ctx, r)
			}
		case "s", "skip":
			if reason, _ := a.ask(ctx, "the reason: "); reason != "" {
				return fix.Skip(ctx, r, reason)
			}
			a.say("skipping needs a reason")
		case "a", "abandon":
			if sure, _ := a.ask(ctx, "undo the loop's changes? [y/N]: "); strings.HasPrefix(strings.ToLower(sure), "y") {
				return fix.Abandon(ctx, r)
			}
		case "q", "":
			if !ok {
				_, _ = fmt.Fprintln(a.stderr)
			}
			return fix.Report{}, nil
		}
	}
}
