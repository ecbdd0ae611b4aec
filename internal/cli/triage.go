package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/triage"
	routing "github.com/nofudge/nofudge/internal/judge/triage"
)

// triageFlags name a model whose opinion is added. With none of them, triage asks no model.
type triageFlags struct {
	agent, worker, model string
}

func (a *app) triageCommand() *cobra.Command {
	var flags triageFlags
	cmd := &cobra.Command{
		Use:   "triage [FILE]",
		Short: "Sort failures into those for an agent and those for you",
		Long: "Reads the last run, a test report, or a triage file, and marks each failure for\n" +
			"an agent, for more investigation, or for a person. It edits nothing, and needs\n" +
			"no model. Exits 0 once it has read its input.",
		Example: examples(
			"nofudge triage",
			"nofudge triage report.json --agent claude --json",
			"my-agent | nofudge triage -",
		),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runTriage(cmd.Context(), args, flags) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.agent, "agent", "", "add the opinion of the agent `HOST`, which may only read")
	set.StringVar(&flags.model, "model", "", "the agent's `MODEL`")
	set.StringVar(&flags.worker, "worker", "",
		"add the opinion of a shell `COMMAND`, which gets the prompt on standard input")
	return cmd
}

func (f triageFlags) asksForModel() bool {
	return f.agent != "" || f.worker != "" || f.model != ""
}

func (f triageFlags) checkUsage() error {
	hasAgent := f.agent != ""
	hasWorker := f.worker != ""
	if hasAgent == hasWorker || hasWorker && f.model != "" {
		return errors.New("to ask a model, pass either --agent, with --model if you like, or --worker")
	}
	if hasAgent {
		_, err := host.Named(f.agent)
		return err
	}
	return nil
}

// readTriageInput reads the failures and findings in the file that args names, or else in the last run.
func (a *app) readTriageInput(args []string) (check.Workspace, triage.Input, error) {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return workspace, triage.Input{}, err
	}
	input, err := triage.Read(workspace, firstOr(a.resolvePaths(args), ""), a.stdin)
	return workspace, input, err
}

func (a *app) runTriage(ctx context.Context, args []string, flags triageFlags) error {
	workspace, input, err := a.readTriageInput(args)
	if err != nil {
		return err
	}
	items := input.Diagnose()
	var modelNotes []string
	if flags.asksForModel() {
		if modelNotes, err = a.askModel(ctx, workspace, flags, items); err != nil {
			return err
		}
	}
	report := routing.Route(items)
	report.Notes = append(report.Notes, modelNotes...)
	if len(args) == 0 && len(items) == 0 {
		report.Notes = append(report.Notes, "no failure of an earlier run is stored here; nofudge check runs the tests")
	}
	return a.finish(result.Green, report, func(p *page) {
		for _, route := range []string{routing.RouteFix, routing.RouteInvestigate, routing.RouteHuman} {
			for _, item := range report.Failures {
				if item.Route == route {
					printTriageItem(p, item)
				}
			}
		}
		p.notes(report.Notes)
		p.line("needs human review: %d of %s", report.NeedsHumanReview, text.Plural(len(items), "failure"))
	})
}

func printTriageItem(p *page, item routing.Item) {
	p.label(bold, item.Route)
	p.prose("  ", " (%s confidence)  %s", item.Confidence, text.Line(item.Test, 120))
	p.prose("  ", "  %s", text.Line(item.RootCause, 200))
	p.prose("  ", "  next: %s", text.Line(item.Fix, 300))
	if item.Model != nil {
		p.line("  the model: %s", text.Line(item.Model.RootCause+"; next: "+item.Model.Fix, 400))
	}
	if item.Dossier != "" {
		p.line("  %s", text.Line(item.Dossier, 200))
	}
	p.blankLine()
}

// askModel adds a model's opinion to each of the items, and returns notes for the report.
func (a *app) askModel(
	ctx context.Context, workspace check.Workspace, flags triageFlags, items []routing.Item,
) ([]string, error) {
	if err := flags.checkUsage(); err != nil {
		return nil, err
	}
	settings, err := config.Load(workspace.Root)
	if err != nil {
		return nil, err
	}
	repo, err := workspace.Repo("an edit by the model could not be undone")
	if err != nil {
		return nil, err
	}
	if settings.Agent != flags.agent {
		// The model and the effort in the settings were chosen for another agent.
		settings.Model = ""
		settings.Effort = ""
	}
	settings.Agent = flags.agent
	settings.Worker = flags.worker
	settings.Model = cmp.Or(flags.model, settings.Model)
	return triage.Consult(ctx, repo, settings, items, a.progress())
}
