package cli

import (
	"cmp"
	"errors"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/job/audit"
)

// version is set by the linker in a release.
var version string

// versionOf is the release, or else what Go knows of the commit that was built.
func versionOf() string {
	info, _ := debug.ReadBuildInfo() // without it the version is unknown
	return cmp.Or(version, strings.TrimPrefix(cmp.Or(info, &debug.BuildInfo{}).Main.Version, "v"), "unknown")
}

// addCommands lists them by task, with the everyday ones first.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Every day:", []*cobra.Command{a.checkCommand(), a.fixCommand(), a.gateCommand()}},
		{"Understand a failure:", []*cobra.Command{a.dossierCommand(), a.flakeCommand(), a.triageCommand(), a.railsCommand(), a.annotateCommand()}},
		{"Set a project up:", []*cobra.Command{a.initCommand(), a.doctorCommand(), a.auditCommand(), a.reviewCommand()}},
		{"Control a run:", []*cobra.Command{a.loopCommand(), a.stopCommand(), a.restoreCommand()}},
		{"Make an exception:", []*cobra.Command{a.quarantineCommand(), a.waiveCommand(), a.allowCommand()}},
		{"Measure skills:", []*cobra.Command{a.skillsCommand(), a.evalCommand(), a.parityCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
			completeFlags(cmd)
		}
	}
	root.AddCommand(a.hookCommand())
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it has just been added
	help.Example = "  nofudge help fix"
	root.AddCommand(a.completionCommand())
	root.SetUsageTemplate(strings.NewReplacer(".FlagUsages ", ".FlagUsagesWrapped 80 ", "Additional Commands:", "Other:").Replace(root.UsageTemplate()))
}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print the script that completes commands in a shell",
		Example:   "  source <(nofudge completion bash)\n  nofudge completion fish > ~/.config/fish/completions/nofudge.fish",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
			return errors.New("name one shell: bash, zsh, fish or powershell")
		},
	}
}

// completeFlags offers the values of the flags that have few.
func completeFlags(cmd *cobra.Command) {
	var hosts []string
	for _, h := range host.All() {
		hosts = append(hosts, h.Name)
	}
	values := map[string][]string{"agent": hosts, "host": hosts, "tier": {"edit", "done", "ci"}, "format": {"github", "gitlab"}}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if values[flag.Name] != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values[flag.Name], cobra.ShellCompDirectiveNoFileComp)) // it is registered once
		}
	})
	if cmd.Name() == "audit" {
		cmd.ValidArgsFunction = cobra.FixedCompletions(audit.Buildable(), cobra.ShellCompDirectiveNoFileComp)
	}
}
