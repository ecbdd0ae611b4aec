package eval

import (
	"math"

	"github.com/nofudge/nofudge/internal/judge/score"
)

// The edges of the plot, in the units of its SVG view box.
const (
	plotLeft   = 56.0
	plotRight  = 560.0
	plotTop    = 20.0
	plotBottom = 280.0

	// Arms whose tokens are unknown stand side by side, to the right of the plot.
	unknownTokensLeft    = plotRight + 24
	unknownTokensSpacing = 11
)

// colourCount is how many colours the page's style sheet has for arms.
const colourCount = 6

// plot is the layout of the chart of success, upward, against tokens, across.
type plot struct {
	// Across and Up are the ticks of the two axes.
	Across, Up []tick
	Points     []point
	// Limit is the x at which the allowance of tokens ends, or 0 if there is no allowance.
	Limit float64
	// HasUnknown is set if the tokens of some point are unknown.
	HasUnknown bool
}

type tick struct {
	At    float64
	Label string
}

// point is an arm's place in the plot. Left, Right, Top and Bottom are the ends of its error bars.
type point struct {
	score.ArmSummary
	Colour         int
	X, Left, Right float64
	Y, Top, Bottom float64
}

// tokenAxis goes from zero tokens to steps times step.
type tokenAxis struct {
	step, steps float64
}

// newTokenAxis covers maxTokens with a few round steps, each 1, 2 or 5 times a power of ten.
func newTokenAxis(maxTokens float64) tokenAxis {
	const maxSteps = 6
	step := math.Pow(10, math.Floor(math.Log10(maxTokens/5)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if maxTokens <= maxSteps*step*factor {
			step *= factor
			break
		}
	}
	return tokenAxis{step: step, steps: math.Ceil(maxTokens / step)}
}

func (a tokenAxis) x(tokens float64) float64 {
	return math.Round(plotLeft + (plotRight-plotLeft)*tokens/(a.steps*a.step))
}

func successY(share float64) float64 {
	return math.Round(plotBottom - (plotBottom-plotTop)*share)
}

// Plot lays out the chart.
func (p htmlPage) Plot() plot {
	maxTokens := p.maxTokens()
	axis := newTokenAxis(maxTokens)
	var chart plot
	if anyTokensKnown := maxTokens > 1; anyTokensKnown {
		for i := 0.0; i <= axis.steps; i++ {
			tokens := i * axis.step
			chart.Across = append(chart.Across, tick{At: axis.x(tokens), Label: formatAmount(tokens)})
		}
	}
	for share := 0.0; share <= 1; share += 0.25 {
		chart.Up = append(chart.Up, tick{At: successY(share), Label: FormatPercent(share)})
	}
	for i, arm := range p.Arms {
		if arm.Scored > 0 {
			chart.Points = append(chart.Points, newPoint(arm, i, axis))
			chart.HasUnknown = chart.HasUnknown || arm.Tokens == nil
		}
	}
	if p.Allowance > 0 && len(p.Arms) > 0 && p.Arms[0].Tokens != nil {
		chart.Limit = axis.x(p.Allowance * p.Arms[0].Tokens.Value)
	}
	return chart
}

// maxTokens returns how far the axis of tokens must reach, with a margin. It is at least 1.
func (p htmlPage) maxTokens() float64 {
	const margin = 1.05
	most := 1.0
	for _, arm := range p.Arms {
		if arm.Tokens != nil {
			most = max(most, margin*arm.Tokens.High, margin*p.Allowance*arm.Tokens.Value)
		}
	}
	return most
}

// newPoint places an arm. index is its position among the arms.
func newPoint(arm score.ArmSummary, index int, axis tokenAxis) point {
	placed := point{
		ArmSummary: arm,
		Colour:     index % colourCount,
		Y:          successY(arm.Success.Value),
		Top:        successY(arm.Success.High),
		Bottom:     successY(arm.Success.Low),
	}
	if arm.Tokens == nil {
		placed.X = unknownTokensLeft + unknownTokensSpacing*float64(index)
		placed.Left = placed.X
		placed.Right = placed.X
		return placed
	}
	placed.X = axis.x(arm.Tokens.Value)
	placed.Left = axis.x(arm.Tokens.Low)
	placed.Right = axis.x(arm.Tokens.High)
	return placed
}
