package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) loopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "loop",
		Short:   "Make and lint loop bundles, and look at a run",
		Long:    "A loop bundle is a folder with a goal, and the commands that decide it.\nnofudge fix NAME runs one.",
		Example: "  nofudge loop new faster-search --template metric\n  nofudge loop lint\n  nofudge loop status",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.loopNewCommand(), &cobra.Command{
		Use: "lint [BUNDLE...]", Short: "Find how a bundle could pass without its goal being met",
		Example: "  nofudge loop lint\n  nofudge loop lint loops/total --json", RunE: a.runLoopLint,
	}, &cobra.Command{
		Use: "status", Short: "Show where the last run stands", Example: "  nofudge loop status", Args: cobra.NoArgs, RunE: a.runLoopStatus,
	}, &cobra.Command{
		Use: "export", Short: "Write the last run's report in a form that can be committed", Example: "  nofudge loop export", Args: cobra.NoArgs, RunE: a.runLoopExport,
	})
	return cmd
}

func (a *app) loopNewCommand() *cobra.Command {
	var draft bundle.Draft
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a new bundle under " + bundle.Home,
		Example: "  nofudge loop new totals --goal 'Totals take the quantity into account.'\n  nofudge loop new faster-search --template metric --with setup,research",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name the loop in one word, as in: nofudge loop new faster-search")
			}
			workspace, settings, err := a.open()
			if err != nil {
				return err
			}
			draft.Name = args[0]
			files, err := fix.NewBundle(workspace, settings, draft)
			if err != nil {
				return err
			}
			return a.finishFiles(files, fmt.Sprintf("Edit %s and verify.sh, so that the script fails until the goal is met. Then run: nofudge fix %s", bundle.GoalFile, draft.Name))
		},
	}
	cmd.Flags().StringVar(&draft.Template, "template", "", "the `KIND` of scoreboard: "+strings.Join(bundle.Templates(), ", "))
	cmd.Flags().StringSliceVar(&draft.With, "with", nil, "further `FILES`: "+strings.Join(bundle.Extras(), ", "))
	cmd.Flags().StringVar(&draft.Outcome, "goal", "", "the outcome, as `TEXT`")
	cmd.Flags().StringVar(&draft.Verify, "verify", "", "the `COMMAND` for the first step (default: as for check)")
	cmd.Flags().StringVar(&draft.Task, "task", "", "the `UUID` of the Taskwarrior task that green completes")
	return cmd
}

func (a *app) runLoopLint(_ *cobra.Command, names []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	found, bundles, err := fix.LintBundles(workspace, names)
	if err != nil {
		return err
	}
	return a.finish(failsIf(len(found.Findings) > 0), found, func(p *page) {
		p.judgement(found)
		p.line("%s in %s", text.Plural(len(found.Findings), "finding"), text.Plural(bundles, "bundle"))
	})
}

func (a *app) runLoopStatus(*cobra.Command, []string) error {
	repo, err := a.repo("runs are journaled in the git directory")
	if err != nil {
		return err
	}
	s, err := fix.StatusOf(repo)
	if err != nil {
		return err
	}
	return a.finish(result.Green, s, func(p *page) {
		if s.State != "none" {
			p.line("started %s: %s\nworker: %s", s.Started.Local().Format(time.DateTime), text.Line(s.Command, 120), text.Line(s.Worker, 120))
			for i, outcome := range s.Attempts {
				p.line("  attempt %d: %s", i+1, text.Line(outcome, 200))
			}
			p.line("%d of %s, %d of %s", s.Iterations, text.Plural(s.MaxIterations, "attempt"), s.Passes, text.Plural(s.RequiredPasses, "pass"))
			if s.Usage.Tokens != nil {
				p.line("used %s", s.Usage)
			}
			p.line("log: %s", s.Log)
		}
		p.line("%s", map[string]string{
			"none":          "no run has started in this tree",
			"running":       "running: " + string(s.Action),
			"awaiting-step": "waiting for the next nofudge fix --step",
			"cut-off":       "cut off; nofudge fix --resume carries on",
			"ended":         string(s.Verdict) + ": " + s.Reason,
		}[s.State])
		if s.StopSet {
			p.line("a stop is set; nofudge stop --clear lifts it")
		}
	})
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
	return a.finishFiles(files, "Secrets are masked. Read the files before you commit them.")
}
