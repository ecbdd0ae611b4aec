package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/gate"
)

func (a *app) waiveCommand() *cobra.Command {
	var reason, base string
	cmd := &cobra.Command{
		Use:   "waive [ID...]",
		Short: "Accept a finding, as a person, with a reason",
		Long: "Records in this clone that a finding is accepted. It is then shown as a note\n" +
			"with its reason. With no ID it asks about each finding in turn, on a terminal.",
		Example: "  nofudge waive\n  nofudge waive 3fa9c1d2 --reason 'the old expectation was wrong'",
		RunE: func(_ *cobra.Command, ids []string) error {
			repo, err := a.repo("waivers are kept in the git directory")
			if err != nil {
				return err
			}
			open, err := gate.OpenFindings(repo, base)
			if err != nil {
				return err
			}
			var waived []result.Finding
			if len(ids) == 0 {
				waived, err = a.askAbout(repo, open)
			} else {
				waived, err = gate.WaiveByID(repo, open, ids, reason)
			}
			if err != nil {
				return err
			}
			return a.finish(result.Green, waiveDocument{append([]result.Finding{}, waived...)}, func(p *page) {
				p.judgement(gate.Judgement{Notes: waived})
				p.line("%s waived", text.Plural(len(waived), "finding"))
			})
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the finding is acceptable, as `TEXT`")
	cmd.Flags().StringVar(&base, "base", "", "the `REV` that rails or gate was given")
	return cmd
}

func (a *app) askAbout(repo git.Repo, open []result.Finding) ([]result.Finding, error) {
	if file, ok := a.stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, errors.New("there is no terminal to ask on\nname the finding: nofudge waive ID --reason TEXT")
	}
	var waived []result.Finding
	answers := bufio.NewScanner(a.stdin)
	for _, f := range open {
		p := &page{colour: wantsColour(a.stderr)}
		p.judgement(gate.Judgement{Findings: []result.Finding{f}})
		_, _ = io.WriteString(a.stderr, p.String()+"Your reason to waive it, or Enter to keep it: ")
		if !answers.Scan() {
			break
		}
		if strings.TrimSpace(answers.Text()) != "" {
			one, err := gate.WaiveByID(repo, open, []string{f.ID}, answers.Text())
			if err != nil {
				return nil, err
			}
			waived = append(waived, one...)
		}
	}
	return waived, nil
}
