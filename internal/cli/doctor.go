package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/install"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what works in this project, and what to do about the rest",
		Long: "Looks at the verify command, the agents' hooks and the git hooks. It runs none\n" +
			"of them. Exits 1 for a problem; a warning does not fail it.",
		Example: "  nofudge doctor",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			workspace, err := check.Open(a.dir)
			if err != nil {
				return err
			}
			found, count := install.Doctor(workspace), map[install.Status]int{}
			for _, d := range found {
				count[d.Status]++
			}
			verdict := map[bool]result.Verdict{true: result.Green, false: result.Red}[count[install.Problem] == 0]
			return a.finish(verdict, doctorDocument{found}, func(p *page) {
				for _, d := range found {
					p.WriteString(p.paint(map[install.Status]string{install.OK: "32", install.Warning: "33", install.Problem: "1;31"}[d.Status])(fmt.Sprintf("%-8s", d.Status)))
					if p.prose("        ", "%s: %s", d.Name, text.Line(d.Message, 400)); d.Next != "" {
						p.prose("        ", "        next: %s", d.Next)
					}
				}
				p.line("\n%s, %s", text.Plural(count[install.Problem], "problem"), text.Plural(count[install.Warning], "warning"))
			})
		},
	}
}
