package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/audit"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/install"
	loops "github.com/nofudge/nofudge/internal/judge/audit"
)

type auditFlags struct {
	base, source string
	// loopToFix is the value of --fix.
	loopToFix   string
	run, dryRun bool
	timeout     time.Duration
}

// weakestLoop is the value that --fix has when it names no loop.
const weakestLoop = "weakest"

func (a *app) auditCommand() *cobra.Command {
	const loopsOnFirstLine = 5
	buildable := audit.Buildable()
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit [--run] [--fix [LOOP]]",
		Short: "List the checks that a project has and lacks, and add one",
		Long: "Looks for eight feedback loops, which are ways to learn of a mistake, such as\n" +
			"git hooks and CI. It lists each with its real command or a proposal. It reads\n" +
			"the scripts, hooks and workflows, and runs nothing without --run.\n\n" +
			"--fix takes " + strings.Join(buildable[:loopsOnFirstLine], ", ") + ",\n" +
			strings.Join(buildable[loopsOnFirstLine:], ", ") + ".\nIt only adds.\n\n" +
			"Exits 1 if a loop is weak or missing, or can be bypassed. Exits 0 after a fix.",
		Example: examples(
			"nofudge audit",
			"nofudge audit --run",
			"nofudge audit --fix",
			"nofudge audit --fix nightly --dry-run",
		),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.readArgs(args); err != nil {
				return err
			}
			return a.runAudit(cmd.Context(), flags)
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.loopToFix, "fix", "", "build the first fix for the weakest loop, or for a named `LOOP`")
	set.Lookup("fix").NoOptDefVal = weakestLoop
	set.BoolVar(&flags.dryRun, "dry-run", false, "show the fix, and write nothing")
	set.StringVar(&flags.source, "source", "", "have the CI job get nofudge from the repository or archive at `URL`")
	set.BoolVar(&flags.run, "run", false,
		"time the local checks in a scratch copy, and break a file to see each one fail")
	set.DurationVar(&flags.timeout, "timeout", 5*time.Minute, "end a check that runs for longer than `TIME`")
	set.StringVar(&flags.base, "base", "", "look for bypasses since the merge base with `REV`")
	return cmd
}

// readArgs takes the loop's name from "--fix LOOP". The flag's value is optional, so the parser
// passes the name on as an argument.
func (f *auditFlags) readArgs(args []string) error {
	switch {
	case f.source != "" && f.loopToFix == "":
		return errors.New("--source goes with --fix ci")
	case len(args) == 1 && f.loopToFix == weakestLoop:
		f.loopToFix = args[0]
	case len(args) > 0:
		last := args[len(args)-1]
		return fmt.Errorf("unexpected argument %q\nto build one loop, write: nofudge audit --fix LOOP", last)
	case f.dryRun && f.loopToFix == "":
		return errors.New("--dry-run goes with --fix")
	}
	return nil
}

func (a *app) runAudit(ctx context.Context, flags auditFlags) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	options := audit.Options{Workspace: workspace, Base: flags.base}
	if flags.run {
		options.Trying = &audit.TrialOptions{Timeout: flags.timeout, Progress: a.progress()}
	}
	report, err := audit.Run(ctx, options)
	if err != nil {
		return err
	}
	if flags.loopToFix == weakestLoop {
		flags.loopToFix = report.Weakest // This is empty if every loop is present.
	}
	if flags.loopToFix != "" {
		return a.buildLoop(ctx, workspace, flags, report)
	}
	hasProblems := report.Weakest != "" || len(report.Bypasses) > 0
	return a.finish(redIf(hasProblems), report, func(p *page) { printAuditReport(p, report) })
}

// buildLoop builds one feedback loop, and audits the project again to show the effect.
func (a *app) buildLoop(ctx context.Context, workspace check.Workspace, flags auditFlags, before audit.Report) error {
	options := audit.BuildOptions{DryRun: flags.dryRun, Source: flags.source, Version: buildVersion()}
	built, err := audit.Build(workspace, flags.loopToFix, options)
	if err != nil {
		return err
	}
	if flags.loopToFix == loops.StaticChecks && install.HasSkill(workspace.Root, "project-guardrails") {
		built.Steps = append(built.Steps,
			"your project-guardrails skill is installed; have your agent use it to set up the static checks in full")
	}
	after, err := audit.Run(ctx, audit.Options{Workspace: workspace, Base: flags.base})
	if err != nil {
		return err
	}
	after.Trials = before.Trials // The second audit runs no checks.
	return a.finish(result.Green, auditDocument{Report: after, Built: &built}, func(p *page) {
		printBuiltLoop(p, built, after, flags.dryRun)
	})
}

func printBuiltLoop(p *page, built audit.Built, after audit.Report, dryRun bool) {
	for _, change := range built.Changed {
		p.line("%s", change.Diff)
	}
	if len(built.Steps) > 0 {
		p.prose("  ", "Only you can do the rest:\n- %s\n", strings.Join(built.Steps, "\n- "))
	}
	files := text.Plural(len(built.Changed), "file")
	if dryRun {
		p.line("%s: %s would change; nothing was written", built.Name, files)
		return
	}
	p.line("%s: %s changed", built.Name, files)
	for _, loop := range after.Loops {
		if loop.Name == built.Name {
			p.prose("  ", "the audit now rates %s as %s", loop.Name, withDetail(string(loop.Status), loop.Why))
			break
		}
	}
}

func printAuditReport(p *page, report audit.Report) {
	for _, loop := range report.Loops {
		printFeedbackLoop(p, loop)
	}
	printTrials(p, report)
	p.blankLine()
	if report.Base != nil {
		p.line("base: %s\n", report.Base)
	}
	for _, bypass := range report.Bypasses {
		p.finding(bypass, bypass.Rule, boldYellow)
	}
	p.notes(report.Notes)
	if report.Weakest == "" {
		p.line("all eight loops are present")
		return
	}
	p.prose("  ", "weakest: %s, since %s\nto add it, run: nofudge audit --fix", report.Weakest, report.Why)
}

func printFeedbackLoop(p *page, loop loops.Loop) {
	_, _ = fmt.Fprintf(p, "%-18s ", loop.Name) // a page is kept in memory
	p.label(loopStyle(loop.Status), fmt.Sprintf("%-8s", loop.Status))
	p.line("%s", strings.TrimRight(" "+text.Line(loop.Command, 120), " "))

	printDetail := func(prefix, detail string) {
		if detail != "" {
			p.prose("    ", "  %s%s", prefix, text.Line(detail, 240))
		}
	}
	printDetail("runs ", loop.Runs)
	printDetail("at ", formatPlace(loop.File, loop.Line))
	printDetail("", loop.Why)
	printDetail("proposed: ", loop.Proposed)
}

func loopStyle(status loops.Status) style {
	switch status {
	case loops.Present:
		return green
	case loops.Weak:
		return yellow
	}
	return red
}

// printTrials gives the results of --run: how long each check took, and whether it caught its planted fault.
func printTrials(p *page, report audit.Report) {
	if len(report.Trials) > 0 {
		p.blankLine()
	}
	for _, trial := range report.Trials {
		advice := ""
		if trial.Place != "" {
			advice = "; it suits " + string(trial.Place)
		}
		p.prose("    ", "%s  %s", text.Line(trial.Command, 120), formatSeconds(trial.Seconds))
		p.prose("    ", "  %s: %s%s", trial.Outcome, trial.Detail, advice)
	}
}
