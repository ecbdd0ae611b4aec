package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/triage"
)

type gateFlags struct {
	checks                        selectionFlags
	scope                         scopeFlags
	prove, allowInherited, status bool
}

func (a *app) gateCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "gate [-- COMMAND...]",
		Short: "Give the whole verdict on a change",
		Long: "A change is green when the checks pass, every test of the base still runs, no\n" +
			"check is weakened, the base's tests pass against the new source, and the pass\n" +
			"repeats three times.\n\n" +
			"Exits 0 for green and no-worse, 75 when waiting on the environment, and\n" +
			"otherwise 1.",
		Example: "  nofudge gate\n  nofudge gate --base origin/main --prove",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.checks.Command, err = commandAfterDashes(cmd, args); err != nil {
				return err
			}
			if flags.status {
				return a.gateStatus()
			}
			return a.runGate(cmd, &flags)
		},
	}
	flags.checks.bind(cmd)
	flags.scope.bind(cmd)
	cmd.Flags().BoolVar(&flags.prove, "prove", false, "require the new and changed tests to fail against the old source")
	cmd.Flags().BoolVar(&flags.allowInherited, "allow-inherited", false, "let through the failures that the base has too; the verdict is then no-worse")
	cmd.Flags().BoolVar(&flags.status, "status", false, "run nothing, and say whether the last verdict still stands")
	return cmd
}

func (a *app) runGate(cmd *cobra.Command, flags *gateFlags) error {
	scope, err := a.scope(&flags.scope)
	if err != nil {
		return err
	}
	workspace, settings, err := a.open()
	if err != nil {
		return err
	}
	repo, err := workspace.Repo("gate compares with a commit")
	if err != nil {
		return err
	}
	selection, err := workspace.Select(settings, flags.checks.Request)
	if err != nil {
		return err
	}
	report, err := gate.Run(cmd.Context(), repo, gate.Options{
		Scope: scope, Selection: selection, Progress: a.progress(), Prove: flags.prove, AllowInherited: flags.allowInherited,
	})
	if err != nil {
		return err
	}
	verdict, document := a.judged(&flags.scope, report.Verdict, report.RailsReport, report)
	return a.finishForCI(repo.Root, triage.Input{Failures: report.Failures, Findings: report.Findings, Notes: report.Notes}, verdict, document, func(p *page) {
		p.line("")
		p.failures(report.Failures)
		p.judgement(report.Judgement)
		p.caveats(report.NotRun, report.Caveats)
		p.line("base: %s", report.Base)
		p.verdict(report.Verdict, report.Reason+advisoryMark(report.RailsReport))
	})
}

func (a *app) gateStatus() error {
	repo, err := a.repo("gate records its verdict in the git directory")
	if err != nil {
		return err
	}
	last, stands, err := gate.LastRecord(repo)
	if err != nil {
		return err
	}
	document := gateStatusDocument{last, stands}
	verdict := map[bool]result.Verdict{true: last.Verdict, false: result.Red}[stands]
	return a.finish(verdict, document, func(p *page) {
		switch when := last.At.Local().Format(time.DateTime); {
		case last.Verdict == "":
			p.line("no verdict is on record; run nofudge gate")
		case !stands:
			p.line("files have changed since the verdict of %s, so it is void; run nofudge gate", when)
		default:
			p.line("base: %s", last.Base)
			p.verdict(last.Verdict, "given at "+when+" for "+last.Command+", and no file has changed since")
		}
	})
}
