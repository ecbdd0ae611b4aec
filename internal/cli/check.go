package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/triage"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// selectionFlags choose the checks, for every command that runs them.
type selectionFlags struct{ check.Request }

func (f *selectionFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.Tier), "tier", string(config.TierDone), "run the checks up to `TIER`: edit, done or ci")
	flags.StringArrayVar(&f.Names, "name", nil, "run only the check with this `NAME`; may be repeated")
	flags.DurationVar(&f.Timeout, "timeout", 0, "end a check that runs for longer than `TIME` (default 30m)")
}

// commandAfterDashes reads the words after --. One word is a line for the shell; several are a
// program and its arguments.
func commandAfterDashes(cmd *cobra.Command, args []string) (string, error) {
	switch {
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
		return "", fmt.Errorf("unexpected argument %q\nto run it as the command, write: %s -- %s", args[0], cmd.CommandPath(), shell.Join(args...))
	case len(args) == 1 && args[0] == "", len(args) == 0 && cmd.ArgsLenAtDash() == 0:
		return "", errors.New("the command after -- is empty; name one, or leave out the dashes")
	}
	return commandLine(args), nil
}

func commandLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return shell.Join(words...)
}

func (a *app) checkCommand() *cobra.Command {
	var flags selectionFlags
	cmd := &cobra.Command{
		Use:   "check [-- COMMAND...]",
		Short: "Run the project's checks, and write a dossier for each failure",
		Long: "Runs the project's checks once, and writes a dossier for each failure. Without a\n" +
			"COMMAND it takes the checks in nofudge.toml, or else finds the test command.\n\n" +
			"Exits 0 when green, 1 when red, and 75 when the environment is at fault.",
		Example: "  nofudge check\n  nofudge check --changed --tier edit\n  nofudge check -- go test -race ./...",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.Command, err = commandAfterDashes(cmd, args); err != nil {
				return err
			}
			if flags.Base != "" && !flags.Changed {
				return errors.New("--base says what --changed compares with; add --changed")
			}
			return a.runCheck(cmd, &flags)
		},
	}
	flags.bind(cmd)
	cmd.Flags().BoolVar(&flags.Changed, "changed", false, "run only the checks whose paths changed")
	cmd.Flags().StringVar(&flags.Base, "base", "", "compare with the merge base with `REV`")
	return cmd
}

func (a *app) runCheck(cmd *cobra.Command, flags *selectionFlags) error {
	workspace, settings, err := a.open()
	if err != nil {
		return err
	}
	selection, err := workspace.Select(settings, flags.Request)
	if err != nil {
		return err
	}
	session, err := check.NewSession(workspace.Root)
	if err != nil {
		return err
	}
	defer session.Close()
	session.Quarantines = settings.Quarantines
	outcome, err := session.Check(cmd.Context(), selection, check.Options{}, a.progress())
	if err != nil {
		return err
	}
	outcome.Verdict = outcome.Excused()
	document := checkDocument{outcome, selection.Base}
	return a.finishForCI(workspace.Root, triage.Input{Failures: outcome.Failures}, outcome.Verdict, document, func(p *page) {
		p.failures(outcome.Failures)
		if selection.Base != nil {
			p.line("base: %s", selection.Base)
		}
		p.caveats(outcome.NotRun, outcome.Notes)
		p.verdict(outcome.Verdict, describeOutcome(outcome))
	})
}

func describeOutcome(outcome *check.Outcome) string {
	if len(outcome.Checks) == 0 {
		return "no check covers the files that changed, so none ran"
	}
	detail := describeCounts(outcome.Counts, outcome.Failures)
	ran := text.Line(outcome.Command, 60)
	if len(outcome.Checks) > 1 {
		ran = text.Plural(len(outcome.Checks), "check")
	}
	if detail == "" {
		detail = "exit 0"
	}
	return fmt.Sprintf("%s (%s, %s)", detail, ran, text.Duration(outcome.Took()))
}

// describeCounts is the runner's tally, after the failures that are not tests.
func describeCounts(counts result.Counts, failures []result.Failure) string {
	tally := dossier.Tally(counts)
	if len(failures) == 0 || counts.Failed+counts.Flaky > 0 {
		return tally
	}
	problems := text.Plural(len(failures), "error")
	if tally == "" {
		return problems
	}
	return problems + ", " + tally
}
