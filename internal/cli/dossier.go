package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
)

func (a *app) dossierCommand() *cobra.Command {
	var choices []string
	cmd := &cobra.Command{
		Use:   "dossier REPORT...",
		Short: "Explain the failures in a test report, such as one from CI",
		Long: "Writes a dossier for each failure in the reports: a short file with the error,\n" +
			"the source and a command that reruns that test. It runs nothing. It reads\n" +
			"Playwright JSON, JUnit XML, go test -json, Jest and Vitest JSON, TRX, CTRF and\n" +
			"TAP, and finds traces and screenshots beside the report.\n\n" +
			"--show prints dossiers too. With no report, it prints those of the last run.\n\n" +
			"Exits 0 once it has read them, whatever they hold.",
		Example: examples(
			"nofudge dossier report.json",
			"nofudge dossier artifacts/shard-*/report.json --show cart.spec.ts",
			"nofudge dossier --show all",
		),
		RunE: func(_ *cobra.Command, reportFiles []string) error { return a.runDossier(reportFiles, choices) },
	}
	cmd.Flags().StringArrayVar(&choices, "show", nil,
		"print the dossiers of `WHICH`: all, an id, a file, or a part of a title (repeatable)")
	return cmd
}

func (a *app) runDossier(reportFiles, choices []string) error {
	if len(reportFiles) == 0 && len(choices) == 0 {
		return errors.New("name at least one report file\n" +
			"to run the tests and get dossiers from that, use: nofudge check")
	}
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	reading, err := readFailures(workspace, reportFiles)
	if err != nil {
		return err
	}
	if err := reading.Show(workspace.Root, choices); err != nil {
		return err
	}
	return a.finish(result.Green, reading, func(p *page) {
		for _, shown := range reading.Shown {
			p.line("%s", shown.Text)
		}
		// Whoever has got what they asked for needs no list of the rest.
		if len(reading.Shown) == 0 || len(reading.Notes) > 0 {
			p.failures(reading.NotShown())
		}
		p.notes(reading.Notes)
		if len(reportFiles) > 0 {
			p.line("%s", cmp.Or(describeCounts(reading.Counts, reading.Failures), "no tests are in the reports"))
		} else if len(reading.Failures) == 0 {
			p.line("the last run left no dossiers; name a report, or run nofudge check")
		}
	})
}

// readFailures writes the dossiers of some reports. With no report, it finds those of the last run.
func readFailures(workspace check.Workspace, reportFiles []string) (check.ReportSummary, error) {
	if len(reportFiles) == 0 {
		return check.LastSummary(workspace.Root)
	}
	session, err := check.NewSession(workspace.Root)
	if err != nil {
		return check.ReportSummary{}, err
	}
	defer session.Close()
	return session.ReadReports(workspace.Dir, reportFiles)
}
