package cli

import (
	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/skills"
)

func (a *app) skillsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "skills", Short: "Check the structure of a pack of skills, and build its plugins", Example: "  nofudge skills lint .agents/skills\n  nofudge skills build",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "lint [DIR]",
		Short:   "Check frontmatter, links, manifests, canaries and indexes",
		Long:    "Checks every skill in or below DIR, with no model. Exits 1 on a finding.",
		Example: "  nofudge skills lint .agents/skills",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := skills.Open(a.paths(append(args, "."))[0])
			if err != nil {
				return err
			}
			p.Lint()
			found := gate.Judgement{Findings: p.Findings, Notes: p.Notes}
			return a.finish(failsIf(len(p.Findings) > 0), skillsDocument{p.Skills, found}, func(out *page) {
				out.judgement(found)
				out.line("%s in %s", text.Plural(len(p.Findings), "finding"), text.Plural(len(p.Skills), "skill"))
			})
		},
	}, &cobra.Command{
		Use:     "build [DIR]",
		Short:   "Generate the plugins that skills.toml describes",
		Example: "  nofudge skills build",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			changed, err := skills.Build(a.paths(append(args, "."))[0])
			if err != nil {
				return err
			}
			return a.finishFiles(changed, text.Plural(len(changed), "generated file")+" changed")
		},
	})
	return cmd
}
