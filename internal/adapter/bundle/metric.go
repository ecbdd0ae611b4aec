package bundle

import (
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/nofudge/nofudge/internal/base/shell"
)

// Metric is a number that a loop works on.
type Metric struct {
	// Command prints it on its last line.
	Command string `json:"command"`
	// Baseline is nil when it is the first measurement.
	Baseline *float64 `json:"baseline,omitempty"`
	// Better is "higher", or else lower is better.
	Better string `json:"better,omitempty"`
}

// Beats reports whether a is better than b.
func (m Metric) Beats(a, b float64) bool { return a != b && a > b == (m.Better == "higher") }

// Number reads a measurement from what its command printed, or returns nil.
func Number(printed string) *float64 {
	printed = strings.TrimSpace(printed)
	value, err := strconv.ParseFloat(printed[strings.LastIndexByte(printed, '\n')+1:], 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// metricOf finds the metric in the variables that a command and then its script set.
func metricOf(command, script string) *Metric {
	if !strings.Contains(script, "MEASURE_CMD") {
		return nil
	}
	env := expand.ListEnviron(walkShell(script, walkShell(command, os.Environ(), nil), nil)...)
	if measure := env.Get("MEASURE_CMD").String(); measure != "" {
		return &Metric{Command: measure, Baseline: Number(env.Get("BASELINE_MS").String())}
	}
	return nil
}

// walkShell visits the commands of a script in order, with their words expanded as far as its plain
// assignments tell, and a "!" first if their success fails the script. It returns env with those. A script that cannot be parsed has no commands.
func walkShell(script string, env []string, visit func(line int, words []string)) []string {
	file, err := shell.Parse(script)
	if err != nil {
		return env
	}
	literal := func(word *syntax.Word) (value string, known bool) {
		defer func() { _ = recover() }() // expand panics on a process substitution
		value, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(env...)}, word)
		return value, err == nil && len(value) < 1<<16
	}
	negated, forbidden := false, map[*syntax.Stmt]bool{}
	fails := func(then *syntax.Stmt) bool {
		return regexp.MustCompile(`\bexit [1-9]`).MatchString(script[min(int(then.Pos().Offset()), len(script)):min(int(then.End().Offset()), len(script))])
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			negated = n.Negated != forbidden[n]
		case *syntax.IfClause:
			for _, condition := range n.Cond {
				forbidden[condition] = len(n.Then) > 0 && fails(n.Then[len(n.Then)-1])
			}
		case *syntax.BinaryCmd:
			forbidden[n.X] = n.Op == syntax.AndStmt && fails(n.Y)
		case *syntax.Assign:
			if value, known := literal(n.Value); n.Name != nil && n.Value != nil && known {
				env = append(env, n.Name.Value+"="+value)
			}
		case *syntax.CallExpr:
			words := make([]string, len(n.Args))
			for i, arg := range n.Args {
				words[i], _ = literal(arg) // one that only running could tell stays empty
			}
			if visit != nil && len(words) > 0 {
				if negated {
					words = append([]string{"!"}, words...)
				}
				visit(int(n.Pos().Line()), words)
			}
		}
		return true
	})
	return env
}
