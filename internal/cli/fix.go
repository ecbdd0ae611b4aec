package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	cmd := &cobra.Command{
		Use:   "fix [BUNDLE] [--agent HOST | --worker COMMAND | --step]",
		Short: "Have a coding agent make the failing tests pass",
		Long: "Runs the checks, gives the failures to a coding agent, and checks again, until\n" +
			"they pass three times in a row or the attempts run out. It uses an agent that\n" +
			"is installed here, or a --worker: any command that reads a prompt on standard\n" +
			"input. An attempt that weakens a check is undone. Nothing is committed.\n\n" +
			"To work towards a goal, name an --issue, or a BUNDLE from nofudge loop new.\n\n" +
			"Exits 0 when green, 75 when the environment is at fault, and otherwise 1.",
		Example: examples(
			"nofudge fix",
			"nofudge fix -- pytest tests/cart",
			"nofudge fix --agent claude --model sonnet --max-cost 2",
			"nofudge fix --worker ./agent.sh --verify 'make check' --max-iterations 4",
			"nofudge fix faster-search --worktree",
			"nofudge fix --step --note 'the quantity was ignored'",
			"nofudge fix --resume",
		),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runFix(cmd, args, &flags) },
	}
	flags.bind(cmd)
	return cmd
}

func (a *app) runFix(cmd *cobra.Command, args []string, flags *fixFlags) error {
	ctx := cmd.Context()
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	args, command := splitFixArguments(workspace, args, cmd.ArgsLenAtDash())
	if err := flags.checkUsage(args); err != nil {
		return err
	}
	if len(command) > 0 {
		if flags.given("verify") {
			return errors.New("--verify and the words after -- both name the command; keep one")
		}
		flags.checks.Command = commandLine(command)
	}
	request := flags.request
	request.Workspace = workspace
	request.Bundle = firstOr(args, "")
	request.Checks = flags.checks.Request
	request.Progress = a.progress()
	request.Say = a.say
	request.Override = flags.overrideSettings

	var report fix.Report
	switch {
	case flags.answerFile != "":
		report, err = fix.Run(ctx, request)
		return fix.Answer(flags.answerFile, report, err)
	case request.Step:
		report, err = fix.Detached(ctx, request, a.stderr, a.backgroundStepCommand)
	case flags.given("skip"):
		report, err = fix.Skip(ctx, request, flags.skipReason)
	case flags.abandon:
		report, err = fix.Abandon(ctx, request)
	default:
		report, err = fix.Run(ctx, request)
	}
	if err != nil {
		return err
	}
	return a.finishFix(ctx, request, report)
}

// splitFixArguments parts the arguments at --, which is at the index dashes, or is absent if that is negative.
// A lone argument that names a bundle is the bundle, wherever it stands.
func splitFixArguments(workspace check.Workspace, args []string, dashes int) (before, command []string) {
	if dashes < 0 {
		return args, nil
	}
	if len(args) == 1 {
		if _, err := bundle.Find(workspace.Root, workspace.Dir, args[0]); err == nil {
			return args, nil
		}
	}
	return args[:dashes], args[dashes:]
}

// backgroundStepCommand returns the command that runs this same step in a background process, which
// writes its report to answerFile.
func (a *app) backgroundStepCommand(answerFile string) []string {
	self, _ := os.Executable() // If this fails, the step fails to start, and reports that.
	afterFix := slices.Index(a.args, "fix") + 1
	return slices.Concat([]string{self}, a.args[:afterFix], []string{"--answer=" + answerFile}, a.args[afterFix:])
}

// finishFix prints the report. If the run has stopped and a person is at the terminal, it asks them
// what to do, and then prints the report of what they chose.
func (a *app) finishFix(ctx context.Context, request fix.Request, report fix.Report) error {
	interactive := !a.json && !request.Step && a.canAsk()
	for {
		showMenu := interactive && len(report.Choices) > 0
		err := a.finish(report.Verdict, report, func(p *page) {
			printFixReport(p, report)
			if !showMenu {
				printChoices(p, report)
			}
		})
		if report.Interrupted {
			a.exitCode = exitInterrupted
		}
		if err != nil || !showMenu {
			return err
		}
		report, err = a.askAboutStoppedRun(ctx, request)
		leftAsItIs := report.Verdict == ""
		if err != nil || leftAsItIs {
			return err
		}
	}
}

