package cli

import (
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
	worker        string
	only          []string
	maxIterations int
	workerTimeout time.Duration
}

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	cmd := &cobra.Command{
		Use:   "fix --worker COMMAND",
		Short: "Drive a coding agent until the checks pass three times in a row",
		Long: "Runs the checks, hands the dossiers to a fresh worker, and checks again, until\n" +
			"they pass three times in a row or the loop stops. The worker is a shell command\n" +
			"that reads its prompt on standard input. An attempt that weakens a check is\n" +
			"undone. Nothing is committed.\n\n" +
			"Exits 0 when green, 75 when waiting on the environment, and otherwise 1.",
		Example: "  nofudge fix --worker 'codex exec --sandbox workspace-write -'\n" +
			"  nofudge fix --worker ./agent.sh --verify 'make check' --max-iterations 4",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q\nquote a command as one word, as in --worker 'my-agent --headless'", args[0])
			}
			return a.runFix(cmd, &flags)
		},
	}
	flags.bind(cmd)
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
	if given("worker") {
		settings.Worker = f.worker
	}
	if given("max-iterations") {
		settings.MaxIterations = f.maxIterations
	}
	if given("worker-timeout") {
		settings.WorkerTimeout.Duration = f.workerTimeout
	}
	switch {
	case strings.TrimSpace(settings.Worker) == "":
		return errors.New("no worker is named\npass --worker COMMAND, or set worker in " + config.File + "; the command gets its prompt on standard input")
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
	report, err := fix.Run(cmd.Context(), fix.Options{Workspace: workspace, Settings: settings, Selection: selection, Progress: a.progress(), Only: flags.only})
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
	p.line("log: %s", report.Log)
	p.verdict(report.Verdict, report.Reason+", after "+text.Plural(report.Iterations, "attempt"))
	p.line("%s", report.Next)
}
