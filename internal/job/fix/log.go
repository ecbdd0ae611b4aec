package fix

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// maxListed bounds the lists of files and failures in the log and the prompt.
const maxListed = 40

// renderLog writes the iteration log from the journal.
func renderLog(entries []entry) string {
	start := entries[0].Start
	var b strings.Builder
	fmt.Fprintf(&b, "# Fix loop\n\n- Started: %s\n- Worker: %s\n- Limits: %s, %s in a row\n", entries[0].At.Format(time.RFC3339),
		text.Code(start.Worker), text.Plural(start.Limits.Attempts, "attempt"), text.Plural(start.Limits.Passes, "pass"))
	for _, it := range iterations(entries) {
		fmt.Fprintf(&b, "\n## Iteration %d — %s\n\n", it.attempt.Number, it.at.Format(time.RFC3339))
		fmt.Fprintf(&b, "**Verify command:** %s\n**Exit code:** %d\n\n", text.Code(cmp.Or(it.before.Command, start.Command)), it.before.ExitCode)
		fmt.Fprintf(&b, "**Primary failure:** %s\n- Signal: %s\n", cmp.Or(it.before.Kind, "none"), text.Code(cmp.Or(it.before.Signal, "the checks passed")))
		fmt.Fprintf(&b, "- Hypothesis: %s\n", text.Prose(cmp.Or(it.attempt.Hypothesis, "none given")))
		if given := it.attempt.Components; len(given) > 0 {
			fmt.Fprintf(&b, "- Scope: %s, given to the %s\n", given[0].Scope, it.attempt.Role)
		}
		b.WriteString("\n**Fix applied:**\n")
		writeChanges(&b, it.attempt.Changed)
		if it.attempt.TimedOut {
			b.WriteString("\nThe worker ran out of time, and was ended.\n")
		} else if it.attempt.ExitCode != 0 {
			fmt.Fprintf(&b, "\nThe worker exited with code %d.\n", it.attempt.ExitCode)
		}
		fmt.Fprintf(&b, "\n**Narrow re-run result:** %s\n**Full verify result:** %s\n", cmp.Or(it.narrow, "not run by nofudge"), cmp.Or(it.full, "deferred"))
		if fmt.Fprintf(&b, "**Outcome:** %s\n", text.Prose(it.outcome())); !start.Step {
			fmt.Fprintf(&b, "**Worker's output:** %s\n", text.Code(it.attempt.Log))
		}
		if it.undone != nil {
			fmt.Fprintf(&b, "\n**Rails broken** (the edits are kept in %s):\n", text.Code(it.undone.Patch))
			writeFindings(&b, it.undone.Findings)
		}
	}
	if end := ending(entries); end != nil {
		writeResult(&b, end)
	}
	return b.String()
}

func writeChanges(b *strings.Builder, changes []Change) {
	if len(changes) == 0 {
		b.WriteString("- No file changed.\n")
	}
	for _, change := range changes[:min(len(changes), maxListed)] {
		mark := ""
		if change.Unexplained() {
			mark = " (**unexplained**, and outside the failure's blast radius)"
		} else if change.Outside {
			mark = " (outside the failure's blast radius)"
		}
		fmt.Fprintf(b, "- %s — %s%s\n", text.Code(result.Frame{File: change.Path, Line: change.Line}.String()), text.Prose(cmp.Or(change.Why, change.How+", with no reason given")), mark)
	}
	if len(changes) > maxListed {
		fmt.Fprintf(b, "- and %d more\n", len(changes)-maxListed)
	}
}

func writeFindings(b *strings.Builder, findings []result.Finding) {
	for _, f := range findings[:min(len(findings), maxListed)] {
		fmt.Fprintf(b, "- %s at %s: %s\n", f.Rule, text.Code(result.Frame{File: f.File, Line: f.Line}.String()), text.Code(f.Message))
	}
}

func writeResult(b *strings.Builder, end *Report) {
	fmt.Fprintf(b, "\n## Result\n\n**Stop condition:** %s (%s)\n**Verify command:** %s\n**Iterations:** %d\n**Passes:** %d\n\n**Changed:**\n",
		end.Verdict, text.Prose(end.Reason), text.Code(end.Command), end.Iterations, end.Passes)
	writeChanges(b, end.Changed)
	if len(end.Failures) > 0 {
		b.WriteString("\n**Remaining failures:**\n")
	}
	for _, f := range end.Failures[:min(len(end.Failures), maxListed)] {
		fmt.Fprintf(b, "- %s\n", text.Code(signal(f)))
	}
	if end.Diagnosis != "" {
		fmt.Fprintf(b, "\n**The worker's diagnosis:**\n%s", text.Fence("text", end.Diagnosis))
	}
	for _, skipped := range end.NotRun {
		fmt.Fprintf(b, "\n**Not run:** %s (%s)\n", text.Code(skipped.Name), skipped.Why)
	}
	if len(end.Notes) > 0 {
		b.WriteString("\n**For the reviewer:**\n")
		writeFindings(b, end.Notes)
	}
	for _, note := range end.Caveats {
		fmt.Fprintf(b, "\n**Note:** %s\n", text.Prose(note))
	}
	if end.Metric != nil {
		fmt.Fprintf(b, "\n**Metric:** %s\n", end.Metric)
	}
	fmt.Fprintf(b, "\n**Next:** %s\n", text.Prose(end.Next))
}
