package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) loopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "loop",
		Short: "Write a goal for fix, or see where its run stands",
		Long:  "A loop bundle is a folder with a goal, and the commands that decide it.\nnofudge fix NAME runs one.",
		Example: examples(
			"nofudge loop new faster-search --template metric",
			"nofudge loop lint",
			"nofudge loop status",
		),
		Args: cobra.NoArgs,
		RunE: showHelp,
	}
	cmd.AddCommand(a.loopNewCommand())
	cmd.AddCommand(&cobra.Command{
		Use:     "lint [BUNDLE...]",
		Short:   "Find ways for a bundle to pass without its goal being met",
		Example: examples("nofudge loop lint", "nofudge loop lint loops/total --json"),
		RunE:    a.runLoopLint,
	})
	cmd.AddCommand(&cobra.Command{
		Use:     "status",
		Short:   "Show where the last run stands",
		Example: examples("nofudge loop status"),
		Args:    cobra.NoArgs,
		RunE:    a.runLoopStatus,
	})
	cmd.AddCommand(&cobra.Command{
		Use:     "export",
		Short:   "Write the last run's report in a form that can be committed",
		Example: examples("nofudge loop export"),
		Args:    cobra.NoArgs,
		RunE:    a.runLoopExport,
	})
	return cmd
}

func (a *app) loopNewCommand() *cobra.Command {
	var draft bundle.Draft
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a new bundle under " + bundle.Home,
		Example: examples(
			"nofudge loop new totals --goal 'Totals take the quantity into account.'",
			"nofudge loop new faster-search --template metric --with setup,research",
		),
		RunE: func(_ *cobra.Command, args []string) error { return a.runLoopNew(args, draft) },
	}
	set := cmd.Flags()
	set.StringVar(&draft.Template, "template", "", "the `KIND` of goal: "+strings.Join(bundle.Templates(), ", "))
	set.StringSliceVar(&draft.With, "with", nil, "further `FILES`: "+strings.Join(bundle.Extras(), ", "))
	set.StringVar(&draft.Outcome, "goal", "", "the outcome, as `TEXT`")
	set.StringVar(&draft.Verify, "verify", "", "the test `COMMAND` that verify.sh starts with (default: as for check)")
	set.StringVar(&draft.Task, "task", "", "the `UUID` of the Taskwarrior task that green completes")
	return cmd
}

func (a *app) runLoopNew(args []string, draft bundle.Draft) error {
	if len(args) != 1 {
		return errors.New("name the loop in one word, as in: nofudge loop new faster-search")
	}
	draft.Name = args[0]
	workspace, settings, err := a.openProject()
	if err != nil {
		return err
	}
	files, err := fix.NewBundle(workspace, settings, draft)
	if err != nil {
		return err
	}
	const advice = "Edit %s and the scripts, so that verify.sh fails until the goal is met. Then run: nofudge fix %s"
	return a.finishWrittenFiles(files, fmt.Sprintf(advice, bundle.GoalFile, draft.Name))
}

func (a *app) runLoopLint(_ *cobra.Command, names []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	judgement, bundleCount, err := fix.LintBundles(workspace, names)
	if err != nil {
		return err
	}
	document := lintDocument{Findings: judgement.Findings, Notes: judgement.Notes}
	return a.finish(redIf(len(judgement.Findings) > 0), document, func(p *page) {
		p.judgement(judgement)
		p.line("%s in %s", text.Plural(len(judgement.Findings), "finding"), text.Plural(bundleCount, "bundle"))
	})
}

func (a *app) runLoopStatus(*cobra.Command, []string) error {
	repo, err := a.openRepo("runs are journaled in the git directory")
	if err != nil {
		return err
	}
	status, err := fix.StatusOf(repo)
	if err != nil {
		return err
	}
	return a.finish(result.Green, status, func(p *page) {
		if status.State != "none" {
			printRunSoFar(p, status)
		}
		p.line("%s", describeRunState(status))
		if status.StopSet {
			p.line("nofudge stop is in force; nofudge stop --clear lets runs start again")
		}
	})
}

func printRunSoFar(p *page, status fix.Status) {
	p.line("started %s: %s", formatTime(status.Started), text.Line(status.Command, 120))
	p.line("worker: %s", text.Line(status.Worker, 120))
	for i, outcome := range status.Attempts {
		p.line("  attempt %d: %s", i+1, text.Line(outcome, 200))
	}
	p.line("%d of %s, %d of %s",
		status.Iterations, text.Plural(status.MaxIterations, "attempt"),
		status.Passes, text.Plural(status.RequiredPasses, "pass"))
	if status.Usage.Tokens != nil {
		p.line("used %s", status.Usage)
	}
	p.line("log: %s", status.Log)
}

func describeRunState(status fix.Status) string {
	switch status.State {
	case "none":
		return "no run has started in this tree"
	case "running":
		return "running, at the step " + strconv.Quote(string(status.Action))
	case "awaiting-step":
		return "waiting for the next nofudge fix --step"
	case "cut-off":
		return "cut off; nofudge fix --resume carries on"
	case "ended":
		return string(status.Verdict) + ": " + status.Reason
	}
	return ""
}

func (a *app) runLoopExport(*cobra.Command, []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	files, err := fix.Export(fix.Request{Workspace: workspace, Progress: a.progress(), Say: a.say})
	if err != nil {
		return err
	}
	return a.finishWrittenFiles(files, "Secrets are masked. Read the files before you commit them.")
}
