package eval

import (
	"bytes"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/judge/score"
	"github.com/nofudge/nofudge/templates"
)

// page is what the HTML report shows.
type page struct {
	Record
	Title, Headline string
	Arms            []score.Arm
	// Allowance is how many times the first arm's tokens the others may use, or 0.
	Allowance float64
	Marks     []score.Mark
}

func (f *folder) writePage(p page) (string, error) {
	t, err := template.New("").Funcs(template.FuncMap{
		"percent": Percent, "amount": Amount,
		"lines": func(diff string) []string { return strings.Split(strings.TrimSuffix(diff, "\n"), "\n") },
		"shade": func(line string) string {
			if strings.HasPrefix(line, "diff ") {
				return "file"
			}
			return map[string]string{"+": "added", "-": "removed", "@": "hunk"}[(line + " ")[:1]]
		},
	}).Parse(templates.Report)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, p)
	}
	if err != nil {
		return "", err
	}
	return f.write("report.html", out.Bytes())
}

// Percent writes a share.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Amount writes a number of tokens briefly.
func Amount(tokens float64) string {
	switch {
	case tokens >= 1e6:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", tokens/1e6), ".0") + "M"
	case tokens >= 1e3:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", tokens/1e3), ".0") + "k"
	}
	return fmt.Sprintf("%.0f", tokens)
}

// link is a cell, with its place on the page.
type link struct {
	score.Cell
	ID, Outcome string
}

// Links lists the cells of a probe and an arm, or with "" for both, all of them.
func (p page) Links(probe, arm string) (links []link) {
	for i, c := range p.Cells {
		if probe == "" || c.Probe == probe && c.Arm == arm {
			links = append(links, link{c, fmt.Sprint("cell-", i+1), map[bool]string{true: "pass", false: "fail"}[c.Success]})
			if c.Fault != "" {
				links[len(links)-1].Outcome = "fault"
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return a.Run - b.Run })
	return links
}

// Regressed reports whether a host passed a scenario before, and fails it now.
func (p page) Regressed(scenario, host string) bool {
	return slices.ContainsFunc(p.Marks, func(m score.Mark) bool { return m.Scenario == scenario && m.Host == host && m.Regressed() })
}

// Skipped lists the hosts that did not run.
func (p page) Skipped() (hosts []string) {
	for _, m := range p.Marks {
		if !slices.Contains(hosts, m.Host) && !slices.ContainsFunc(p.Arms, func(a score.Arm) bool { return a.Name == m.Host }) {
			hosts = append(hosts, m.Host)
		}
	}
	return hosts
}

// The edges of the plot, in the units of its view box. Arms whose tokens are unknown stand right of it.
const plotLeft, plotRight, plotTop, plotBottom = 56.0, 560.0, 20.0, 280.0

type (
	// plot is success against tokens.
	plot struct {
		Across, Up []tick
		Points     []point
		// Limit is where the allowance of tokens ends, or 0.
		Limit      float64
		HasUnknown bool
	}
	tick struct {
		At    float64
		Label string
	}
	point struct {
		score.Arm
		Colour                         int
		X, Left, Right, Y, Top, Bottom float64
	}
)

// Plot lays the arms out.
func (p page) Plot() (plan plot) {
	most := 1.0
	for _, a := range p.Arms {
		if a.Tokens != nil {
			most = max(most, 1.05*a.Tokens.High, 1.05*p.Allowance*a.Tokens.Value)
		}
	}
	step := math.Pow(10, math.Floor(math.Log10(most/5)))
	for _, times := range []float64{1, 2, 5, 10} {
		if most <= 6*step*times {
			step *= times
			break
		}
	}
	steps := math.Ceil(most / step)
	x := func(tokens float64) float64 { return math.Round(plotLeft + (plotRight-plotLeft)*tokens/(steps*step)) }
	y := func(share float64) float64 { return math.Round(plotBottom - (plotBottom-plotTop)*share) }
	for i := 0.0; i <= steps && most > 1; i++ {
		plan.Across = append(plan.Across, tick{x(i * step), Amount(i * step)})
	}
	for share := 0.0; share <= 1; share += 0.25 {
		plan.Up = append(plan.Up, tick{y(share), Percent(share)})
	}
	for i, a := range p.Arms {
		dot := point{Arm: a, Colour: i % 6, X: plotRight + 24 + 11*float64(i), Y: y(a.Success.Value), Top: y(a.Success.High), Bottom: y(a.Success.Low)}
		if dot.Left, dot.Right = dot.X, dot.X; a.Tokens != nil {
			dot.X, dot.Left, dot.Right = x(a.Tokens.Value), x(a.Tokens.Low), x(a.Tokens.High)
		}
		if a.Scored > 0 {
			plan.Points, plan.HasUnknown = append(plan.Points, dot), plan.HasUnknown || a.Tokens == nil
		}
		if i == 0 && a.Tokens != nil && p.Allowance > 0 {
			plan.Limit = x(p.Allowance * a.Tokens.Value)
		}
	}
	return plan
}
