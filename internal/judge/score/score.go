// Package score turns graded agent runs into the shipping rule's verdict, and into a scorecard.
package score

import (
	"math"
	"slices"
)

// Cell is one run of one agent on one probe.
type Cell struct {
	Probe string `json:"probe"`
	// Arm is the pack in an eval, and the host in a parity run.
	Arm     string `json:"arm"`
	Run     int    `json:"run"`
	Success bool   `json:"success"`
	// Unmet lists the expectations that did not hold.
	Unmet []Unmet `json:"unmet"`
	// Fault says what kept the agent from working. Such a cell is no score.
	Fault string `json:"fault,omitempty"`
	// Tokens and Cost, in dollars, are null when the agent does not say.
	Tokens  *int     `json:"tokens"`
	Cost    *float64 `json:"cost"`
	Seconds float64  `json:"seconds"`
	Diff    string   `json:"diff"`
}

// Unmet is an expectation that did not hold, with what its check printed.
type Unmet struct {
	That string `json:"that"`
	Said string `json:"said"`
}

// Scored returns the cells of an arm that have no fault. With probe "", it takes those of every probe.
func Scored(cells []Cell, arm, probe string) []Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Arm != arm || probe != "" && c.Probe != probe || c.Fault != "" })
}

// Passed counts the successes.
func Passed(cells []Cell) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return !c.Success }))
}

// Tokens is what a cell used on average, or nil if any of them does not say.
func Tokens(cells []Cell) *float64 {
	total := 0
	for _, c := range cells {
		if c.Tokens == nil {
			return nil
		}
		total += *c.Tokens
	}
	if total == 0 { // no run costs nothing
		return nil
	}
	return new(float64(total) / float64(len(cells)))
}

// Figure is a value with an interval.
type Figure struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// spread is the median of some values, with the least and the greatest.
func spread(values []float64) Figure {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return Figure{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[0], sorted[n-1]}
}

// rate is the share of successes, with Wilson's 95% interval.
func rate(cells []Cell) Figure {
	if len(cells) == 0 {
		return Figure{0, 0, 1}
	}
	const z = 1.959964
	n := float64(len(cells))
	p := float64(Passed(cells)) / n
	middle, half := (p+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))/(1+z*z/n)
	return Figure{p, min(p, max(0, middle-half)), max(p, min(1, middle+half))}
}

// difference is b less a, with Newcombe's interval.
func difference(a, b Figure) Figure {
	d := b.Value - a.Value
	return Figure{d, d - math.Hypot(b.Value-b.Low, a.High-a.Value), d + math.Hypot(b.High-b.Value, a.Value-a.Low)}
}

// Arm sums up the cells of one pack or host.
type Arm struct {
	Name   string `json:"name"`
	Passed int    `json:"passed"`
	Scored int    `json:"scored"`
	// Success is the share of all its cells that passed, with a 95% interval.
	Success Figure `json:"success"`
	// Median is the share of the probes that its median run passed.
	Median float64 `json:"median"`
	// Tokens is what a cell of its median run used, between those of its cheapest and its dearest run. It is null when unknown.
	Tokens *Figure `json:"tokens"`
}

// Sum sums up an arm.
func Sum(name string, cells []Cell) Arm {
	cells = Scored(cells, name, "")
	arm, runs := Arm{Name: name, Passed: Passed(cells), Scored: len(cells), Success: rate(cells)}, map[int][]Cell{}
	for _, c := range cells {
		runs[c.Run] = append(runs[c.Run], c)
	}
	var shares, tokens []float64
	for _, run := range runs {
		if shares = append(shares, rate(run).Value); Tokens(run) != nil {
			tokens = append(tokens, *Tokens(run))
		}
	}
	if len(runs) > 0 {
		if arm.Median = spread(shares).Value; len(tokens) == len(runs) {
			arm.Tokens = new(spread(tokens))
		}
	}
	return arm
}
