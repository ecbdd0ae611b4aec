package cli

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/flake"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

type flakeFlags struct {
	selectionFlags
	options flake.Options
	shard   string
	merge   bool
}

func (a *app) flakeCommand() *cobra.Command {
	var flags flakeFlags
	cmd := &cobra.Command{
		Use:   "flake FILE:LINE|ID [-- COMMAND...]",
		Short: "Count how often a test fails, and find out why",
		Long: "Runs one test ten times through the project's own runner, with retries off: no\n" +
			"failure is ci-only, up to three is flaky, and more is broken. It then runs the\n" +
			"test among its neighbours, and names the cause where the evidence shows one.\n\n" +
			"Exits 0 if the test never failed, and 1 if it did.",
		Example: "  nofudge flake tests/cart.spec.ts:12\n  nofudge flake 3fa9c1d2 --ci\n" +
			"  nofudge flake cart_test.go:40 --runs 200 --shard 2/4 --json > 2.json\n  nofudge flake --merge *.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.merge && len(args) > 0 {
				report, err := flake.Merge(a.paths(args))
				if err != nil {
					return err
				}
				return a.finishFlake(report)
			}
			name, err := flags.testAndCommand(cmd, args)
			if err != nil {
				return err
			}
			return a.runFlake(cmd, name, &flags)
		},
	}
	flags.bindForOneTest(cmd)
	cmd.Flags().IntVar(&flags.options.Runs, "runs", 10, "run it `N` times; the bands scale with that")
	cmd.Flags().BoolVar(&flags.options.Alone, "alone", false, "do not run it among its neighbours")
	cmd.Flags().BoolVar(&flags.options.CI, "ci", false, "if it never fails, try CI=true, CPU pressure and parallel workers")
	cmd.Flags().StringVar(&flags.shard, "shard", "", "make only the share `I/N` of the runs")
	cmd.Flags().BoolVar(&flags.merge, "merge", false, "add up the JSON files of the shards")
	return cmd
}

// bindForOneTest is bind for a command that looks for a test in the checks of every tier.
func (f *selectionFlags) bindForOneTest(cmd *cobra.Command) {
	f.bind(cmd)
	_ = cmd.Flags().MarkHidden("tier") // it was just bound
	f.Tier = config.TierCI
}

// testAndCommand reads the name of a test, and perhaps a command after --.
func (f *selectionFlags) testAndCommand(cmd *cobra.Command, args []string) (string, error) {
	if dash := cmd.ArgsLenAtDash(); len(args) == 0 || dash == 0 || dash > 1 || dash < 0 && len(args) > 1 {
		return "", fmt.Errorf("name one test, as FILE:LINE or by the id of a failure\nsee %s --help", cmd.CommandPath())
	}
	f.Command = commandLine(args[1:])
	return args[0], nil
}

// huntOptions finds a test, and the checks that may run it. A project needs none, since its runner can be started directly.
func (a *app) huntOptions(name string, flags *selectionFlags, options *flake.Options) (flake.Subject, error) {
	workspace, settings, err := a.open()
	if err != nil {
		return flake.Subject{}, err
	}
	subject, err := flake.Find(workspace, name)
	if err != nil {
		return subject, err
	}
	options.Workspace, options.Progress = workspace, a.progress()
	if flags.Command == "" { // the test's own package may have a command
		workspace.Dir = path.Dir(subject.File)
	}
	if options.Selection, err = workspace.Select(settings, flags.Request); errors.Is(err, check.ErrNoCommand) {
		err = nil
	}
	return subject, err
}

func (a *app) runFlake(cmd *cobra.Command, name string, flags *flakeFlags) (err error) {
	if flags.options.Runs < 1 {
		return errors.New("--runs must be at least 1")
	}
	if cmd.Flags().Changed("shard") {
		if flags.options.Shard, err = shard.Parse(flags.shard, flags.options.Runs); err != nil {
			return err
		}
	}
	subject, err := a.huntOptions(name, &flags.selectionFlags, &flags.options)
	if err != nil {
		return err
	}
	report, err := flake.Run(cmd.Context(), subject, flags.options)
	if err != nil {
		return err
	}
	return a.finishFlake(report)
}

func (a *app) finishFlake(r flake.Report) error {
	return a.finish(failsIf(r.SawFailure()), r, func(p *page) {
		p.line("\n%s  %s", result.Frame{File: r.File, Line: r.Line}, text.Line(strings.Join(r.Title, " › "), 160))
		for _, c := range append([]flake.Condition{{Name: "alone", Count: r.Count}}, r.Conditions...) {
			p.line("  %d of %d failed %s", c.Failed, c.Runs, c.Name)
		}
		if r.Failure != nil {
			p.line("\nfirst failure: %s\n  %s", text.Line(dossier.Headline(*r.Failure), 200), r.Failure.Dossier)
		}
		if r.Parting != nil {
			p.line("\nthe runs part at line %d: %s\n  passing: %s\n  failing: %s", r.Parting.Line, r.Parting.Step, r.Parting.Passing, r.Parting.Failing)
		}
		switch {
		case r.Cause != "":
			p.prose("    ", "\ncause: %s\n  - %s\n  %s", r.Cause, strings.Join(r.Evidence, "\n  - "), r.Remedy)
		case r.SawFailure():
			p.line("\nThe evidence is too weak to name a cause.")
		case !slices.ContainsFunc(r.Conditions, func(c flake.Condition) bool { return strings.Contains(c.Name, "CI") }):
			p.line("\nTo try it under CI's conditions, add --ci.")
		}
		p.line("")
		p.verdict(r.Verdict, fmt.Sprintf("%d of %d failed alone. %s", r.Failed, r.Runs, r.Meaning))
	})
}
