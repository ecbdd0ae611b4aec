package fix

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// reviewPrompt names the failing footer last, so that an echo of it passes nothing.
const reviewPrompt = `# Verify this work

You are at the repository root. Another agent has worked towards the goal below, and you have not seen how. Go through the checklist, and judge only what you observe. You may mend a small thing. Never weaken a check, and leave the files of %s alone.

## Checklist

%s
## Goal

%s
## Your reply

Say what each step showed. If one does not hold, name the first in a line FAILED_STEP: <its number or name>. End with the line VERIFY_RESULT: PASS if all of it holds, or else with the line VERIFY_RESULT: FAIL.
`

// footer returns the last verdict in a verifier's reply: "PASS", "FAIL" or "".
func footer(words string) (last string) {
	for _, m := range regexp.MustCompile("(?i)VERIFY_RESULT[*`]*:[ \t*`]*(PASS|FAIL)\\b").FindAllStringSubmatch(words, -1) {
		last = strings.ToUpper(m[1])
	}
	return last
}

// review has a fresh verifier go through the bundle's checklist. Its pass only lets the shell decide.
func (d *driver) review(ctx context.Context) (e entry, err error) {
	a, words := &attempt{Number: d.state.Attempts, Role: verifier, Changed: []Change{}}, d.stepNote
	if d.Step {
		d.note("in steps no second agent starts, so the checklist was judged by the agent that did the work")
	} else {
		prompt := fmt.Sprintf(reviewPrompt, text.Code(d.Bundle.Dir), text.Fence("markdown", d.Bundle.Skill), text.Fence("markdown", d.Bundle.Goal))
		if e, words, err = d.employ(ctx, a, d.session.Mask.Text(prompt), "verifier: "); err != nil || e.Event != (loop.Event{}) {
			return e, err
		}
	}
	why := map[string]string{"FAIL": "The verifier failed the work.", "": "The verifier gave no VERIFY_RESULT line."}[footer(words)]
	if steps := regexp.MustCompile("FAILED_STEP[*`]*:[ \t*`]*([^<\\s].*)").FindAllStringSubmatch(words, -1); footer(words) == "FAIL" && steps != nil {
		why = "The verifier failed the work at step " + text.Line(strings.Trim(steps[len(steps)-1][1], " *`.\r"), 80) + "."
	}
	switch {
	case !a.started():
		e.Event = loop.Halted(result.Waiting, strings.Replace(a.line(), "worker", verifier, 1))
		return e, nil
	case len(a.Frozen) > 0:
		why = "The verifier changed a frozen file."
	case a.ExitCode != 0:
		why = "The verifier did not finish."
	}
	e.Ran = &loop.Ran{Verdict: result.Green}
	if d.failures = []result.Failure{}; why != "" {
		f := result.Failure{
			ID: result.Digest(verifier), Title: []string{"the checklist"}, Kind: result.TestFailure, Scope: result.Feature,
			Message: strings.TrimSpace(why + "\n\n" + lastLines(words)), Dossier: d.dir() + "/verifier.md",
		}
		d.failures, d.brief = []result.Failure{f}, brief{Open: []result.Failure{f}}
		e.Ran = &loop.Ran{Verdict: result.Red, Marks: []loop.Mark{{ID: f.ID, Signature: why}}}
		err = d.write(f.Dossier, "# The checklist\n\n"+why+"\n\n"+text.Fence("text", text.Clip(words, 4000)))
	}
	e.Check = summarise(loop.Review, &check.Outcome{Command: d.Bundle.VerifySkill}, d.failures)
	return e, err
}
