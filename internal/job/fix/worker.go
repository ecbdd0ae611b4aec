package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// work starts a fresh worker, and records what it changed.
func (d *driver) work(ctx context.Context) (entry, error) {
	a := &attempt{Number: d.state.Attempts + 1, Changed: []Change{}}
	stem := fmt.Sprintf("%s/attempt-%d", d.dir, a.Number)
	prompt := d.prompt(a.Number)
	if err := d.session.Runs.Write(stem+".prompt.md", strings.NewReader(prompt)); err != nil {
		return entry{}, err
	}
	before, err := d.checkpoint()
	if err != nil {
		return entry{}, err
	}
	label := fmt.Sprintf("attempt %d/%d: ", a.Number, d.state.Limits.Attempts)
	a.Log = stem + ".log"
	exit, err := d.runWorker(ctx, a, prompt, label)
	if err != nil {
		d.Progress.End("")
		return entry{}, err
	}
	after, err := d.verifier.Look()
	if err != nil {
		d.Progress.End("")
		return entry{}, err
	}

	said := parseReply(d.session.Mask.Text(text.Clean(exit.reply)))
	a.ExitCode, a.TimedOut, a.Hypothesis = exit.Code, exit.TimedOut, said.hypothesis
	near := blastRadius(d.verifier.Files, after, d.verifier.Open())
	for _, change := range d.verifier.Changes(before.files, after) {
		a.Changed = append(a.Changed, Change{change, said.reasonFor(change.Path, d.session.Root), !near(change.Path)})
	}
	if said.specGap {
		a.Said = said.body
	} else if a.Fault != "" || exit.Code != 0 && len(a.Changed) == 0 && !exit.TimedOut {
		a.Said = lastLines(d.session.Mask.Text(text.Clean(exit.printed)))
	}
	d.Progress.End(label + a.line() + " in " + text.Duration(exit.Took))
	e := entry{Event: loop.Event{Worked: &loop.Worked{CouldNotStart: !a.started(), SpecGap: said.specGap}}, Attempt: a}
	if a.Fault != "" {
		e.Worked.Why = a.line()
	}
	if e.Displaced = d.displaced(); e.Displaced {
		return e, nil
	}
	return e, d.judgeAttempt(&e, before)
}

// ended is how a worker's run ended.
type ended struct {
	proc.Exit
	// reply is the end of the worker's words, and printed that of all its output.
	reply, printed string
}

// runWorker runs the worker, and keeps all that it prints in the attempt's log.
func (d *driver) runWorker(ctx context.Context, a *attempt, prompt, label string) (ended, error) {
	log, err := d.session.Runs.Create(a.Log)
	if err != nil {
		return ended{}, err
	}
	masked, printed := d.session.Mask.Writer(log), &text.Ends{Size: 4 << 10}
	output := &lockedWriter{to: io.MultiWriter(masked, printed)}
	spec := proc.Spec{
		Dir: d.session.Root, Stdout: output, Stderr: output, Started: d.noteChild,
		Env: proc.Env(os.Environ()).With("PWD", d.session.Root).With("NOFUDGE_ITERATION", strconv.Itoa(a.Number)).With("NOFUDGE_ROLE", "developer"),
	}
	var end ended
	if d.Agent != nil {
		end, err = d.runAgent(ctx, a, spec, prompt, label)
	} else {
		reply, live := &text.Ends{Size: 32 << 10}, d.session.Mask.Writer(d.Progress.Begin(label+"the worker is at work"))
		output.to = io.MultiWriter(output.to, live)
		spec.Command, spec.Stdin, spec.Stdout, spec.Timeout = d.Settings.Worker, strings.NewReader(prompt), io.MultiWriter(reply, output), d.timeLeft()
		end.Exit, err = proc.Run(ctx, spec)
		end.reply = reply.String()
	}
	end.printed = cmp.Or(end.printed, printed.String())
	return end, errors.Join(err, masked.Flush(), log.Close())
}

type lockedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(p)
}

func (a *attempt) line() string {
	line := "changed nothing"
	switch {
	case a.Fault == host.Auth:
		return "the agent is not signed in"
	case a.Fault == host.RateLimit:
		return "the agent's rate limit did not lift"
	case !a.started():
		return "the worker could not start, and exited " + strconv.Itoa(a.ExitCode)
	case len(a.Changed) == 1:
		line = a.Changed[0].How + " " + text.Line(a.Changed[0].Path, 100)
	case len(a.Changed) > 1:
		line = "changed " + text.Plural(len(a.Changed), "file")
	}
	switch {
	case a.Spent != "":
		return line + ", and was ended at the budget of " + a.Spent
	case a.TimedOut:
		return line + ", and ran out of time"
	case a.ExitCode != 0:
		return line + ", and exited " + strconv.Itoa(a.ExitCode)
	}
	return line
}
