package cli

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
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
				return unlessClosed(io.WriteString(a.stdout, workflowCommands(annotations)))
			}
		},
	}
	cmd.Flags().StringVar(&format, "format", "github", "the code `HOST`: github or gitlab")
	return cmd
}

func workflowCommands(annotations []forge.Annotation) string {
	var b strings.Builder
	for _, each := range annotations {
		b.WriteString(each.GitHub())
	}
	return b.String()
}

const codeQualityReport = store.RunsDir + "/gl-code-quality-report.json"

// finishForCI is finish for a command that annotates its failures and findings when it runs in CI.
func (a *app) finishForCI(root string, in triage.Input, verdict result.Verdict, document any, asText func(*page)) error {
	if os.Getenv("GITLAB_CI") == "true" {
		data, _ := json.Marshal(forge.CodeQuality(in.Annotate())) // it holds only text and numbers
		runs, err := store.OpenRuns(root)
		if err == nil {
			err = runs.Write(codeQualityReport, bytes.NewReader(data))
			runs.Close()
		}
		a.warn("the code quality report", err)
	}
	if os.Getenv("GITHUB_ACTIONS") != "true" || proc.InWorker() {
		return a.finish(verdict, document, asText)
	}
	if name := os.Getenv("GITHUB_STEP_SUMMARY"); name != "" {
		var plain page
		asText(&plain)
		lines := strings.Split(strings.TrimSpace(plain.String()), "\n")
		summary, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err == nil {
			_, err = fmt.Fprintf(summary, "### nofudge: %s\n\n%s\n", text.Prose(lines[len(lines)-1]), text.Fence("text", text.Clip(strings.TrimSpace(plain.String()), 60_000)))
			err = errors.Join(err, summary.Close())
		}
		a.warn("the job summary", err)
	}
	commands := workflowCommands(in.Annotate())
	if a.json { // the runner reads both streams
		_, _ = io.WriteString(a.stderr, commands)
		return a.finish(verdict, document, asText)
	}
	// A test's own message could start a line with ::, and must not be taken for a command.
	token := rand.Text()
	return a.finish(verdict, document, func(p *page) {
		p.WriteString(commands + "::stop-commands::" + token + "\n")
		asText(p)
		p.WriteString("::" + token + "::\n")
	})
}

// warn tells of an extra that could not be written, which leaves the verdict as it is.
func (a *app) warn(what string, err error) {
	if err != nil {
		_, _ = fmt.Fprintf(a.stderr, "nofudge: %s was not written: %v\n", what, err)
	}
}
