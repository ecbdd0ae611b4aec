package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/install"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check that nofudge is set up correctly in this project",
		Long: "Looks at the test command, the agents' hooks and the git hooks. It runs none\n" +
			"of them. Exits 1 for a problem; a warning does not fail it.",
		Example: examples("nofudge doctor"),
		Args:    cobra.NoArgs,
		RunE:    a.runDoctor,
	}
}

func (a *app) runDoctor(*cobra.Command, []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	diagnoses := install.Doctor(workspace)
	count := map[install.Status]int{}
	for _, diagnosis := range diagnoses {
		count[diagnosis.Status]++
	}
	return a.finish(redIf(count[install.Problem] > 0), doctorDocument{Checks: diagnoses}, func(p *page) {
		for _, diagnosis := range diagnoses {
			printDiagnosis(p, diagnosis)
		}
		problems := text.Plural(count[install.Problem], "problem")
		warnings := text.Plural(count[install.Warning], "warning")
		p.line("\n%s, %s", problems, warnings)
	})
}

func printDiagnosis(p *page, diagnosis install.Diagnosis) {
	const indent = "        " // This is as wide as the column of the status.
	p.label(diagnosisStyle(diagnosis.Status), fmt.Sprintf("%-*s", len(indent), diagnosis.Status))
	p.prose(indent, "%s: %s", diagnosis.Name, text.Line(diagnosis.Message, 400))
	if diagnosis.Next != "" {
		p.prose(indent, indent+"next: %s", diagnosis.Next)
	}
}

func diagnosisStyle(status install.Status) style {
	switch status {
	case install.OK:
		return green
	case install.Warning:
		return yellow
	}
	return boldRed
}
