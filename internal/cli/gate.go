package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/triage"
	"github.com/nofudge/nofudge/internal/judge/markdown"
)

type gateFlags struct {
	checks                        selectionFlags
	scope                         scopeFlags
	prove, allowInherited, status bool
	markdown                      bool
	markdownFile                  string
}

func (a *app) gateCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "gate [-- COMMAND...]",
		Short: "Judge a change: do the tests pass, with none weakened?",
		Long: "Compares your work with its base, which is where your branch left the default\n" +
			"branch. The change is green when the checks pass, no test was weakened, and\n" +
			"the tests that it affects pass twice more. A test that changed or went together\n" +
			"with its code is shown for review.\n\n" +
			"Exits 0 for green and no-worse, 75 when the environment is at fault, and\n" +
			"otherwise 1.",
		Example: examples("nofudge gate", "nofudge gate --base origin/main --prove"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.checks.readCommand(cmd, args); err != nil {
				return err
			}
			if err := flags.checkOutput(a.json); err != nil {
				return err
			}
			if flags.status {
				return a.runGateStatus()
			}
			// A file that cannot be written shows before the tests run, and no earlier report outlives a crash.
			if err := a.saveMarkdown(&flags, markdown.Failed("the gate did not finish")); err != nil {
				return err
			}
			err := a.runGate(cmd.Context(), &flags)
			if err != nil {
				_ = a.saveMarkdown(&flags, markdown.Failed(gate.MaskSecrets(err.Error()))) // The first error says more.
			}
			return err
		},
	}
	flags.checks.bind(cmd)
	flags.scope.bind(cmd)
	set := cmd.Flags()
	set.BoolVar(&flags.prove, "prove", false,
		"also break the new code on purpose, and require that a test notices")
	set.BoolVar(&flags.allowInherited, "allow-inherited", false,
		"do not count failures that were there before the change; the best verdict is then no-worse")
	set.BoolVar(&flags.status, "status", false, "run nothing, and say whether the last verdict still stands")
	set.BoolVar(&flags.markdown, "markdown", false, "print the report in Markdown, for a pull request")
	set.StringVar(&flags.markdownFile, "markdown-file", "", "also write the report in Markdown to `FILE`")
	return cmd
}

func (f *gateFlags) checkOutput(json bool) error {
	if f.markdown && (json || f.scope.sarif) {
		return errors.New("--markdown, --json and --sarif all print to standard output; use --markdown-file")
	}
	if f.status && (f.markdown || f.markdownFile != "") {
		return errors.New("--status runs nothing, so it has no report in Markdown; leave it out to get one")
	}
	return nil
}

// saveMarkdown writes the file that --markdown-file names, if any.
func (a *app) saveMarkdown(flags *gateFlags, report string) error {
	if flags.markdownFile == "" {
		return nil
	}
	if err := os.WriteFile(a.resolvePath(flags.markdownFile), []byte(report), 0o644); err != nil {
		return fmt.Errorf("cannot write the report: %w; give --markdown-file a file in a folder that exists", err)
	}
	return nil
}

func (a *app) runGate(ctx context.Context, flags *gateFlags) error {
	scope, err := a.readScope(&flags.scope)
	if err != nil {
		return err
	}
	workspace, settings, err := a.openProject()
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
	report, err := gate.Run(ctx, repo, gate.Options{
		Scope:          scope,
		Selection:      selection,
		Progress:       a.progress(),
		Prove:          flags.prove,
		AllowInherited: flags.allowInherited,
	})
	if err != nil {
		return err
	}

	exitVerdict := report.Verdict
	if report.Advisory {
		exitVerdict = result.Green
	}
	var document any = report
	if flags.scope.sarif {
		document = a.useSARIF(repo, scope, report.Judgement)
	}
	ci := ciResult{
		root: repo.Root,
		problems: triage.Input{
			Failures: report.Failures, Findings: report.Findings, Review: report.Review, Notes: report.Notes,
		},
		markdown:       sync.OnceValue(func() string { return gateMarkdown(repo.Root, report) }),
		printsMarkdown: flags.markdown,
	}
	if flags.markdownFile != "" {
		if err := a.saveMarkdown(flags, ci.markdown()); err != nil {
			return err
		}
	}
	return a.finishForCI(ci, exitVerdict, document, func(p *page) { printGateReport(p, report) })
}

func gateMarkdown(root string, report gate.Report) string {
	return triage.Markdown(root, report.Base.Commit, markdown.Report{
		Verdict:     report.Verdict,
		Reason:      report.Reason + advisorySuffix(report.RailsReport),
		Judgement:   report.Judgement,
		Failures:    report.Failures,
		LinesNotRun: report.Proof.LinesNotRun,
		Survivors:   report.Proof.Survivors,
		NotRun:      describeNotRun(report.NotRun),
		Caveats:     report.Caveats,
		Base:        report.Base.String(),
	})
}

func printGateReport(p *page, report gate.Report) {
	p.blankLine()
	p.failures(report.Failures)
	p.judgement(report.Judgement)
	printLinesNotRun(p, report.Proof.LinesNotRun)
	p.notRun(report.NotRun)
	p.notes(report.Caveats)
	p.line("base: %s", report.Base)
	p.verdict(report.Verdict, report.Reason+advisorySuffix(report.RailsReport))
}

// runGateStatus says whether the gate's last verdict still applies to the files as they are.
func (a *app) runGateStatus() error {
	repo, err := a.openRepo("gate records its verdict in the git directory")
	if err != nil {
		return err
	}
	last, stands, err := gate.LastRecord(repo)
	if err != nil {
		return err
	}
	verdict := result.Red
	if stands {
		verdict = last.Verdict
	}
	return a.finish(verdict, gateStatusDocument{Record: last, Stands: stands}, func(p *page) {
		when := formatTime(last.At)
		switch {
		case last.Verdict == "":
			p.line("no verdict is on record; run nofudge gate")
		case !stands:
			p.line("files have changed since the verdict of %s, so it no longer holds; run nofudge gate", when)
		default:
			p.line("base: %s", last.Base)
			p.verdict(last.Verdict, "given at "+when+" for "+last.Command+", and no file has changed since"+
				reviewSuffix(last.Review))
		}
	})
}
