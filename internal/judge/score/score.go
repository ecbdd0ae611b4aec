// Package score turns graded runs of agents into results. For nofudge eval it decides whether a pack
// of skills should ship, and for nofudge parity it makes a scorecard of the agent hosts.
//
// A probe is a task for an agent, an arm is one of the setups that are compared, and a cell is one
// attempt at one probe by one arm. The cells with the same run number make up a run.
//
// Start with Cell, and then read Compare in ship.go or NewEntry in scorecard.go.
package score

// Cell is one attempt of one agent at one probe.
type Cell struct {
	Probe string `json:"probe"`
	// Arm names the pack in an eval, and the host in a parity run.
	Arm     string `json:"arm"`
	Run     int    `json:"run"`
	Success bool   `json:"success"`
	// Unmet lists the expectations that did not hold.
	Unmet []Unmet `json:"unmet"`
	// Fault says what kept the agent from working. A cell with a fault is neither a pass nor a failure.
	Fault string `json:"fault,omitempty"`
	// Tokens and Cost, in dollars, are null when the agent does not report them.
	Tokens  *int     `json:"tokens"`
	Cost    *float64 `json:"cost"`
	Seconds float64  `json:"seconds"`
	// TestRuns counts the starts of a test runner. It is left out when the probe watches no program.
	TestRuns *int   `json:"testRuns,omitempty"`
	Diff     string `json:"diff"`
}

// Unmet is an expectation that did not hold.
type Unmet struct {
	// That describes the expectation.
	That string `json:"that"`
	// Said is what its command printed.
	Said string `json:"said"`
}

// AllProbes makes ScoredCells take the cells of every probe.
const AllProbes = ""

// ScoredCells returns an arm's cells for one probe, or for AllProbes. It leaves out cells with a fault.
func ScoredCells(cells []Cell, arm, probe string) []Cell {
	var scored []Cell
	for _, cell := range cells {
		matchesProbe := probe == AllProbes || cell.Probe == probe
		if cell.Arm == arm && matchesProbe && cell.Fault == "" {
			scored = append(scored, cell)
		}
	}
	return scored
}

// CountPassed counts the cells that succeeded.
func CountPassed(cells []Cell) int {
	passed := 0
	for _, cell := range cells {
		if cell.Success {
			passed++
		}
	}
	return passed
}

// A cost reads one thing that a cell used up. known is false if the cell does not say.
type cost func(Cell) (amount float64, known bool)

func tokensOf(cell Cell) (float64, bool)   { return amountOf(cell.Tokens) }
func testRunsOf(cell Cell) (float64, bool) { return amountOf(cell.TestRuns) }
func secondsOf(cell Cell) (float64, bool)  { return cell.Seconds, true }

func amountOf(count *int) (amount float64, known bool) {
	if count == nil {
		return 0, false
	}
	return float64(*count), true
}

// perCell returns what a cell of the median run used, between the cheapest run and the most expensive
// one. It returns nil if any cell does not say.
func perCell(runs map[int][]Cell, read cost) *Estimate {
	var means []float64
	for _, run := range runs {
		total := 0.0
		for _, cell := range run {
			amount, known := read(cell)
			if !known {
				return nil
			}
			total += amount
		}
		means = append(means, total/float64(len(run)))
	}
	return new(medianAndRange(means))
}

// ArmSummary sums up the cells of one pack or host.
type ArmSummary struct {
	Name   string `json:"name"`
	Passed int    `json:"passed"`
	Scored int    `json:"scored"`
	// Success is the share of all its cells that passed, with a 95% interval.
	Success Estimate `json:"success"`
	// Median is the share of the probes that its median run passed.
	Median float64 `json:"median"`
	// Tokens is the tokens per cell of its median run. The interval goes from its cheapest run to its
	// most expensive one. It is null when unknown.
	Tokens *Estimate `json:"tokens"`
	// TestRuns and Seconds are per cell too, and are found in the same way.
	TestRuns *Estimate `json:"testRuns,omitempty"`
	Seconds  *Estimate `json:"seconds,omitempty"`
}

// Summarise sums up the cells that belong to the named arm.
func Summarise(arm string, cells []Cell) ArmSummary {
	cells = ScoredCells(cells, arm, AllProbes)
	summary := ArmSummary{Name: arm, Passed: CountPassed(cells), Scored: len(cells), Success: successRate(cells)}
	if len(cells) == 0 {
		return summary
	}
	runs := map[int][]Cell{}
	for _, cell := range cells {
		runs[cell.Run] = append(runs[cell.Run], cell)
	}
	var successByRun []float64
	for _, run := range runs {
		successByRun = append(successByRun, successRate(run).Value)
	}
	summary.Median = medianAndRange(successByRun).Value
	summary.TestRuns = perCell(runs, testRunsOf)
	summary.Seconds = perCell(runs, secondsOf)
	// A real run always uses tokens, so an agent that reports none does not count them.
	if tokens := perCell(runs, tokensOf); tokens != nil && tokens.Low > 0 {
		summary.Tokens = tokens
	}
	return summary
}
