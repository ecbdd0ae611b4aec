package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/flake"
	"github.com/nofudge/nofudge/internal/job/quarantine"
)

type quarantineFlags struct {
	checks         selectionFlags
	options        flake.Options
	issue, expires string
	list, lift     bool
}

func (a *app) quarantineCommand() *cobra.Command {
	var flags quarantineFlags
	cmd := &cobra.Command{
		Use:   "quarantine FILE:LINE|ID --issue LINK",
		Short: "Set a failing test aside, with a link to its issue",
		Long: "Marks one test as an expected failure, so that the run fails once it passes. A\n" +
			"test that only sometimes fails, or whose runner has no such mark, can be listed\n" +
			"in nofudge.toml with --expires. It still runs, and the verdict is at best\n" +
			"no-worse.",
		Example: examples(
			"nofudge quarantine tests/cart.spec.ts:12 --issue https://example.com/issues/7",
			"nofudge quarantine cart_test.go:40 --issue '#7' --expires 2027-01-31",
			"nofudge quarantine --list",
			"nofudge quarantine --lift tests/cart.spec.ts:12",
		),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.list {
				return a.listQuarantines()
			}
			return a.runQuarantine(cmd, args, &flags)
		},
	}
	flags.checks.bindForOneTest(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.issue, "issue", "", "the `LINK` to the issue that tracks the failure")
	set.StringVar(&flags.expires, "expires", "", "list it in nofudge.toml until `DATE`, in place of a mark")
	set.IntVar(&flags.options.Runs, "runs", 5, "see it fail `N` times before marking it")
	set.BoolVar(&flags.list, "list", false, "list the tests in quarantine")
	set.BoolVar(&flags.lift, "lift", false, "end the test's quarantine")
	return cmd
}

func (a *app) runQuarantine(cmd *cobra.Command, args []string, flags *quarantineFlags) error {
	name, err := flags.checks.readTestAndCommand(cmd, args)
	if err != nil {
		return err
	}
	test, err := a.findTest(name, flags.checks.Request, &flags.options)
	if err != nil {
		return err
	}
	if flags.options.Runs < 0 {
		return errors.New("--runs cannot be negative")
	}

	root := flags.options.Workspace.Root
	var entry quarantine.Entry
	var explanation string
	switch {
	case flags.lift:
		entry, err = quarantine.Lift(root, test)
		explanation = "lifted; the test counts again"
	case cmd.Flags().Changed("expires"):
		entry, err = quarantine.Add(root, test, flags.issue, flags.expires)
		explanation = "listed in " + config.File + ". The test still runs, and nofudge check says no-worse " +
			"in place of red.\nnofudge gate does too, once this entry is merged"
	default:
		entry, err = quarantine.Mark(cmd.Context(), test, flags.issue, flags.options)
		explanation = "marked as an expected failure; the run fails once it passes, and --lift then takes the mark off"
	}
	if err != nil {
		return err
	}

	var document any = quarantinedDocument{Quarantined: []quarantine.Entry{entry}}
	if flags.lift {
		document = liftedDocument{Lifted: []quarantine.Entry{entry}}
	}
	return a.finish(result.Green, document, func(p *page) {
		printQuarantineEntry(p, entry)
		p.line("%s", explanation)
	})
}

func (a *app) listQuarantines() error {
	workspace, settings, err := a.openProject()
	if err != nil {
		return err
	}
	entries := quarantine.List(workspace.Root, settings)
	return a.finish(result.Green, quarantinedDocument{Quarantined: entries}, func(p *page) {
		for _, entry := range entries {
			printQuarantineEntry(p, entry)
		}
		p.line("%s in quarantine", text.Plural(len(entries), "test"))
	})
}

func printQuarantineEntry(p *page, entry quarantine.Entry) {
	issue := cmp.Or(text.Line(entry.Issue, 200), "no issue is linked")
	p.line("%s  %s", formatPlace(entry.File, entry.Line), text.Line(entry.Test, 160))
	switch {
	case entry.Expires == "":
		p.line("  %s", issue)
	case entry.Expired:
		p.line("  %s, expired on %s", issue, entry.Expires)
	default:
		p.line("  %s, until %s", issue, entry.Expires)
	}
}
