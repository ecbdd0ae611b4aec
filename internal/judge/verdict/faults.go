package verdict

import (
	"fmt"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/fault"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// mostGapsShown bounds the surviving faults and untested blocks that are put up for review.
const mostGapsShown = 7

// maxFaultQuote bounds the code that is shown of a fault.
const maxFaultQuote = 70

// Survivor is a planted fault with which every test passes.
type Survivor struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	// Before is the code as it is, and After as the fault had it. After is empty for a statement that was dropped.
	Before string `json:"before"`
	After  string `json:"after"`
}

// Survivors lists the faults of some trials that no test noticed.
func Survivors(trials *fault.Trials) []Survivor {
	survivors := []Survivor{}
	for _, f := range trials.With(fault.Survived) {
		if f.Kind != fault.Trap {
			before, after := smallDiff(f)
			survivors = append(survivors,
				Survivor{File: f.File, Line: f.Line, Function: f.Function, Before: before, After: after})
		}
	}
	return survivors
}

func smallDiff(f *fault.Fault) (before, after string) {
	if f.Kind == fault.Fixed {
		return text.Line(f.Before, 200), text.Line(text.Line(f.Before, 80)+" return "+f.After, 200)
	}
	return text.Line(f.Before, 200), text.Line(f.After, 200)
}

// Gaps judges the faults that no test noticed. A function that the tests do not hold in place is a finding, and any
// smaller gap is for review. unshown counts the gaps that are left out, since a long list goes unread.
func Gaps(trials *fault.Trials) (found Judgement, unshown int) {
	for _, f := range trials.With(fault.Survived) {
		gap := describeGap(f, trials.NeverRun[f])
		switch {
		case f.Kind == fault.Fixed && !f.IsHardToTest:
			found.AddFinding(gap)
		case len(found.Review) < mostGapsShown:
			gap.Rule = rails.TestGap
			found.AddForReview(gap)
		default:
			unshown++
		}
	}
	return found, unshown
}

// IsGap reports whether a finding asks for a further test, and so is no weakening that has to be undone.
func IsGap(f result.Finding) bool { return f.Rule == rails.NotProven || f.Rule == rails.TestGap }

// describeGap says what no test noticed, and in Instead which test is missing.
func describeGap(f *fault.Fault, neverRun bool) result.Finding {
	function := result.Say("unnamed-function", "this function")
	if f.Function != "" {
		function = result.Say("function", "%s", result.Quoted(f.Function))
	}
	before, after := text.Contrast(f.Before, f.After, maxFaultQuote)
	var claim *result.Phrase
	var missingTest string
	switch {
	case f.Kind == fault.Fixed && neverRun:
		claim = result.Say("function-not-run", "no test runs %s", function)
		missingTest = fmt.Sprintf("calls %s itself, and checks its exact result", function)
	case f.Kind == fault.Fixed && f.After == "":
		claim = result.Say("function-may-do-nothing", "every test passes when %s does nothing", function)
		missingTest = fmt.Sprintf("checks the effect of %s", function)
	case f.Kind == fault.Fixed:
		claim = result.Say("function-may-be-fixed",
			"every test passes when %s always returns %s", function, result.Quoted(f.After))
		missingTest = fmt.Sprintf("checks the exact result of %s, for an input that must not give %s",
			function, result.Quoted(f.After))
	case f.Kind == fault.Trap:
		claim = result.Say("block-not-run", "no test runs the branch with %s", result.Quoted(before))
		missingTest = "takes this branch, and checks what comes of it"
	case f.Kind == fault.Dropped:
		claim = result.Say("statement-may-go", "no test fails when %s is left out", result.Quoted(before))
		missingTest = "checks the effect of this statement"
	default:
		claim = result.Say("fault-survives",
			"no test fails when %s becomes %s", result.Quoted(before), result.Quoted(after))
		missingTest = "has an input for which the two differ"
	}
	gap := result.NewFinding(rails.NotProven, f.File, f.Line, claim)
	gap.Instead = "write a test that " + missingTest
	gap.Before, gap.After = smallDiff(f)
	if neverRun && f.Kind == fault.Fixed {
		gap.After = ""
	}
	return gap
}
