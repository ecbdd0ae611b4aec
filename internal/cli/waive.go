package cli

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/policy"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

func (a *app) waiveCommand() *cobra.Command {
	var reason, base string
	cmd := &cobra.Command{
		Use:   "waive [ID...]",
		Short: "Accept something that blocks the gate, with a reason",
		Long: "Records in this clone that a finding is accepted. It is then shown as a note\n" +
			"with its reason. With no ID it asks about each finding in turn, on a terminal.",
		Example: examples("nofudge waive", "nofudge waive 3fa9c1d2 --reason 'the old expectation was wrong'"),
		RunE:    func(_ *cobra.Command, ids []string) error { return a.runWaive(ids, reason, base) },
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the finding is acceptable, as `TEXT`")
	cmd.Flags().StringVar(&base, "base", "", "the same `REV` as in the run that reported the finding")
	return cmd
}

func (a *app) runWaive(ids []string, reason, base string) error {
	repo, err := a.openRepo("waivers are kept in the git directory")
	if err != nil {
		return err
	}
	findings, err := gate.OpenFindings(repo, base)
	if err != nil {
		return err
	}
	var waived []result.Finding
	if len(ids) == 0 {
		waived, err = a.waiveInteractively(repo, findings)
	} else {
		waived, err = policy.WaiveByID(repo, findings, ids, reason)
	}
	if err != nil {
		return err
	}
	return a.finish(result.Green, waiveDocument{Waived: emptyIfNil(waived)}, func(p *page) {
		p.judgement(verdict.Judgement{Notes: waived})
		p.line("%s waived", text.Plural(len(waived), "finding"))
	})
}

// waiveInteractively shows each finding, and waives it if the user types a reason. It returns the
// findings that were waived.
func (a *app) waiveInteractively(repo git.Repo, findings []result.Finding) ([]result.Finding, error) {
	if !a.stdinIsTerminal() {
		return nil, errors.New("there is no terminal to ask on\nname the finding: nofudge waive ID --reason TEXT")
	}
	var allWaived []result.Finding
	answers := bufio.NewScanner(a.stdin)
	for _, finding := range findings {
		p := &page{colour: wantsColour(a.stderr)}
		p.finding(finding, finding.Rule, boldRed)
		_, _ = io.WriteString(a.stderr, p.String()+"Your reason to waive it, or Enter to keep it: ")
		if !answers.Scan() {
			break
		}
		reason := answers.Text()
		if strings.TrimSpace(reason) == "" {
			continue
		}
		waived, err := policy.WaiveByID(repo, findings, []string{finding.ID}, reason)
		if err != nil {
			return nil, err
		}
		allWaived = append(allWaived, waived...)
	}
	return allWaived, nil
}
