package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/job/fix"
)

// fixFlags are the flags of nofudge fix.
type fixFlags struct {
	checks selectionFlags
	// request receives the flags that go to the job as they are.
	request fix.Request

	// These flags override the project's settings.
	worker, agent, model, effort string
	maxTokens, maxIterations     int
	maxCost                      float64
	maxTime, workerTimeout       time.Duration

	skipReason string
	abandon    bool
	// answerFile is set in the background process that --step starts. It writes its report there.
	answerFile string

	// given reports whether the user passed the flag with this name.
	given func(name string) bool
}

func (f *fixFlags) bind(cmd *cobra.Command) {
	f.checks.bind(cmd)
	set := cmd.Flags()
	f.given = set.Changed

	// Who makes the attempts.
	set.StringVar(&f.agent, "agent", "",
		"the coding agent to use, as a `HOST`: "+agent.Choices()+" (default: the one that is found)")
	set.StringVar(&f.model, "model", "", "the agent's `MODEL`")
	set.StringVar(&f.effort, "effort", "", "the agent's reasoning effort, as a `LEVEL` that its host knows")
	set.StringVar(&f.worker, "worker", "", "the shell `COMMAND` that makes each attempt")
	set.BoolVar(&f.request.Step, "step", false, "judge your own edits since the last call, and start no worker")
	set.StringVar(&f.request.Note, "note", "", "with --step, say in `TEXT` what you think caused the failure")
	set.StringVar(&f.answerFile, "answer", "", "the `FILE` for a detached step's answer")
	_ = set.MarkHidden("answer") // The flag exists, so this cannot fail.

	// The limits of the run.
	set.IntVar(&f.maxTokens, "max-tokens", 0, "stop once the agent has used `N` tokens")
	set.Float64Var(&f.maxCost, "max-cost", 0, "stop once the agent has cost `DOLLARS`")
	set.DurationVar(&f.maxTime, "max-time", 0, "stop the agent once the whole run has taken `TIME`")
	set.IntVar(&f.maxIterations, "max-iterations", 0, "stop after `N` attempts (default 10)")
	set.DurationVar(&f.workerTimeout, "worker-timeout", 0,
		"end a worker that runs for longer than `TIME` (default 30m)")

	// What to work on, and where.
	set.StringVar(&f.checks.Command, "verify", "", "the `COMMAND` that defines green (default: as for check)")
	set.StringArrayVar(&f.request.Only, "only", nil,
		"work only on the failure with this `ID`, or those under this path; may be repeated")
	set.BoolVar(&f.request.Worktree, "worktree", false, "work in a new git work tree, beside this one")
	set.IntVar(&f.request.Issue, "issue", 0, "claim issue `N`, and solve it in a work tree")
	set.StringVar(&f.request.Chunk, "chunk", "", "also write the loop's state into a planning tool's chunk.json `FILE`")

	// What becomes of the last run.
	set.BoolVar(&f.request.Resume, "resume", false, "carry on with the last run, after a crash or a wait")
	set.BoolVar(&f.request.Retry, "retry", false, "carry on after the loop gave up, with your edits and new attempts")
	set.StringVar(&f.skipReason, "skip", "", "end the last run as unverified, for this `REASON`")
	set.BoolVar(&f.abandon, "abandon", false, "undo the last run's changes, and keep them as a patch")
}

func (f *fixFlags) givesWorkerOrAgent() bool {
	return f.given("worker") || f.given("agent")
}