func printFixReport(p *page, report fix.Report) {
	p.blankLine()
	// With --step, the report holds a prompt for the caller, which already has these three parts.
	if report.Prompt != "" {
		p.line("%s", report.Prompt)
		report.Failures = nil
		report.Changed = nil
		report.Undone = nil
	}
	p.review(report.Judgement)
	printUnexplainedChanges(p, report)
	printRemainingFailures(p, report)
	p.otherNotes(report.Judgement)
	p.findings(report.Judgement)
	printUndoneWork(p, report)
	printAttempts(p, report)
	printChangedFiles(p, report)
	p.notRun(report.NotRun)
	p.notes(report.Caveats)
	printMeasurements(p, report)
	printPathIfSet(p, "work tree", report.Worktree)
	printPathIfSet(p, "report", report.RunReport)
	printPathIfSet(p, "log", report.Log)
	p.verdict(report.Verdict, report.Reason+", after "+text.Plural(report.Iterations, "attempt")+
		reviewSuffix(report.Review))
	p.prose("", "%s", report.Next)
}

func printUnexplainedChanges(p *page, report fix.Report) {
	for _, change := range report.Changed {
		if change.Unexplained() {
			p.line("unexplained: %s was %s; no failure points to it, and the worker gave no reason",
				text.Line(change.Path, 200), change.How)
		}
	}
}

// printRemainingFailures lists the failures. After no-worse they were not this run's task, so it only
// counts them if there are many.
func printRemainingFailures(p *page, report fix.Report) {
	const maxUnrelatedFailures = 3
	if report.Verdict == result.NoWorse && len(report.Failures) > maxUnrelatedFailures {
		p.line("%s left as they were; nofudge check shows them\n", text.Plural(len(report.Failures), "failure"))
		return
	}
	// The failures that the run began with were its very task, so they are shown in full like any other.
	remaining := slices.Clone(report.Failures)
	for i := range remaining {
		remaining[i].Origin = ""
	}
	p.failures(remaining)
}

func printUndoneWork(p *page, report fix.Report) {
	undone := report.Undone
	if undone == nil {
		return
	}
	if len(undone.Files) > 0 {
		p.line("undone in this run, and kept as %s: %s", undone.Patch, text.Line(strings.Join(undone.Files, ", "), 300))
	}
	if undone.Commit != "" {
		p.line("the commit %.10s left the branch, and is kept as refs/nofudge/undone/%s", undone.Commit, undone.Name)
	}
}

// printAttempts gives the worker's diagnosis, and the outcome of each attempt if there were several.
func printAttempts(p *page, report fix.Report) {
	if report.Diagnosis != "" {
		p.line("the worker said:\n  %s\n", strings.ReplaceAll(report.Diagnosis, "\n", "\n  "))
	}
	if len(report.Attempts) <= 1 || report.Prompt != "" {
		return
	}
	for i, attempt := range report.Attempts {
		p.line("attempt %d, %s", i+1, attempt)
	}
}

func printChangedFiles(p *page, report fix.Report) {
	const maxFiles = 20
	for _, change := range report.Changed[:min(len(report.Changed), maxFiles)] {
		p.line("%s", withDetail(change.How+" "+text.Line(change.Path, 200), change.Why))
	}
	if len(report.Changed) > maxFiles {
		p.line("and %s more", text.Plural(len(report.Changed)-maxFiles, "file"))
	}
}

// printMeasurements gives what the agent used, the time that the run took, and the bundle's metric.
func printMeasurements(p *page, report fix.Report) {
	if report.Agent != "" && report.Iterations > 0 {
		p.line("%s used %s", report.Agent, report.Usage)
	}
	if report.Prompt == "" && report.Iterations > 0 {
		p.line("took: %s", formatSeconds(report.Seconds))
	}
	if report.Metric != nil {
		p.line("metric: %s", report.Metric)
	}
}

func printPathIfSet(p *page, label, path string) {
	if path != "" {
		p.line("%s: %s", label, path)
	}
}

// printChoices lists the commands with which the user can carry on or end a stopped run.
func printChoices(p *page, report fix.Report) {
	for _, choice := range report.Choices {
		p.line("  %-26s %s", choice.Command, choice.Does)
	}
}
