package cli

import (
	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/skills"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

func (a *app) skillsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "skills",
		Short:   "Check the structure of a folder of skills, and build its plugins",
		Example: examples("nofudge skills lint .agents/skills", "nofudge skills build"),
		Args:    cobra.NoArgs,
		RunE:    showHelp,
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "lint [DIR]",
		Short:   "Check each skill's front matter, size and links",
		Long:    "Checks every skill in or below DIR, with no model. Exits 1 on a finding.",
		Example: examples("nofudge skills lint .agents/skills"),
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.runSkillsLint,
	})
	cmd.AddCommand(&cobra.Command{
		Use:     "build [DIR]",
		Short:   "Generate the plugins that skills.toml describes",
		Example: examples("nofudge skills build"),
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.runSkillsBuild,
	})
	return cmd
}

func (a *app) runSkillsLint(_ *cobra.Command, args []string) error {
	pack, err := skills.Open(a.resolvePath(firstOr(args, ".")))
	if err != nil {
		return err
	}
	pack.Lint()
	judgement := verdict.Judgement{Findings: pack.Findings, Notes: pack.Notes}
	document := skillsDocument{Skills: pack.Skills, lintDocument: lintDocument{pack.Findings, pack.Notes}}
	return a.finish(redIf(len(pack.Findings) > 0), document, func(p *page) {
		p.judgement(judgement)
		p.line("%s in %s", text.Plural(len(pack.Findings), "finding"), text.Plural(len(pack.Skills), "skill"))
	})
}

func (a *app) runSkillsBuild(_ *cobra.Command, args []string) error {
	changed, err := skills.Build(a.resolvePath(firstOr(args, ".")))
	if err != nil {
		return err
	}
	return a.finishWrittenFiles(changed, text.Plural(len(changed), "generated file")+" changed")
}
