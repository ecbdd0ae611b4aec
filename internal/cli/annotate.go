package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/triage"
)

func (a *app) annotateCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "annotate [FILE]",
		Short: "Print failures and findings as annotations for CI",
		Long: "Reads the last run, a test report, a triage file, or what a nofudge command\n" +
			"printed with --json. It prints GitHub's workflow commands, or GitLab's code\n" +
			"quality report. In CI, check and gate do this by themselves.",
		Example: "  nofudge annotate report.json\n  nofudge rails --json | nofudge annotate - --format gitlab > quality.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if format != "github" && format != "gitlab" {
				return fmt.Errorf("there is no format %q; use github or gitlab", format)
			}
			_, in, err := a.readInput(args)
			switch annotations := in.Annotate(); {
			case err != nil:
				return err
			case format == "gitlab":
				return a.printJSON(forge.CodeQuality(annotations))
			case a.json:
				return a.printJSON(annotateDocument{append([]forge.Annotation{}, annotations...)})
			default:
				return unlessClosed(io.WriteString(a.stdout, forge.WorkflowCommands(annotations)))
			}
		},
	}
	cmd.Flags().StringVar(&format, "format", "github", "the code `HOST`: github or gitlab")
	return cmd
}

// finishForCI is finish for a command that annotates its failures and findings when it runs in CI.
func (a *app) finishForCI(root string, in triage.Input, verdict result.Verdict, document any, asText func(*page)) error {
	printed, warnings := in.Publish(root, func() string {
		var plain page
		asText(&plain)
		return plain.String()
	})
	for _, warning := range warnings {
		_, _ = fmt.Fprintf(a.stderr, "nofudge: %v\n", warning)
	}
	if !printed {
		return a.finish(verdict, document, asText)
	}
	commands := forge.WorkflowCommands(in.Annotate())
	if a.json { // the runner reads both streams
		_, _ = io.WriteString(a.stderr, commands)
	}
	return a.finish(verdict, document, func(p *page) {
		// A test's own message could start a line with ::, and must not be taken for a command.
		begin, end := forge.Inert()
		p.WriteString(commands + begin)
		asText(p)
		p.WriteString(end)
	})
}
