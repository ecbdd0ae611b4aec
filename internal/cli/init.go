package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/install"
	"github.com/nofudge/nofudge/skills"
)

type initFlags struct {
	hosts                    []string
	dryRun, remove, noSkills bool
}

func (a *app) initCommand() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Give your agents the hooks and the skills",
		Long: "Adds nofudge's hooks to the settings of the agents that this project uses, its\n" +
			"skills, and a short block to their rules. Your own settings stay as they are,\n" +
			"and what it writes is fit to commit. A teammate without nofudge is not held up.",
		Example: "  nofudge init\n  nofudge init --host claude,codex --dry-run\n  nofudge init --remove",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(flags.hosts) == 0 { // after --host, further names may follow
				if err := cobra.NoArgs(cmd, args); err != nil {
					return fmt.Errorf("unexpected argument %q\nto name a host, pass --host %[1]s", args[0])
				}
			}
			flags.hosts = append(flags.hosts, args...)
			return a.runInit(flags)
		},
	}
	cmd.Flags().StringSliceVar(&flags.hosts, "host", nil, "set up `HOST`: claude, codex, gemini, copilot, opencode or cursor (default: those in use)")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the diff, and write nothing")
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take out what init has added")
	cmd.Flags().BoolVar(&flags.noSkills, "no-skills", false, "leave the skills out, as when they come from a plugin")
	return cmd
}

func (a *app) runInit(flags initFlags) error {
	repo, err := a.repo("the hooks keep their records in the git directory")
	if err != nil {
		return err
	}
	hosts := host.All()
	if !flags.remove || len(flags.hosts) > 0 {
		if hosts, err = install.Hosts(repo.Root, flags.hosts); err != nil {
			return err
		}
	}
	pack, _ := install.Files(skills.Pack) // it is embedded
	if flags.noSkills {
		pack = nil
	}
	plan, err := install.NewPlan(repo, hosts, pack, !flags.remove)
	if err == nil && !flags.dryRun {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}
	steps, names, titles := []string{}, []string{}, []string{}
	for _, h := range hosts {
		names, titles = append(names, h.Name), append(titles, h.Title)
	}
	if !flags.remove {
		steps = append(install.Steps(repo, hosts), plan.Notes...)
	}
	return a.finish(result.Green, initDocument{names, plan.Edits, steps, flags.dryRun}, func(p *page) {
		var lines []string
		for _, e := range plan.Edits {
			line := map[bool]string{true: e.Diff, false: e.How + " " + e.Path}[flags.dryRun]
			if dir, _, isSkill := strings.Cut(e.Path, "/skills/"); isSkill && (!flags.dryRun || e.How != "changed") {
				line = e.How + " skills in " + dir + "/skills"
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
				p.line("%s", line)
			}
		}
		switch {
		case flags.dryRun:
			p.line("%s would change; nothing was written", text.Plural(len(plan.Edits), "file"))
			return
		case flags.remove:
			p.line("%s", map[bool]string{true: "there was nothing to remove", false: "the hooks are removed"}[len(plan.Edits) == 0])
			return
		case len(plan.Edits) == 0:
			p.line("already set up for %s", strings.Join(titles, ", "))
		default:
			p.line("set up for %s; commit these files to share that", strings.Join(titles, ", "))
		}
		if len(steps) > 0 {
			p.line("\nOnly you can do the rest:\n- %s", strings.Join(steps, "\n- "))
		}
		p.line("\nAfter the agent's next turn, nofudge doctor shows whether the hooks fired.")
	})
}