// checkUsage returns an error for arguments and flags that cannot go together, whatever the settings say.
func (f *fixFlags) checkUsage(args []string) error {
	var choices []string
	for _, name := range []string{"resume", "retry", "skip", "abandon"} {
		if f.given(name) {
			choices = append(choices, name)
		}
	}
	endsLastRun := f.given("skip") || f.abandon
	switch {
	case len(args) > 1:
		return fmt.Errorf("unexpected argument %q\n"+
			"quote a command as one word, as in --worker 'my-agent --headless'", args[1])
	case len(choices) > 1:
		return fmt.Errorf("--%s and --%s both say what becomes of the last run; choose one", choices[0], choices[1])
	case f.request.Step && (f.givesWorkerOrAgent() || endsLastRun):
		return errors.New("with --step the caller makes the attempts and no worker starts; " +
			"leave out --worker, --agent, --skip and --abandon")
	case f.given("note") && !f.request.Step:
		return errors.New("--note describes a step; add --step")
	case f.given("issue") && f.request.Issue < 1:
		return errors.New("--issue takes the number of an issue")
	}
	return nil
}

// overrideSettings replaces settings with the flags that were given, and checks the outcome.
func (f *fixFlags) overrideSettings(settings *config.Config) error {
	if f.givesWorkerOrAgent() {
		f.overrideWorker(settings)
	}
	settings.Model = cmp.Or(f.model, settings.Model)
	settings.Effort = cmp.Or(f.effort, settings.Effort)
	settings.MaxTokens = cmp.Or(f.maxTokens, settings.MaxTokens)
	settings.MaxCost = cmp.Or(f.maxCost, settings.MaxCost)
	settings.MaxTime.Duration = cmp.Or(f.maxTime, settings.MaxTime.Duration)
	if f.given("max-iterations") {
		settings.MaxIterations = f.maxIterations
	}
	if f.given("worker-timeout") {
		settings.WorkerTimeout.Duration = f.workerTimeout
	}
	return f.checkSettings(settings)
}

// overrideWorker sets who makes the attempts. It drops the models and efforts in the settings if they
// were chosen for another agent.
func (f *fixFlags) overrideWorker(settings *config.Config) {
	chosenForAnotherAgent := settings.Agent != "" && settings.Agent != f.agent
	if chosenForAnotherAgent {
		settings.Model = ""
		settings.Effort = ""
		settings.EscalateModel = ""
		settings.EscalateEffort = ""
	}
	settings.Worker = f.worker
	settings.Agent = f.agent
}

// checkSettings returns an error if the settings, with the flags applied, do not allow a run.
func (f *fixFlags) checkSettings(settings *config.Config) error {
	workerIsBlank := f.given("worker") && strings.TrimSpace(f.worker) == ""
	agentIsBlank := f.given("agent") && f.agent == ""
	namesModel := f.model != "" || f.effort != ""
	limitsUsage := settings.MaxTokens > 0 || settings.MaxCost > 0
	syntaxError := shell.Check(settings.Worker)
	switch {
	case f.given("worker") && f.given("agent"):
		return errors.New("--agent and --worker both name the worker; choose one")
	case workerIsBlank || agentIsBlank:
		return errors.New("no worker is named\n" +
			"pass --agent HOST, or --worker COMMAND, which gets its prompt on standard input")
	case f.hasBadBudget():
		return errors.New("a budget must be above zero; leave the flag out for none")
	case settings.Worker != "" && (namesModel || limitsUsage):
		return errors.New("a model, an effort and a budget of tokens or dollars need --agent, " +
			"since nofudge cannot see into a --worker command")
	case syntaxError != nil:
		return fmt.Errorf("the worker is not a valid shell command: %w", syntaxError)
	case f.given("verify") && f.checks.Command == "":
		return errors.New("--verify is empty; name a command, or leave the flag out")
	case settings.MaxIterations < 1:
		return errors.New("--max-iterations must be at least 1; to run the checks without a worker, use nofudge check")
	case settings.WorkerTimeout.Duration <= 0:
		return errors.New("--worker-timeout must be a positive length of time, such as 90s or 10m")
	}
	return nil
}

// hasBadBudget reports whether a budget was given that is not above zero.
func (f *fixFlags) hasBadBudget() bool {
	badTokens := f.given("max-tokens") && f.maxTokens <= 0
	badCost := f.given("max-cost") && (f.maxCost <= 0 || math.IsNaN(f.maxCost))
	badTime := f.given("max-time") && f.maxTime <= 0
	return badTokens || badCost || badTime
}
