package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/hook"
	"github.com/nofudge/nofudge/internal/job/install"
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
	} else if found := slices.DeleteFunc(host.All(), func(h host.Host) bool { return !h.OnPath() }); len(found) == 0 {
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

// A rate limit is waited out with pauses that double from firstPause, for maxWait in all.
const firstPause, maxPause, maxWait = 5 * time.Second, 5 * time.Minute, time.Hour

// runAgent runs the agent, and again after a pause for as long as it meets a rate limit.
func (d *driver) runAgent(ctx context.Context, a *attempt, spec proc.Spec, prompt, label string) (ended, error) {
	for pause, waited := firstPause, time.Duration(0); ; pause = min(2*pause, maxPause) {
		d.Progress.Begin(label + d.Agent.Title + " is at work")
		ran, err := d.launch(ctx, a, spec, prompt)
		if err != nil {
			return ended{}, err
		}
		stream, exit := ran.Stream, ran.Exit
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

// launch runs the agent once, shows what it is doing, and ends it when the budget is spent.
func (d *driver) launch(ctx context.Context, a *attempt, spec proc.Spec, prompt string) (host.Ended, error) {
	job := host.Job{Model: a.Model, Effort: a.Effort, Prompt: prompt, PromptFile: a.promptPath(), Root: d.session.Root, Cost: d.Settings.MaxCost}
	if cost := d.charged(host.Usage{}).Cost; cost != nil && job.Cost > 0 {
		job.Cost -= *cost
	}
	unreachable, _ := install.Unreachable(d.session.Root, []host.Host{d.Agent.Host})
	if self, err := os.Executable(); err == nil && (!d.Agent.InstalledIn(d.session.Root) || unreachable != "") {
		job.Guard = filepath.ToSlash(self)
	}
	began := time.Now().Add(-time.Second)
	spec.Timeout = d.timeLeft()
	var shown, journaled, spent string
	ran, err := d.Agent.Run(ctx, job, spec, func(s *host.Stream) bool {
		if s.Activity != shown {
			shown = s.Activity
			d.Progress.Note(text.Line(d.session.Mask.Text(text.Clean(shown)), 160))
		}
		if s.Usage != (host.Usage{}) && s.Usage.String() != journaled { // so that a crash does not lose it
			journaled = s.Usage.String()
			d.jot(entry{Used: new(d.spent.Plus(s.Usage))})
		}
		if !s.Done && s.Usage != (host.Usage{}) {
			spent = d.overBudget(s.Usage)
		}
		return spent != ""
	})
	if ran.Cut {
		a.Spent = spent
	}
	// Hosts skip hooks without a word.
	if d.note(ran.Caveats...); ran.Stream != nil && ran.Acted && hook.LastFired(d.repo, d.Agent.Name, hook.InWorker).Before(began) {
		d.note(d.Agent.Title + " worked without the guard, though the rails judged its edits; it needs nofudge init, and the steps that init prints")
	}
	return ran, err
}
