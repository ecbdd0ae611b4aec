package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/job/audit"
)

// version is set by the linker in a release.
var version string

// buildVersion returns the version of the release, or else what Go recorded of the commit that was built.
func buildVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	return cmp.Or(strings.TrimPrefix(info.Main.Version, "v"), "unknown")
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "nofudge",
		Short: "Check that a change passes its tests without weakening them",
		Long: "nofudge catches a coding agent that gets tests to pass by weakening them. It\n" +
			"runs your own test command, and explains each failure. Its gate calls a change\n" +
			"green only when no test was weakened, and the pass repeats.",
		Example: examples(
			"nofudge init    # once in each project",
			"nofudge check   # what fails, and why?",
			"nofudge gate    # is this change really green?",
		),
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee %s --help", err, cmd.CommandPath())
	})
	a.addCommands(root)

	usageEdits := strings.NewReplacer(
		".FlagUsages ", ".FlagUsagesWrapped 80 ",
		"Additional Commands:", "Other:",
	)
	root.SetUsageTemplate(usageEdits.Replace(root.UsageTemplate()))
	return root
}

// addCommands adds every command in the order that the help shows: by task, with the everyday ones first.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	addGroup(root, "Every day:", a.initCommand(), a.checkCommand(), a.gateCommand(), a.fixCommand(), a.flakeCommand())
	addGroup(root, "Make an exception:", a.waiveCommand(), a.allowCommand(), a.quarantineCommand())
	addGroup(root, "Control a run of fix:", a.stopCommand(), a.restoreCommand(), a.loopCommand())
	addGroup(root, "Look after a project:", a.doctorCommand(), a.auditCommand(), a.reviewCommand())
	addGroup(root, "In CI:",
		a.railsCommand(), a.commentCommand(), a.dossierCommand(), a.triageCommand(), a.annotateCommand())
	addGroup(root, "Measure skills:", a.skillsCommand(), a.evalCommand(), a.parityCommand())

	root.AddCommand(a.hookCommand())
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // The line above has added this command.
	help.Example = examples("nofudge help fix")
	root.AddCommand(a.completionCommand())
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
		registerCompletions(cmd)
	}
}

// examples formats command lines for the Examples section of a command's help.
func examples(lines ...string) string {
	return "  " + strings.Join(lines, "\n  ")
}

// showHelp is the action of a command that only holds subcommands.
func showHelp(cmd *cobra.Command, _ []string) error {
	return cmd.Help()
}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes commands in a shell",
		Example: examples(
			"source <(nofudge completion bash)",
			"nofudge completion fish > ~/.config/fish/completions/nofudge.fish",
		),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE:      a.runCompletion,
	}
}

func (a *app) runCompletion(cmd *cobra.Command, args []string) error {
	root := cmd.Root()
	switch strings.Join(args, " ") {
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
}

// registerCompletions lets a shell complete the flags and arguments that have a fixed set of values.
func registerCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if values := flagValues(flag.Name); values != nil {
			// This can fail only for a flag that is unknown or is registered twice.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeWith(values))
		}
	})
	if cmd.Name() == "audit" {
		cmd.ValidArgsFunction = completeWith(audit.Buildable())
	}
}

// flagValues returns all the values that a flag takes, or nil if there is no such list.
func flagValues(name string) []string {
	switch name {
	case "agent", "host":
		return agent.Names()
	case "tier":
		return []string{"edit", "done", "ci"}
	case "format":
		return []string{formatGitHub, formatGitLab, formatAzure}
	}
	return nil
}

func completeWith(values []string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}
