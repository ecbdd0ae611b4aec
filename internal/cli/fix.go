package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/fix"
)

type fixFlags struct {
	selectionFlags
	worker               string
	agent, model, effort string
	maxTokens            int
	maxCost              float64
	maxTime              time.Duration
	only                 []string
	maxIterations        int
	workerTimeout        time.Duration
}

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	cmd := &cobra.Command{
		Use:   "fix [--agent HOST | --worker COMMAND]",
		Short: "Drive a coding agent until the checks pass three times in a row",
		Long: "Runs the checks, hands the dossiers to a fresh worker, and checks again, until\n" +
			"they pass three times in a row or the loop stops. The worker is an agent that\n" +
			"is installed here, or any shell command that reads its prompt on standard input.\n" +
			"An attempt that weakens a check is undone. Nothing is committed.\n\n" +
			"Exits 0 when green, 75 when waiting on the environment, and otherwise 1.",
		Example: "  nofudge fix\n  nofudge fix --agent claude --model sonnet --max-cost 2\n" +
			"  nofudge fix --worker ./agent.sh --verify 'make check' --max-iterations 4",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q\nquote a command as one word, as in --worker 'my-agent --headless'", args[0])
			}
			return a.runFix(cmd, &flags)
		},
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
	cmd.Flags().StringArrayVar(&flags.only, "only", nil, "work only on the failure with this `ID`, or those under this path; may be repeated")
	cmd.Flags().IntVar(&flags.maxIterations, "max-iterations", 0, "stop after `N` attempts (default 10)")
	cmd.Flags().DurationVar(&flags.workerTimeout, "worker-timeout", 0, "end a worker that runs for longer than `TIME` (default 30m)")
	return cmd
}

// apply lays the flags that were given over the settings.
func (f *fixFlags) apply(cmd *cobra.Command, settings *config.Config) error {
	given := cmd.Flags().Changed
	if given("worker") || given("agent") {
		if f.agent != settings.Agent && (settings.Agent != "" || given("worker")) { // the settings' model is another's
			settings.Model, settings.Effort = "", ""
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

func (a *app) runFix(cmd *cobra.Command, flags *fixFlags) error {
	workspace, settings, err := a.open()
	if err != nil {
		return err
	}
	if err := flags.apply(cmd, &settings); err != nil {
		return err
	}
	selection, err := flags.selection(workspace, settings)
	if err != nil {
		return err
	}
	options := fix.Options{Workspace: workspace, Settings: settings, Selection: selection, Progress: a.progress(), Only: flags.only}
	if settings.Worker == "" {
		if options.Agent, err = fix.ChooseAgent(workspace.Root, settings); err != nil {
			return err
		}
		plainProgress{a.stderr}.End("worker: " + options.Agent.String())
	}
	report, err := fix.Run(cmd.Context(), options)
	if err != nil {
		return err
	}
	err = a.finish(report.Verdict, report, func(p *page) { printFix(p, report) })
	if report.Interrupted {
		a.exit = exitInterrupted
	}
	return err
}

func printFix(p *page, report fix.Report) {
	p.line("")
	for _, change := range report.Changed {
		if change.Unexplained() {
			p.line("unexplained: %s was %s, though no failure leads there", text.Line(change.Path, 200), change.How)
		}
	}
	p.failures(report.Failures)
	p.judgement(report.Judgement)
	if report.Undone != nil {
		p.line("undone, and kept as %s", report.Undone.Patch)
	}
	if report.Diagnosis != "" {
		p.line("the worker said:\n  %s\n", strings.ReplaceAll(report.Diagnosis, "\n", "\n  "))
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
	p.line("log: %s", report.Log)
	p.verdict(report.Verdict, report.Reason+", after "+text.Plural(report.Iterations, "attempt"))
	p.line("%s", report.Next)
}
