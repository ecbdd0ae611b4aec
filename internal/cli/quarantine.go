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
	selectionFlags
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
		Example: "  nofudge quarantine tests/cart.spec.ts:12 --issue https://example.com/issues/7\n" +
			"  nofudge quarantine cart_test.go:40 --issue '#7' --expires 2027-01-31\n  nofudge quarantine --list\n  nofudge quarantine --lift tests/cart.spec.ts:12",
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.list {
				return a.listQuarantines()
			}
			return a.runQuarantine(cmd, args, &flags)
		},
	}
	flags.bindForOneTest(cmd)
	cmd.Flags().StringVar(&flags.issue, "issue", "", "the `LINK` to the issue that tracks the failure")
	cmd.Flags().StringVar(&flags.expires, "expires", "", "list it in nofudge.toml until `DATE`, in place of a mark")
	cmd.Flags().IntVar(&flags.options.Runs, "runs", 5, "see it fail `N` times before marking it")
	cmd.Flags().BoolVar(&flags.list, "list", false, "list the tests in quarantine")
	cmd.Flags().BoolVar(&flags.lift, "lift", false, "end the test's quarantine")
	return cmd
}

func (a *app) runQuarantine(cmd *cobra.Command, args []string, flags *quarantineFlags) error {
	name, err := flags.testAndCommand(cmd, args)
	if err != nil {
		return err
	}
	subject, err := a.huntOptions(name, &flags.selectionFlags, &flags.options)
	var entry quarantine.Entry
	said, root := "", flags.options.Workspace.Root
	switch {
	case err != nil:
	case flags.options.Runs < 0:
		err = errors.New("--runs cannot be negative")
	case flags.lift:
		entry, err = quarantine.Lift(root, subject)
		said = "lifted; the test counts again"
	case cmd.Flags().Changed("expires"):
		entry, err = quarantine.Add(root, subject, flags.issue, flags.expires)
		said = "listed in " + config.File + ", with any cases that it has; it still runs, and the verdict is at best no-worse.\ngate honours that once it is in the base"
	default:
		entry, err = quarantine.Mark(cmd.Context(), subject, flags.issue, flags.options)
		said = "marked as an expected failure; the run fails once it passes, and --lift then takes the mark off"
	}
	if err != nil {
		return err
	}
	var document any = quarantinedDocument{[]quarantine.Entry{entry}}
	if flags.lift {
		document = liftedDocument{[]quarantine.Entry{entry}}
	}
	return a.finish(result.Green, document, func(p *page) {
		p.quarantined(entry)
		p.line("%s", said)
	})
}

func (a *app) listQuarantines() error {
	workspace, settings, err := a.open()
	if err != nil {
		return err
	}
	entries := quarantine.List(workspace.Root, settings)
	return a.finish(result.Green, quarantinedDocument{entries}, func(p *page) {
		for _, entry := range entries {
			p.quarantined(entry)
		}
		p.line("%s in quarantine", text.Plural(len(entries), "test"))
	})
}

func (p *page) quarantined(e quarantine.Entry) {
	until := ""
	if e.Expires != "" {
		until = map[bool]string{true: ", expired on ", false: ", until "}[e.Expired] + e.Expires
	}
	p.line("%s  %s\n  %s%s", result.Frame{File: e.File, Line: e.Line}, text.Line(e.Test, 160), cmp.Or(text.Line(e.Issue, 200), "no issue is linked"), until)
}
