package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/hook"
)

// Agent is a host that works headless.
type Agent struct {
	host.Host
	// why says how it was chosen.
	why string
}

func (a *Agent) String() string { return a.Title + a.why }

func (a *Agent) name() string {
	if a == nil {
		return ""
	}
	return a.Name
}

// chooseAgent returns the host that the settings name, or else one that is on PATH: first one that the project uses.
func chooseAgent(root string, settings config.Config) (*Agent, error) {
	var agent Agent
	var err error
	if settings.Agent != "" {
		agent.Host, err = host.Named(settings.Agent)
	} else if found := slices.DeleteFunc(host.All(), func(h host.Host) bool { return !proc.OnPath(h.Program) }); len(found) == 0 {
		err = errors.New("no worker is named, and no agent is on PATH\ninstall one, or pass --worker COMMAND, which gets its prompt on standard input")
	} else {
		agent = Agent{found[max(0, slices.IndexFunc(found, func(h host.Host) bool { return h.UsedIn(root) }))], ", found on PATH"}
		if len(found) > 1 {
			agent.why += " with " + text.Plural(len(found)-1, "other") + "; --agent chooses"
		}
	}
	if err == nil && settings.MaxCost > 0 && !agent.ReportsCost {
		err = fmt.Errorf("%s does not say what it costs, so a budget of dollars cannot be kept; use --max-tokens or --max-time", agent.Title)
	}
	return &agent, err
}

const (
	// linger is how long an agent that has finished may take to exit.
	linger = 10 * time.Second
	// A rate limit is waited out with pauses that double from firstPause, for maxWait in all.
	firstPause, maxPause, maxWait = 5 * time.Second, 5 * time.Minute, time.Hour
)

// runAgent runs the agent, and again after a pause for as long as it meets a rate limit.
func (d *driver) runAgent(ctx context.Context, a *attempt, spec proc.Spec, prompt, label string) (ended, error) {
	for pause, waited := firstPause, time.Duration(0); ; pause = min(2*pause, maxPause) {
		d.Progress.Begin(label + d.Agent.Title + " is at work")
		stream, exit, err := d.launch(ctx, a, spec, prompt)
		if err != nil {
			return ended{}, err
		}
		a.Usage, d.spent = a.Usage.Plus(stream.Usage), d.spent.Plus(stream.Usage)
		if a.Fault = ""; exit.Code != 0 || stream.Reply == "" {
			a.Fault = stream.Fault
		}
		a.Idle = exit.Code != 0 && !exit.TimedOut && !stream.Answered && a.Spent == ""
		if a.Fault == host.RateLimit && d.overBudget(host.Usage{}) != "" {
			a.Fault, a.Idle, a.Spent = "", false, d.overBudget(host.Usage{})
		}
		wait := cmp.Or(stream.RetryAfter, pause)
		if waited += wait; a.Fault != host.RateLimit || waited > maxWait || d.Settings.MaxTime.Duration > 0 && d.elapsed()+wait > d.Settings.MaxTime.Duration {
			d.unmetered = a.Fault == "" && (d.Settings.MaxTokens > 0 && stream.Usage.Tokens == nil || d.Settings.MaxCost > 0 && stream.Usage.Cost == nil)
			return ended{exit, stream.Reply, map[bool]string{true: stream.Detail}[a.Fault != "" || a.Idle]}, nil
		}
		d.Progress.End("")
		d.Progress.Begin(label + "waiting " + text.Duration(wait) + " for a rate limit to lift")
		select {
		case <-ctx.Done():
			return ended{}, ctx.Err()
		case <-time.After(wait):
			d.Progress.End("")
		}
	}
}

// launch runs the agent once.
func (d *driver) launch(ctx context.Context, a *attempt, spec proc.Spec, prompt string) (*host.Stream, proc.Exit, error) {
	scratch, err := os.MkdirTemp("", "nofudge-agent-")
	if err != nil {
		return nil, proc.Exit{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	job := host.Job{
		Model: a.Model, Effort: a.Effort, Prompt: prompt, PromptFile: a.promptPath(),
		Root: d.session.Root, Scratch: scratch, Cost: d.Settings.MaxCost,
	}
	if cost := d.charged(host.Usage{}).Cost; cost != nil && job.Cost > 0 {
		job.Cost -= *cost
	}
	if self, err := os.Executable(); err == nil && (!d.Agent.InstalledIn(d.session.Root) || !proc.OnPath("nofudge")) {
		job.Guard = filepath.ToSlash(self)
	}
	l, err := d.Agent.Launch(job)
	if err != nil {
		return nil, proc.Exit{}, err
	}
	began := time.Now().Add(-time.Second)
	spec.Stdin, spec.Timeout = strings.NewReader(prompt), d.timeLeft()
	l.Apply(d.Agent.Host, &spec)
	running, end := context.WithCancel(ctx)
	defer end()
	w := &watcher{driver: d, stream: d.Agent.NewStream(), end: end, lingering: time.AfterFunc(spec.Timeout+linger, end)}
	defer w.lingering.Stop()
	complaints := &text.Ends{Size: 2 << 10}
	spec.Stdout, spec.Stderr = io.MultiWriter(spec.Stdout, w), io.MultiWriter(spec.Stderr, complaints)
	exit, err := proc.Run(running, spec)
	if _, _ = w.stream.Write([]byte("\n")); running.Err() != nil && ctx.Err() == nil {
		if err, a.Spent = nil, w.spent; w.stream.Done && w.stream.Fault == "" {
			exit.Code = 0
		}
	}
	if exit.Code != 0 && (!exit.TimedOut || !w.stream.Answered) && a.Spent == "" {
		w.stream.Complain(complaints.String())
	}
	if l.After != nil {
		l.After(w.stream)
	}
	// Hosts skip hooks without a word.
	if d.note(l.Caveats...); w.stream.Acted && hook.LastFired(d.repo, d.Agent.Name, hook.InWorker).Before(began) {
		d.note(d.Agent.Title + " worked without the guard, though the rails judged its edits; it needs nofudge init, and the steps that init prints")
	}
	return w.stream, exit, err
}

// watcher follows an agent's output, shows what it is doing, and ends it when there is no point in going on.
type watcher struct {
	*driver
	stream    *host.Stream
	end       func()
	lingering *time.Timer
	shown     string
	done      bool
	spent     string
	// journaled is the usage that a crash would not lose.
	journaled string
}

func (w *watcher) Write(p []byte) (int, error) {
	_, _ = w.stream.Write(p) // it cannot fail
	if w.stream.Activity != w.shown {
		w.shown = w.stream.Activity
		w.Progress.Note(text.Line(w.session.Mask.Text(text.Clean(w.shown)), 160))
	}
	if w.done != w.stream.Done {
		if w.done = w.stream.Done; w.done {
			w.lingering.Reset(linger)
		} else {
			w.lingering.Stop()
		}
	}
	if used := w.stream.Usage; used != (host.Usage{}) && used.String() != w.journaled {
		w.journaled = used.String()
		w.jot(entry{Used: new(w.driver.spent.Plus(used))})
	}
	if !w.done && w.stream.Usage != (host.Usage{}) {
		w.spent = w.overBudget(w.stream.Usage)
	}
	if w.spent != "" || w.stream.Fault == host.Auth { // a host would go on retrying for minutes
		w.end()
	}
	return len(p), nil
}
