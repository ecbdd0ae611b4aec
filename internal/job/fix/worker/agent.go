package worker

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
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/plan"
	"github.com/nofudge/nofudge/internal/job/hook"
	"github.com/nofudge/nofudge/internal/job/install"
)

// Agent is an agent host that works headless.
type Agent struct {
	host.Host
	// howChosen follows the title when the user is told of the choice. It is empty if the user chose.
	howChosen string
}

// ChooseAgent returns the agent host for a run, writes its name into the plan, and tells the user.
// It returns nil if the plan needs no agent.
func ChooseAgent(p *plan.Plan, root string, say func(line string)) (*Agent, error) {
	if p.Settings.Worker != "" || p.Step || p.NoFix != "" {
		return nil, nil
	}
	agent, err := findAgent(p.Settings.Agent, root)
	if err != nil {
		return nil, err
	}
	if p.Settings.MaxCost > 0 && !agent.ReportsCost {
		return nil, fmt.Errorf("%s does not say what it costs, so a budget of dollars cannot be kept; "+
			"use --max-tokens or --max-time", agent.Title)
	}
	p.Settings.Agent = agent.Name
	say("worker: " + agent.Title + agent.howChosen)
	return agent, nil
}

// findAgent returns the host with a name. Without a name it returns a host on PATH, and prefers one that
// the project uses.
func findAgent(name, root string) (*Agent, error) {
	if name != "" {
		named, err := host.Named(name)
		return &Agent{Host: named}, err
	}
	onPath := slices.DeleteFunc(host.All(), func(h host.Host) bool { return !h.OnPath() })
	if len(onPath) == 0 {
		return nil, errors.New("no worker is named, and no agent is on PATH\n" +
			"install one, or pass --worker COMMAND, which gets its prompt on standard input")
	}
	agent := &Agent{Host: onPath[0], howChosen: ", found on PATH"}
	if used := slices.IndexFunc(onPath, func(h host.Host) bool { return h.UsedIn(root) }); used >= 0 {
		agent.Host = onPath[used]
	}
	if others := len(onPath) - 1; others > 0 {
		agent.howChosen += " with " + text.Plural(others, "other") + "; --agent chooses"
	}
	return agent, nil
}

// A rate limit is waited out with pauses that double from firstPause to maxPause, for maxWait in all.
const (
	firstPause = 5 * time.Second
	maxPause   = 5 * time.Minute
	maxWait    = time.Hour
)

// runAgent runs the agent. While the agent meets a rate limit, it pauses and runs the agent again.
func (w *Worker) runAgent(ctx context.Context, task Task, spec proc.Spec) (rawOutput, error) {
	attempt := task.Attempt
	var waited time.Duration
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		w.checkout.Progress.Begin(task.Label + w.Agent.Title + " is at work")
		run, err := w.launchAgent(ctx, task, spec)
		if err != nil {
			return rawOutput{}, err
		}
		recordAgentRun(attempt, run, w.Budget)

		wait := cmp.Or(run.RetryAfter, pause)
		waited += wait
		if attempt.Fault == host.RateLimit && waited <= maxWait && w.Budget.hasTimeFor(wait) {
			if err := w.waitForRateLimit(ctx, task.Label, wait); err != nil {
				return rawOutput{}, err
			}
			continue
		}
		w.Budget.unmetered = attempt.Fault == "" && w.Budget.lacksFigure(run.Usage)
		output := rawOutput{exit: run.Exit, reply: run.Reply}
		if attempt.Fault != "" || attempt.Idle {
			output.printed = run.Detail
		}
		return output, nil
	}
}

// recordAgentRun adds what one run of an agent used to the attempt and the budget, and notes any fault.
func recordAgentRun(attempt *journal.Attempt, run host.RunResult, budget *Budget) {
	attempt.Usage = attempt.Usage.Plus(run.Usage)
	budget.spent = budget.spent.Plus(run.Usage)

	failed := run.Exit.Code != 0
	attempt.Fault = ""
	if failed || run.Reply == "" {
		attempt.Fault = run.Fault
	}
	wasCutShort := run.Exit.TimedOut || attempt.Spent != ""
	attempt.Idle = failed && !wasCutShort && !run.Answered

	// Waiting for a rate limit is of no use once the budget is spent.
	if exhausted := budget.Exhausted(); exhausted != "" && attempt.Fault == host.RateLimit {
		attempt.Fault = ""
		attempt.Idle = false
		attempt.Spent = exhausted
	}
}

func (w *Worker) waitForRateLimit(ctx context.Context, label string, wait time.Duration) error {
	progress := w.checkout.Progress
	progress.End(label + "waiting " + text.Duration(wait) + " for a rate limit to lift")
	progress.Begin(label + "waiting")
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		progress.End("")
		return nil
	}
}

// launchAgent runs the agent once.
func (w *Worker) launchAgent(ctx context.Context, task Task, spec proc.Spec) (host.RunResult, error) {
	job := host.Job{
		Model:        task.Attempt.Model,
		Effort:       task.Attempt.Effort,
		Prompt:       task.Prompt,
		PromptFile:   task.Attempt.PromptPath(),
		Root:         w.checkout.Repo.Root,
		MaxCost:      w.Budget.costLeft(),
		GuardProgram: w.guardProgram(),
	}
	began := time.Now().Add(-time.Second) // the time at which a hook fired may be rounded down
	spec.Timeout = w.Budget.workerTimeout()
	watcher := agentWatcher{worker: w}
	run, err := w.Agent.Run(ctx, job, spec, watcher.observe)
	if run.Cut {
		task.Attempt.Spent = watcher.exhausted
	}
	w.checkout.AddCaveats(run.Caveats...)

	// A host may skip its hooks without saying so.
	acted := run.Stream != nil && run.Acted
	if acted && hook.LastFired(w.checkout.Repo, w.Agent.Name, hook.WorkerMoment).Before(began) {
		w.checkout.AddCaveats(w.Agent.Title + " worked without the guard, though the rails judged its edits; " +
			"it needs nofudge init, and the steps that init prints")
	}
	return run, err
}

// guardProgram returns the path of this program, for the agent to call as its guard. It returns "" if the
// project's own hooks already call the guard.
func (w *Worker) guardProgram() string {
	root := w.checkout.Repo.Root
	whyUnreachable, _ := install.WhyUnreachable(root, []host.Host{w.Agent.Host})
	self, err := os.Executable()
	if err != nil || w.Agent.InstalledIn(root) && whyUnreachable == "" {
		return ""
	}
	return filepath.ToSlash(self)
}

// agentWatcher follows a running agent.
type agentWatcher struct {
	worker *Worker
	// shownActivity and journaledUsage keep the same news from being passed on twice.
	shownActivity, journaledUsage string
	// exhausted names the budget that the agent has used up.
	exhausted string
}

// observe shows what the agent is doing and journals what it has used. It returns true to end the agent.
func (a *agentWatcher) observe(stream *host.Stream) (enough bool) {
	w := a.worker
	if stream.Activity != a.shownActivity {
		a.shownActivity = stream.Activity
		w.checkout.Progress.Note(text.Line(w.checkout.CleanOutput(stream.Activity), 160))
	}
	if stream.Usage != (host.Usage{}) {
		if usage := stream.Usage.String(); usage != a.journaledUsage {
			a.journaledUsage = usage
			w.journal.Append(journal.Entry{Used: new(w.Budget.spent.Plus(stream.Usage))})
		}
		if !stream.Done {
			a.exhausted = w.Budget.exhaustedWith(stream.Usage)
		}
	}
	return a.exhausted != ""
}
