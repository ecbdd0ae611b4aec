package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix"
)

type fixRequest = fix.Request

type fixFlags struct {
	selectionFlags
	fixRequest
	worker               string
	agent, model, effort string
	maxTokens            int
	maxCost              float64
	maxTime              time.Duration
	skip, answer         string
	abandon              bool
	maxIterations        int
	workerTimeout        time.Duration
}

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	cmd := &cobra.Command{
		Use:   "fix [BUNDLE] [--agent HOST | --worker COMMAND | --step]",
		Short: "Drive a coding agent until the checks pass three times in a row",
		Long: "Runs the checks, hands the dossiers to a fresh worker, and checks again, until\n" +
			"they pass three times in a row or the loop stops. The worker is an agent that\n" +
			"is installed here, or any shell command that reads its prompt on standard input.\n" +
			"An attempt that weakens a check is undone. Nothing is committed. A loop bundle\n" +
			"or an issue gives the run a goal.\n\n" +
			"Exits 0 when green, 75 when waiting on the environment, and otherwise 1.",
		Example: "  nofudge fix\n  nofudge fix --agent claude --model sonnet --max-cost 2\n" +
			"  nofudge fix --worker ./agent.sh --verify 'make check' --max-iterations 4\n" +
			"  nofudge fix faster-search --worktree\n  nofudge fix --step --note 'the quantity was ignored'\n  nofudge fix --resume",
		RunE: func(cmd *cobra.Command, args []string) error { return a.runFix(cmd, args, &flags) },
	}
	flags.bind(cmd)
	cmd.Flags().StringVar(&flags.agent, "agent", "", "the `HOST` that makes each attempt: claude, codex, gemini, copilot, opencode or cursor (default: the one that is found)")
	cmd.Flags().StringVar(&flags.model, "model", "", "the agent's `MODEL`")
	cmd.Flags().StringVar(&flags.effort, "effort", "", "the agent's reasoning effort, as a `LEVEL` that its host knows")
	cmd.Flags().IntVar(&flags.maxTokens, "max-tokens", 0, "stop once the agent has used `N` tokens")
	cmd.Flags().Float64Var(&flags.maxCost, "max-cost", 0, "stop once the agent has cost `DOLLARS`")
	cmd.Flags().DurationVar(&flags.maxTime, "max-time", 0, "let no worker run once the loop has taken `TIME`")
	cmd.Flags().StringVar(&flags.worker, "worker", "", "the shell `COMMAND` that makes each attempt")
	cmd.Flags().StringVar(&flags.Command, "verify", "", "the `COMMAND` that defines green (default: as for check)")
	cmd.Flags().StringArrayVar(&flags.Only, "only", nil, "work only on the failure with this `ID`, or those under this path; may be repeated")
	cmd.Flags().IntVar(&flags.maxIterations, "max-iterations", 0, "stop after `N` attempts (default 10)")
	cmd.Flags().DurationVar(&flags.workerTimeout, "worker-timeout", 0, "end a worker that runs for longer than `TIME` (default 30m)")
	cmd.Flags().BoolVar(&flags.Step, "step", false, "judge your own edits since the last call, and start no worker")
	cmd.Flags().StringVar(&flags.Note, "note", "", "the `TEXT` that the log gives as this step's hypothesis")
	cmd.Flags().BoolVar(&flags.Worktree, "worktree", false, "work in a new git work tree, beside this one")
	cmd.Flags().IntVar(&flags.Issue, "issue", 0, "claim issue `N`, and solve it in a work tree")
	cmd.Flags().StringVar(&flags.Chunk, "chunk", "", "keep the loop's state in this chunk.json `FILE`")
	cmd.Flags().BoolVar(&flags.Resume, "resume", false, "carry on with the last run, after a crash or a wait")
	cmd.Flags().BoolVar(&flags.Retry, "retry", false, "carry on after a stop, with your edits and new attempts")
	cmd.Flags().StringVar(&flags.skip, "skip", "", "end the last run as unverified, for this `REASON`")
	cmd.Flags().BoolVar(&flags.abandon, "abandon", false, "undo the last run's changes, and keep them as a patch")
	cmd.Flags().StringVar(&flags.answer, "answer", "", "the `FILE` for a detached step's answer")
	_ = cmd.Flags().MarkHidden("answer") // it was just bound
	return cmd
}

