package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/agent"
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
		Short: "Set up your coding agents to use nofudge",
		Long: "Adds nofudge's hooks to the settings of the agents that this project uses, its\n" +
			"skills, and a short block to their rules. Your own settings stay as they are,\n" +
			"and you can commit what it writes. The hooks do nothing for a teammate who\n" +
			"does not have nofudge.",
		Example: examples("nofudge init", "nofudge init --host claude,codex --dry-run", "nofudge init --remove"),
		RunE: func(_ *cobra.Command, args []string) error {
			// Arguments are allowed only as further names after --host, as in "--host one two".
			if len(args) > 0 && len(flags.hosts) == 0 {
				return fmt.Errorf("unexpected argument %q\nto name a host, pass --host %[1]s", args[0])
			}
			flags.hosts = append(flags.hosts, args...)
			return a.runInit(flags)
		},
	}
	set := cmd.Flags()
	set.StringSliceVar(&flags.hosts, "host", nil, "set up `HOST`: "+agent.Choices()+" (default: those in use)")
	set.BoolVar(&flags.dryRun, "dry-run", false, "show the diff, and write nothing")
	set.BoolVar(&flags.remove, "remove", false, "take out what init has added")
	set.BoolVar(&flags.noSkills, "no-skills", false, "leave the skills out, as when they come from a plugin")
	return cmd
}

func (a *app) runInit(flags initFlags) error {
	repo, err := a.openRepo("the hooks keep their records in the git directory")
	if err != nil {
		return err
	}
	hosts := host.All()
	removesAll := flags.remove && len(flags.hosts) == 0
	if !removesAll {
		if hosts, err = install.ChooseHosts(repo.Root, flags.hosts); err != nil {
			return err
		}
	}
	skillFiles, _ := install.ReadSkills(skills.Pack) // The pack is embedded, so reading it cannot fail.
	if flags.noSkills {
		skillFiles = nil
	}
	plan, err := install.NewPlan(repo, hosts, skillFiles, !flags.remove)
	if err != nil {
		return err
	}
	if !flags.dryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}

	document := initDocument{Hosts: []string{}, Changed: plan.Edits, Steps: []string{}, DryRun: flags.dryRun}
	var hostTitles []string
	for _, h := range hosts {
		document.Hosts = append(document.Hosts, h.Name)
		hostTitles = append(hostTitles, h.Title)
	}
	if !flags.remove {
		document.Steps = append(install.ManualSteps(repo, hosts), plan.Notes...)
	}
	return a.finish(result.Green, document, func(p *page) {
		printInitEdits(p, plan.Edits, flags.dryRun)
		if settings, err := config.Load(repo.Root); err == nil && !flags.remove {
			p.line("%s", settings.DescribeStop())
		}
		printInitSummary(p, document, hostTitles, flags.remove)
	})
}

// printInitEdits describes the edits, and leaves out a description that it has printed already.
func printInitEdits(p *page, edits []edit.Edit, dryRun bool) {
	printed := map[string]bool{}
	for _, change := range edits {
		description := describeInitEdit(change, dryRun)
		if !printed[description] {
			printed[description] = true
			p.line("%s", description)
		}
	}
}

// describeInitEdit names an edited file, or gives its diff in a dry run. The many files of the skills
// share one description, unless a dry run has to show how an existing one would change.
func describeInitEdit(change edit.Edit, dryRun bool) string {
	parent, _, isSkill := strings.Cut(change.Path, "/skills/")
	needsDiff := dryRun && change.How == "changed"
	switch {
	case isSkill && !needsDiff:
		return change.How + " skills in " + parent + "/skills"
	case dryRun:
		return change.Diff
	}
	return change.How + " " + change.Path
}

func printInitSummary(p *page, done initDocument, hostTitles []string, removing bool) {
	switch {
	case done.DryRun:
		p.line("%s would change; nothing was written", text.Plural(len(done.Changed), "file"))
		return
	case removing && len(done.Changed) == 0:
		p.line("there was nothing to remove")
		return
	case removing && len(hostTitles) == len(agent.Names()):
		p.line("the hooks are removed")
		return
	case removing:
		p.line("the hooks for %s are removed", strings.Join(hostTitles, ", "))
		return
	case len(done.Changed) == 0:
		p.line("already set up for %s", strings.Join(hostTitles, ", "))
	default:
		p.line("set up for %s; commit these files to share that with your team", strings.Join(hostTitles, ", "))
	}
	if len(done.Steps) > 0 {
		p.line("\nOnly you can do the rest:\n- %s", strings.Join(done.Steps, "\n- "))
	}
	p.line("\nAfter the agent's next turn, nofudge doctor shows whether the hooks fired.")
}
