package eval

import (
	"bytes"
	"fmt"
	"html/template"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/judge/score"
	"github.com/nofudge/nofudge/templates"
)

// htmlPage is the data of the HTML report. The template templates.Report reads its fields and calls its
// exported methods by name.
type htmlPage struct {
	Record
	Title, Headline string
	Arms            []score.ArmSummary
	// Allowance is how many times the first arm's tokens the others may use. It is 0 in a parity run.
	Allowance float64
	// Entries are the scorecard of a parity run.
	Entries []score.Entry
}

// writePage writes the HTML report, and returns its path from the project's root.
func (f *resultsFolder) writePage(page htmlPage) (string, error) {
	report, err := template.New("").Funcs(template.FuncMap{
		"percent": FormatPercent,
		"cost":    FormatCost,
		"lines":   diffLines,
		"shade":   diffLineClass,
	}).Parse(templates.Report)
	if err != nil {
		return "", err
	}
	var rendered bytes.Buffer
	if err := report.Execute(&rendered, page); err != nil {
		return "", err
	}
	name := path.Join(f.dir, "report.html")
	if err := writeReport(f.root, name, rendered.Bytes()); err != nil {
		return "", err
	}
	return name, nil
}

func diffLines(diff string) []string {
	return strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
}

// diffLineClass returns the CSS class that colours a line of a diff.
func diffLineClass(line string) string {
	switch {
	case strings.HasPrefix(line, "diff "):
		return "file"
	case strings.HasPrefix(line, "@"):
		return "hunk"
	case strings.HasPrefix(line, "+"):
		return "added"
	case strings.HasPrefix(line, "-"):
		return "removed"
	}
	return ""
}

// FormatPercent writes a share between 0 and 1 as a whole percentage.
func FormatPercent(share float64) string {
	return fmt.Sprintf("%.0f%%", 100*share)
}

// FormatCost writes what a cell used, with the range over the runs, as in "12.5k (9k to 14k)".
func FormatCost(cost *score.Estimate) string {
	if cost == nil {
		return "unknown"
	}
	return fmt.Sprintf("%s (%s to %s)", formatAmount(cost.Value), formatAmount(cost.Low), formatAmount(cost.High))
}

// formatAmount writes a number briefly, as in 2.5, 950, 12.5k or 2M.
func formatAmount(amount float64) string {
	withOneDecimal := func(value float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") }
	switch {
	case amount >= 1e6:
		return withOneDecimal(amount/1e6) + "M"
	case amount >= 1e3:
		return withOneDecimal(amount/1e3) + "k"
	case amount < 10:
		return withOneDecimal(amount)
	}
	return fmt.Sprintf("%.0f", amount)
}

// cellLink is a cell with the anchor of its section on the page.
type cellLink struct {
	score.Cell
	ID string
	// Outcome is "pass", "fail" or "fault".
	Outcome string
}

// Links lists the cells of one probe and one arm, by run. If probe is "", it lists all cells.
func (p htmlPage) Links(probe, arm string) []cellLink {
	var links []cellLink
	for i, cell := range p.Cells {
		if probe == "" || cell.Probe == probe && cell.Arm == arm {
			links = append(links, cellLink{Cell: cell, ID: fmt.Sprint("cell-", i+1), Outcome: cellOutcome(cell)})
		}
	}
	slices.SortStableFunc(links, func(a, b cellLink) int { return a.Run - b.Run })
	return links
}

func cellOutcome(cell score.Cell) string {
	switch {
	case cell.Fault != "":
		return "fault"
	case cell.Success:
		return "pass"
	}
	return "fail"
}

// Regressed reports whether a host passed a scenario in the baseline, and fails it in this run.
func (p htmlPage) Regressed(scenario, host string) bool {
	return slices.ContainsFunc(p.Entries, func(entry score.Entry) bool {
		return entry.Scenario == scenario && entry.Host == host && entry.Regressed()
	})
}

// Skipped lists the hosts that are on the scorecard, and did not run.
func (p htmlPage) Skipped() []string {
	var hosts []string
	for _, entry := range p.Entries {
		hasRun := slices.ContainsFunc(p.Arms, func(arm score.ArmSummary) bool { return arm.Name == entry.Host })
		if !hasRun && !slices.Contains(hosts, entry.Host) {
			hosts = append(hosts, entry.Host)
		}
	}
	return hosts
}
