package fix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	stdout, all, exit, err := d.runWorker(ctx, a, prompt, d.Progress.Begin(label+"the worker is at work"))
	if err != nil {
		d.Progress.End("")
		return entry{}, err
	}
	after, err := d.verifier.Look()
	if err != nil {
		d.Progress.End("")
		return entry{}, err
	}

	said := parseReply(d.session.Mask.Text(text.Clean(stdout)))
	a.ExitCode, a.TimedOut, a.Hypothesis = exit.Code, exit.TimedOut, said.hypothesis
	near := blastRadius(d.verifier.Files, after, d.verifier.Open())
	for _, change := range d.verifier.Changes(before.files, after) {
		a.Changed = append(a.Changed, Change{change, said.reasonFor(change.Path, d.session.Root), !near(change.Path)})
	}
	if said.specGap {
		a.Said = said.body
	} else if exit.Code != 0 && len(a.Changed) == 0 && !exit.TimedOut {
		a.Said = lastLines(d.session.Mask.Text(text.Clean(all)))
	}
	d.Progress.End(label + a.line() + " in " + text.Duration(exit.Took))
	e := entry{Event: loop.Event{Worked: &loop.Worked{CouldNotStart: !a.started(), SpecGap: said.specGap}}, Attempt: a}
	if e.Displaced = d.displaced(); e.Displaced {
		return e, nil
	}
	return e, d.judgeAttempt(&e, before)
}

// runWorker returns the end of the worker's reply, and the end of all that it printed.
func (d *driver) runWorker(ctx context.Context, a *attempt, prompt string, live io.Writer) (stdout, all string, exit proc.Exit, err error) {
	log, err := d.session.Runs.Create(a.Log)
	if err != nil {
		return "", "", exit, err
	}
	reply, everything := &text.Ends{Size: 32 << 10}, &text.Ends{Size: 4 << 10}
	masked := d.session.Mask.Writer(io.MultiWriter(log, live, everything))
	both := &lockedWriter{to: masked}
	env := proc.Env(os.Environ()).With("PWD", d.session.Root).With("NOFUDGE_ITERATION", strconv.Itoa(a.Number)).With("NOFUDGE_ROLE", "developer")
	exit, err = proc.Run(ctx, proc.Spec{
		Command: d.Settings.Worker, Dir: d.session.Root, Env: env, Stdin: strings.NewReader(prompt),
		Stdout: io.MultiWriter(reply, both), Stderr: both, Timeout: d.Settings.WorkerTimeout.Duration, Started: d.noteChild,
	})
	err = errors.Join(err, masked.Flush(), log.Close())
	return reply.String(), everything.String(), exit, err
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
	case !a.started():
		return "the worker could not start, and exited " + strconv.Itoa(a.ExitCode)
	case len(a.Changed) == 1:
		line = a.Changed[0].How + " " + text.Line(a.Changed[0].Path, 100)
	case len(a.Changed) > 1:
		line = "changed " + text.Plural(len(a.Changed), "file")
	}
	if a.TimedOut {
		return line + ", and ran out of time"
	} else if a.ExitCode != 0 {
		return line + ", and exited " + strconv.Itoa(a.ExitCode)
	}
	return line
}

// reply is what a worker said of its work. None of it can make a run green.
type reply struct {
	hypothesis string
	// changed holds the text of each CHANGED line.
	changed []string
	specGap bool
	// body is the end of the reply, without the closing lines.
	body string
}

// parseReply reads the closing lines, which a model may have dressed in Markdown. SPEC_GAP counts
// only near the end, so that a worker which echoes its prompt or a dossier does not stop the run.
func parseReply(output string) reply {
	var r reply
	var body []string
	sinceGap := -1
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.Trim(line, " \t\n*`->#"), ":")
		value = strings.Trim(value, " \t*")
		switch strings.TrimRight(key, "*") {
		case "HYPOTHESIS":
			r.hypothesis = text.Line(value, 400)
		case "CHANGED":
			r.changed = append(r.changed, value)
		case "LOOP_RESULT":
			if sinceGap = -1; strings.HasPrefix(strings.TrimLeft(value, "`"), "SPEC_GAP") {
				sinceGap = 0
				body = append(body, strings.Trim(strings.TrimPrefix(strings.TrimLeft(value, "`"), "SPEC_GAP"), " `:-—."))
			}
		default:
			if body = append(body, strings.TrimRight(line, "\n")); sinceGap >= 0 && strings.TrimSpace(line) != "" {
				sinceGap++
			}
		}
	}
	r.specGap, r.body = sinceGap >= 0 && sinceGap <= 5, lastLines(strings.Join(body, "\n"))
	return r
}

// reasonFor returns the reason in the last CHANGED line that names file.
func (r reply) reasonFor(file, root string) string {
	for _, line := range slices.Backward(r.changed) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(line, "`\""), root+"/"), "./")
		rest, found := strings.CutPrefix(line, file)
		if !found && path.Base(file) != file {
			rest, found = strings.CutPrefix(line, path.Base(file))
		}
		if found && (rest == "" || strings.ContainsRune(":` \"", rune(rest[0]))) {
			if strings.HasPrefix(rest, ":") { // a line number may follow the path
				rest = strings.TrimLeft(rest[1:], "0123456789-")
			}
			return text.Line(strings.TrimLeft(rest, "`\":—- "), 300)
		}
	}
	return ""
}

func lastLines(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	return text.Clip(strings.TrimSpace(strings.Join(lines[max(0, len(lines)-12):], "\n")), 1200)
}
