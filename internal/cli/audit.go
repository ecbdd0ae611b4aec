package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/audit"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/install"
	loops "github.com/nofudge/nofudge/internal/judge/audit"
)

type auditFlags struct {
	base, fix   string
	run, dryRun bool
	timeout     time.Duration
}

const weakest = "weakest"

func (a *app) auditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit [--run] [--fix [LOOP]]",
		Short: "List the project's feedback loops, and build the weakest",
		Long: "Reads the scripts, hooks and workflows, and lists eight loops, each with its\n" +
			"real command or a proposal. Without --run it runs nothing.\n\n" +
			"--fix takes " + strings.Join(audit.Buildable()[:5], ", ") + ",\n" + strings.Join(audit.Buildable()[5:], ", ") + ". It only adds.\n\n" +
			"Exits 1 when a loop is not present or there is a bypass, and 0 after a fix.",
		Example: "  nofudge audit\n  nofudge audit --run\n  nofudge audit --fix\n  nofudge audit --fix nightly --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 1 && flags.fix == weakest:
				flags.fix = args[0]
			case len(args) > 0:
				return fmt.Errorf("unexpected argument %q\nto build one loop, write: nofudge audit --fix LOOP", args[len(args)-1])
			case flags.dryRun && flags.fix == "":
				return errors.New("--dry-run goes with --fix")
			}
			return a.runAudit(cmd, flags)
		},
	}
	cmd.Flags().StringVar(&flags.fix, "fix", "", "build the first fix for the weakest loop, or for a named `LOOP`")
	cmd.Flags().Lookup("fix").NoOptDefVal = weakest
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the fix, and write nothing")
	cmd.Flags().BoolVar(&flags.run, "run", false, "time the local checks in a scratch copy, and plant a fault for each")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 5*time.Minute, "end a check that runs for longer than `TIME`")
	cmd.Flags().StringVar(&flags.base, "base", "", "look for bypasses since the merge base with `REV`")
	return cmd
}

func (a *app) runAudit(cmd *cobra.Command, flags auditFlags) (err error) {
	options := audit.Options{Base: flags.base}
	if options.Workspace, err = check.Open(a.dir); err != nil {
		return err
	} else if flags.run {
		options.Trying = &audit.Trying{Timeout: flags.timeout, Progress: a.progress()}
	}
	report, err := audit.Run(cmd.Context(), options)
	if err != nil {
		return err
	}
	if flags.fix == weakest {
		flags.fix = report.Weakest
	}
	if flags.fix == "" {
		return a.finish(failsIf(report.Weakest != "" || len(report.Bypasses) > 0), report, func(p *page) { printAudit(p, report) })
	}
	built, err := audit.Build(options.Workspace, flags.fix, flags.dryRun)
	if err != nil {
		return err
	}
	if flags.fix == loops.StaticChecks && install.HasSkill(options.Workspace.Root, "project-guardrails") {
		built.Steps = append(built.Steps, "your project-guardrails skill is installed; have your agent use it to set up the static checks in full")
	}
	trials := report.Trials
	if report, err = audit.Run(cmd.Context(), audit.Options{Workspace: options.Workspace, Base: flags.base}); err != nil {
		return err
	}
	report.Trials = trials
	return a.finish(result.Green, auditDocument{report, &built}, func(p *page) {
		for _, e := range built.Changed {
			p.line("%s", e.Diff)
		}
		if len(built.Steps) > 0 {
			p.prose("  ", "Only you can do the rest:\n- %s\n", strings.Join(built.Steps, "\n- "))
		}
		p.line("%s: %s %s", built.Name, text.Plural(len(built.Changed), "file"), map[bool]string{true: "would change; nothing was written", false: "changed"}[flags.dryRun])
		if i := slices.IndexFunc(report.Loops, func(l loops.Loop) bool { return l.Name == built.Name }); i >= 0 && !flags.dryRun {
			p.prose("  ", "it is now %s", strings.TrimSuffix(string(report.Loops[i].Status)+": "+report.Loops[i].Why, ": "))
		}
	})
}

func printAudit(p *page, r audit.Report) {
	for _, l := range r.Loops {
		p.WriteString(fmt.Sprintf("%-18s ", l.Name) + p.paint(map[loops.Status]string{loops.Present: "32", loops.Weak: "33", loops.Missing: "31"}[l.Status])(fmt.Sprintf("%-8s", l.Status)))
		p.line("%s", strings.TrimRight(" "+text.Line(l.Command, 120), " "))
		for _, detail := range [][2]string{{"runs ", l.Runs}, {"at ", result.Frame{File: l.File, Line: l.Line}.String()}, {"", l.Why}, {"proposed: ", l.Proposed}} {
			if detail[1] != "" {
				p.prose("    ", "  %s%s", detail[0], text.Line(detail[1], 240))
			}
		}
	}
	for i, t := range r.Trials {
		p.prose("    ", "%s%s  %s\n  %s: %s%s", map[bool]string{true: "\n"}[i == 0], text.Line(t.Command, 120), text.Duration(time.Duration(t.Seconds*float64(time.Second))),
			t.Outcome, t.Detail, map[bool]string{true: "; it suits " + string(t.Place)}[t.Place != ""])
	}
	if p.line(""); r.Base != nil {
		p.line("base: %s\n", r.Base)
	}
	for _, f := range r.Bypasses {
		p.finding(f, f.Rule, "1;33")
	}
	if p.caveats(nil, r.Notes); r.Weakest == "" {
		p.line("all eight loops are present")
		return
	}
	p.prose("  ", "weakest: %s, since %s\nnofudge audit --fix builds the first fix", r.Weakest, r.Why)
}
