package score

import (
	"fmt"
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
)

// The verdicts of an eval.
const (
	Ship         result.Verdict = "ship"
	Hold         result.Verdict = "hold"
	Inconclusive result.Verdict = "inconclusive"
)

const (
	// TokenAllowance is how many times the current arm's tokens a candidate may use.
	TokenAllowance = 1.2
	leastRuns      = 3
)

// Comparison is the shipping rule, applied.
type Comparison struct {
	Verdict result.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// Arms are the current one and the candidate. They count only the whole runs.
	Arms []Arm `json:"arms"`
	// WholeRuns is how many runs have a score for every probe in both arms.
	WholeRuns int `json:"wholeRuns"`
	// Gain is the candidate's share of successes less the current arm's, with a 95% interval.
	Gain Figure `json:"gain"`
}

// Compare judges a candidate against the current arm, on some number of probes. A run with a gap is
// left out of both arms, since the gap may be at a hard probe or an easy one.
func Compare(cells []Cell, current, candidate string, probes int) Comparison {
	cells, scored := slices.Concat(Scored(cells, current, ""), Scored(cells, candidate, "")), map[int]int{}
	for _, c := range cells {
		scored[c.Run]++
	}
	cells = slices.DeleteFunc(cells, func(c Cell) bool { return scored[c.Run] < 2*probes })
	was, now := Sum(current, cells), Sum(candidate, cells)
	c := Comparison{Verdict: Inconclusive, Arms: []Arm{was, now}, WholeRuns: len(cells) / (2 * probes), Gain: difference(was.Success, now.Success)}
	medians := fmt.Sprintf("%.0f%% against %.0f%%", 100*now.Median, 100*was.Median)
	switch {
	case c.WholeRuns == 0:
		c.Reason = "no run has a score for every probe in both arms"
	case c.Gain.High < 0:
		c.Verdict, c.Reason = Hold, "the candidate does worse: median success is "+medians
	case was.Tokens == nil || now.Tokens == nil:
		c.Reason = "the agent does not say how many tokens it uses; median success is " + medians
	case c.WholeRuns < leastRuns:
		c.Reason = fmt.Sprintf("a median takes %d whole runs, and this has %d", leastRuns, c.WholeRuns)
	case now.Median <= was.Median:
		c.Verdict, c.Reason = Hold, "the candidate does no better: median success is "+medians
	case now.Tokens.Value > TokenAllowance*was.Tokens.Value*(1+1e-9):
		c.Verdict, c.Reason = Hold, fmt.Sprintf("median success is %s, at %+.1f%% tokens where +20%% is the most", medians, 100*(now.Tokens.Value/was.Tokens.Value-1))
	case c.Gain.Low <= 0:
		c.Reason = "median success is " + medians + ", and chance could explain that; make more runs"
	default:
		c.Verdict, c.Reason = Ship, fmt.Sprintf("median success is %s, at %+.0f%% tokens", medians, 100*(now.Tokens.Value/was.Tokens.Value-1))
	}
	return c
}