// apply lays the flags that were given over the settings.
func (f *fixFlags) apply(cmd *cobra.Command, settings *config.Config) error {
	given := cmd.Flags().Changed
	if (given("worker") || given("agent")) && (f.worker != settings.Worker || f.agent != settings.Agent) {
		if f.agent != settings.Agent && (settings.Agent != "" || given("worker")) { // the settings' model is another's
			settings.Model, settings.Effort, settings.EscalateModel, settings.EscalateEffort = "", "", "", ""
		}
		settings.Worker, settings.Agent = f.worker, f.agent
	}
	settings.Model, settings.Effort = cmp.Or(f.model, settings.Model), cmp.Or(f.effort, settings.Effort)
	settings.MaxTokens, settings.MaxCost, settings.MaxTime.Duration = cmp.Or(f.maxTokens, settings.MaxTokens), cmp.Or(f.maxCost, settings.MaxCost), cmp.Or(f.maxTime, settings.MaxTime.Duration)
	if given("max-iterations") {
		settings.MaxIterations = f.maxIterations
	}
	if given("worker-timeout") {
		settings.WorkerTimeout.Duration = f.workerTimeout
	}
	switch {
	case given("worker") && given("agent"):
		return errors.New("--agent and --worker both name the worker; choose one")
	case given("worker") && strings.TrimSpace(f.worker) == "", given("agent") && f.agent == "":
		return errors.New("no worker is named\npass --agent HOST, or --worker COMMAND, which gets its prompt on standard input")
	case given("max-tokens") && f.maxTokens <= 0, given("max-cost") && !(f.maxCost > 0), given("max-time") && f.maxTime <= 0:
		return errors.New("a budget must be above zero; leave the flag out for none")
	case settings.Worker != "" && (f.model+f.effort != "" || settings.MaxTokens > 0 || settings.MaxCost > 0):
		return errors.New("a model, an effort and a budget of tokens or dollars need --agent, since nofudge cannot see into a --worker command")
	case shell.Check(settings.Worker) != nil:
		return fmt.Errorf("the worker is not a valid shell command: %w", shell.Check(settings.Worker))
	case given("verify") && f.Command == "":
		return errors.New("--verify is empty; name a command, or leave the flag out")
	case settings.MaxIterations < 1:
		return errors.New("--max-iterations must be at least 1; to run the checks without a worker, use nofudge check")
	case settings.WorkerTimeout.Duration <= 0:
		return errors.New("--worker-timeout must be a positive length of time, such as 90s or 10m")
	}
	return nil
}

// conflict returns an error for flags that cannot go together.
func (f *fixFlags) conflict(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch choices := slices.DeleteFunc([]string{"resume", "retry", "skip", "abandon"}, func(name string) bool { return !given(name) }); {
	case len(args) > 1:
		return fmt.Errorf("unexpected argument %q\nquote a command as one word, as in --worker 'my-agent --headless'", args[1])
	case len(choices) > 1:
		return fmt.Errorf("--%s and --%s both say what becomes of the last run; choose one", choices[0], choices[1])
	case f.Step && (given("worker") || given("agent") || given("skip") || f.abandon):
		return errors.New("with --step the caller makes the attempts and no worker starts; leave out --worker, --agent, --skip and --abandon")
	case given("note") && !f.Step:
		return errors.New("--note describes a step; add --step")
	case given("issue") && f.Issue < 1:
		return errors.New("--issue takes the number of an issue")
	}
	return nil
}

