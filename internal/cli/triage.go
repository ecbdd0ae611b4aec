package cli

import (
	"cmp"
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

type triageFlags struct{ agent, worker, model string }

func (a *app) triageCommand() *cobra.Command {
	var flags triageFlags
	cmd := &cobra.Command{
		Use:   "triage [FILE]",
		Short: "Route each failure by how sure its diagnosis is",
		Long: "Reads the last run, a test report, or a triage file, and sends each failure to\n" +
			"the fix loop, to more investigation, or to a person. It edits nothing, and needs\n" +
			"no model. Exits 0 once it has read its input.",
		Example: "  nofudge triage\n  nofudge triage report.json --agent claude --json\n  my-agent | nofudge triage -",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.runTriage(cmd, args, flags) },
	}
	cmd.Flags().StringVar(&flags.agent, "agent", "", "add the opinion of the agent `HOST`, which may only read")
	cmd.Flags().StringVar(&flags.model, "model", "", "the agent's `MODEL`")
	cmd.Flags().StringVar(&flags.worker, "worker", "", "add the opinion of a shell `COMMAND`, which gets the prompt on standard input")
	return cmd
}

func (a *app) readInput(args []string) (check.Workspace, triage.Input, error) {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return workspace, triage.Input{}, err
	}
	in, err := triage.Read(workspace, append(a.paths(args), "")[0], a.stdin)
	return workspace, in, err
}

func (a *app) runTriage(cmd *cobra.Command, args []string, flags triageFlags) error {
	workspace, in, err := a.readInput(args)
	if err != nil {
		return err
	}
	items, notes := in.Diagnose(), []string(nil)
	if flags != (triageFlags{}) {
		if notes, err = a.consult(cmd, workspace, flags, items); err != nil {
			return err
		}
	}
	report := routing.Route(items)
	report.Notes = append(report.Notes, notes...)
	return a.finish(result.Green, report, func(p *page) {
		for _, route := range []string{"fix", "investigate", "human"} {
			for _, item := range report.Failures {
				if item.Route != route {
					continue
				}
				p.WriteString(p.paint("1")(route))
				p.prose("  ", " (%s confidence)  %s\n  %s\n  next: %s", item.Confidence, text.Line(item.Test, 120), text.Line(item.RootCause, 200), text.Line(item.Fix, 300))
				if item.Model != nil {
					p.line("  the model: %s", text.Line(item.Model.RootCause+" "+item.Model.Fix, 400))
				}
				p.line("%s", map[bool]string{true: "  " + text.Line(item.Dossier, 200) + "\n"}[item.Dossier != ""])
			}
		}
		p.caveats(nil, report.Notes)
		p.line("needs human review: %d of %s", report.NeedsHumanReview, text.Plural(len(items), "failure"))
	})
}

func (a *app) consult(cmd *cobra.Command, workspace check.Workspace, flags triageFlags, items []routing.Item) ([]string, error) {
	if (flags.agent == "") == (flags.worker == "") || flags.worker != "" && flags.model != "" {
		return nil, errors.New("to ask a model, pass either --agent, with --model if you like, or --worker")
	} else if _, err := host.Named(flags.agent); err != nil && flags.worker == "" {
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
		settings.Model, settings.Effort = "", ""
	}
	settings.Agent, settings.Worker, settings.Model = flags.agent, flags.worker, cmp.Or(flags.model, settings.Model)
	return triage.Consult(cmd.Context(), repo, settings, items, a.progress())
}
