package cli

import (
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/flake"
)

// selectionFlags choose the checks, for every command that runs them.
type selectionFlags struct {
	check.Request
}

func (f *selectionFlags) bind(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar((*string)(&f.Tier), "tier", string(config.TierDone),
		"run the checks of `TIER`: edit (the quick ones), done (all but those for CI) or ci (all)")
	set.StringArrayVar(&f.Names, "name", nil, "run only the check with this `NAME`; may be repeated")
	set.DurationVar(&f.Timeout, "timeout", 0, "end a check that runs for longer than `TIME` (default 30m)")
}

// bindForOneTest is bind for a command that looks for one test in the checks of every tier.
func (f *selectionFlags) bindForOneTest(cmd *cobra.Command) {
	f.bind(cmd)
	_ = cmd.Flags().MarkHidden("tier") // The flag exists, so this cannot fail.
	f.Tier = config.TierCI
}

// readCommand reads arguments of the form [-- COMMAND...].
func (f *selectionFlags) readCommand(cmd *cobra.Command, args []string) error {
	startsWithDashes := cmd.ArgsLenAtDash() == 0
	if len(args) > 0 && !startsWithDashes {
		return fmt.Errorf("unexpected argument %q\nto run it as the command, write: %s -- %s",
			args[0], cmd.CommandPath(), shell.Join(args...))
	}
	isEmpty := len(args) == 0 || len(args) == 1 && args[0] == ""
	if startsWithDashes && isEmpty {
		return errors.New("the command after -- is empty; name one, or leave out the dashes")
	}
	f.Command = commandLine(args)
	return nil
}

// readTestAndCommand reads arguments of the form TEST [-- COMMAND...], and returns the test's name.
func (f *selectionFlags) readTestAndCommand(cmd *cobra.Command, args []string) (string, error) {
	wordsBeforeDashes := cmd.ArgsLenAtDash()
	if wordsBeforeDashes < 0 {
		wordsBeforeDashes = len(args)
	}
	if wordsBeforeDashes != 1 {
		return "", fmt.Errorf("name one test, as FILE:LINE or by the id of a failure\nsee %s --help", cmd.CommandPath())
	}
	f.Command = commandLine(args[1:])
	return args[0], nil
}

// commandLine turns the words after -- into a line for the shell. One word is already such a line.
// Several words are a program and its arguments, and are quoted.
func commandLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return shell.Join(words...)
}

// findTest finds the named test, and fills in options with the workspace and the checks that may run
// the test. A project needs no checks for this, since the test's runner can be started directly.
func (a *app) findTest(name string, checks check.Request, options *flake.Options) (flake.Subject, error) {
	workspace, settings, err := a.openProject()
	if err != nil {
		return flake.Subject{}, err
	}
	test, err := flake.Find(workspace, name)
	if err != nil {
		return test, err
	}
	options.Workspace = workspace
	options.Progress = a.progress()
	if checks.Command == "" {
		// Search from the test's folder, since its package may have a test command of its own.
		workspace.Dir = path.Dir(test.File)
	}
	options.Selection, err = workspace.Select(settings, checks)
	if errors.Is(err, check.ErrNoCommand) {
		return test, nil
	}
	return test, err
}
