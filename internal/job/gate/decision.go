package gate

import (
	"fmt"
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/job/evidence"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// maxStarts is how often the gate starts on a tree that is being edited.
const maxStarts = 3

// restartWhileEdited calls judge again whenever it reports an edit, since an edit voids all that was
// found. It reports whether the tree was still being edited at the last start.
func restartWhileEdited(judge func() (edited bool, err error)) (keptChanging bool, err error) {
	for range maxStarts {
		edited, err := judge()
		if err != nil || !edited {
			return false, err
		}
	}
	return true, nil
}

// editsCode reports whether some changes during a run void it. Other files, such as notes, do not.
func editsCode(changes []tree.Change) bool {
	return slices.ContainsFunc(changes, func(c tree.Change) bool { return lang.IsCode(c.Path) })
}

// needsAnotherRun reports whether the checks must run again. A finding makes further passes pointless,
// except in advisory mode, where the checks decide.
func needsAnotherRun(state loop.State, findings int, advisory bool) bool {
	return state.Action != loop.Stop && (findings == 0 || advisory)
}

// facts is all that the verdict depends on.
type facts struct {
	// lastRun is the verdict of the last run of the checks, and blocking its failures that are not tolerated.
	lastRun  result.Verdict
	blocking []result.Failure
	// tolerated is true if a failure was let through, or a test in quarantine ran.
	tolerated bool
	// onlyQuarantine is true if a test in quarantine ran, and no other test failed.
	onlyQuarantine bool
	// objections are those of the steps whose findings stand.
	objections []evidence.Objection
	// toReview counts the items for review, and waived the findings that a person has accepted.
	toReview, waived int
	proof            Proof

	passes, requiredPasses int
	passesInWords          string
	flakeSuspected         bool
	passedOnce             bool
	// keptChanging is true if code was edited during every start.
	keptChanging bool
}

func (f facts) verdict() result.Verdict {
	check := f.lastRun
	if check == result.Red && len(f.blocking) == 0 {
		check = result.Green
	}
	_, weakened := f.objection(result.RailHit)
	_, unproven := f.objection(result.Unproven)
	return verdict.OfGate(verdict.GateEvidence{
		Check:     check,
		Tolerated: f.tolerated,
		Weakened:  weakened,
		Unproven:  unproven,
		Flaky:     f.isFlaky(),
		Passes:    f.passes,
		Needed:    f.requiredPasses,
	})
}

// objection returns the first objection that calls for a verdict.
func (f facts) objection(wanted result.Verdict) (evidence.Objection, bool) {
	for _, objection := range f.objections {
		if objection.Verdict == wanted {
			return objection, true
		}
	}
	return evidence.Objection{}, false
}

// isFlaky reports whether the runs give no steady answer. A tree that never passed and has a plain
// failure is red, even if another of its tests looks like a flake.
func (f facts) isFlaky() bool {
	if f.keptChanging {
		return true
	}
	hasPlainFailure := slices.ContainsFunc(f.blocking, func(failure result.Failure) bool {
		return failure.Kind != result.FlakeSuspect
	})
	return f.flakeSuspected && (f.passedOnce || !hasPlainFailure)
}

// checksAlonePass reports whether the change would pass if no step had found anything.
func (f facts) checksAlonePass() bool {
	f.objections = nil
	given := f.verdict()
	return given == result.Green || given == result.NoWorse
}

// reason explains the verdict, and counts what is left for a person. failures are all those of the last run,
// labelled with their origins.
func (f facts) reason(failures []result.Failure) string {
	reason := f.mainReason(failures)
	if f.verdict() == result.Unproven {
		f.proof = Proof{} // The findings say more than a count would.
	}
	if f.verdict() == result.Green && f.toReview == 0 && f.waived == 0 {
		reason += ", and no check was weakened"
	}
	reason += f.proof.summary()
	if f.waived > 0 {
		reason += "; " + text.Plural(f.waived, "finding") + " waived"
	}
	if f.toReview > 0 {
		reason += "; " + verdict.ToReview(f.toReview)
	}
	return reason
}

func (f facts) mainReason(failures []result.Failure) string {
	given := f.verdict()
	if objection, ok := f.objection(given); ok {
		return objection.Reason
	}
	passes := f.passesInWords
	switch {
	case given == result.Green:
		return passes
	case given == result.NoWorse && f.onlyQuarantine:
		return passes + ", apart from the tests in quarantine"
	case given == result.NoWorse:
		return passes + ", apart from " + text.Plural(len(failures), "failure") + " that the base has too"
	case given == result.Unstable && len(failures) == 0 && !f.flakeSuspected:
		return "files kept changing while the checks ran"
	case given == result.Unstable:
		return "the same files both passed and failed"
	case given == result.Waiting:
		return "the checks cannot run in this environment"
	}
	return describeFailures(failures)
}

// describeFailures gives the reason for a red verdict.
func describeFailures(failures []result.Failure) string {
	inherited := 0
	hidesTests := false
	for _, f := range failures {
		if f.Origin == result.Inherited {
			inherited++
			hidesTests = hidesTests || f.Hides != ""
		}
	}
	count := text.Plural(len(failures), "failure")
	switch {
	case inherited == 0:
		return count
	case inherited < len(failures):
		return fmt.Sprintf("%s, %d new and %d from the base", count, len(failures)-inherited, inherited)
	case hidesTests:
		return count + ", which the base has too, but other tests could not run because of that"
	}
	return count + ", which the base has too; to judge the change alone, add --allow-inherited"
}

func countWaived(notes []result.Finding) int {
	count := 0
	for _, note := range notes {
		if note.Waiver != nil {
			count++
		}
	}
	return count
}