func (a *app) runFix(cmd *cobra.Command, args []string, flags *fixFlags) (err error) {
	r, ctx := flags.fixRequest, cmd.Context()
	if err := flags.conflict(cmd, args); err != nil {
		return err
	} else if r.Workspace, err = check.Open(a.dir); err != nil {
		return err
	}
	r.Bundle, r.Checks, r.Progress, r.Say = append(args, "")[0], flags.Request, a.progress(), a.say
	r.Override = func(settings *config.Config) error { return flags.apply(cmd, settings) }
	var report fix.Report
	switch {
	case flags.answer != "":
		report, err = fix.Run(ctx, r)
		return fix.Answer(flags.answer, report, err)
	case r.Step:
		self, _ := os.Executable() // without it, the step fails to start and says so
		report, err = fix.Detached(ctx, r, a.stderr, func(file string) []string {
			return slices.Insert(slices.Concat([]string{self}, a.args), 2+slices.Index(a.args, "fix"), "--answer="+file)
		})
	case cmd.Flags().Changed("skip"):
		report, err = fix.Skip(ctx, r, flags.skip)
	case flags.abandon:
		report, err = fix.Abandon(ctx, r)
	default:
		report, err = fix.Run(ctx, r)
	}
	for err == nil {
		asks := len(report.Choices) > 0 && !a.json && !r.Step && a.canAsk()
		if err = a.finish(report.Verdict, report, func(p *page) { printFix(p, report, !asks) }); report.Interrupted {
			a.exit = exitInterrupted
		}
		if err != nil || !asks {
			return err
		}
		if report, err = a.choose(ctx, r); report.Verdict == "" {
			return err
		}
	}
	return err
}

// say tells the user something at once.
func (a *app) say(line string) { _, _ = fmt.Fprintln(a.stderr, text.Line(line, 500)) }

func printFix(p *page, report fix.Report, withChoices bool) {
	if p.line(""); report.Prompt != "" {
		p.line("%s", report.Prompt)
		report.Failures, report.Changed, report.Undone = nil, nil, nil // the prompt has them
	}
	for _, change := range report.Changed {
		if change.Unexplained() {
			p.line("unexplained: %s was %s; no failure points to it, and the worker gave no reason", text.Line(change.Path, 200), change.How)
		}
	}
	if n := len(report.Failures); report.Verdict == result.NoWorse && n > 3 {
		p.line("%s left as they were; nofudge check shows them\n", text.Plural(n, "failure"))
	} else {
		p.failures(report.Failures)
	}
	p.judgement(report.Judgement)
	if report.Undone != nil {
		p.line("undone in this run, and kept as %s: %s", report.Undone.Patch, text.Line(strings.Join(report.Undone.Files, ", "), 300))
		if report.Undone.Commit != "" {
			p.line("the commit %.10s left the branch, and is kept as refs/nofudge/undone/%s", report.Undone.Commit, report.Undone.Name)
		}
	}
	if report.Diagnosis != "" {
		p.line("the worker said:\n  %s\n", strings.ReplaceAll(report.Diagnosis, "\n", "\n  "))
	}
	for i, attempt := range report.Attempts {
		if len(report.Attempts) > 1 && report.Prompt == "" {
			p.line("attempt %d, %s", i+1, attempt)
		}
	}
	const shown = 20
	for _, change := range report.Changed[:min(len(report.Changed), shown)] {
		p.line("%s", strings.TrimSuffix(change.How+" "+text.Line(change.Path, 200)+": "+change.Why, ": "))
	}
	if len(report.Changed) > shown {
		p.line("and %s more", text.Plural(len(report.Changed)-shown, "file"))
	}
	p.caveats(report.NotRun, report.Caveats)
	if report.Agent != "" && report.Iterations > 0 {
		p.line("%s used %s", report.Agent, report.Usage)
	}
	if report.Prompt == "" && report.Iterations > 0 {
		p.line("took: %s", text.Duration(time.Duration(report.Seconds*float64(time.Second))))
	}
	if report.Metric != nil {
		p.line("metric: %s", report.Metric)
	}
	for _, file := range [][2]string{{"work tree", report.Worktree}, {"report", report.RunReport}, {"log", report.Log}} {
		if file[1] != "" {
			p.line("%s: %s", file[0], file[1])
		}
	}
	p.verdict(report.Verdict, report.Reason+", after "+text.Plural(report.Iterations, "attempt"))
	p.prose("", "%s", report.Next)
	for _, choice := range report.Choices {
		if withChoices {
			p.line("  %-26s %s", choice.Command, choice.Does)
		}
	}
}
