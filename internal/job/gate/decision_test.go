package gate

import (
	"context"
	"errors"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/evidence"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

func TestVerdictAndReason(t *testing.T) {
	weakened := []evidence.Objection{evidence.WeakensACheck()}
	unproven := []evidence.Objection{{Verdict: result.Unproven, Reason: "nothing shows it"}}
	plain := []result.Failure{{Kind: result.TestFailure}}
	suspect := []result.Failure{{Kind: result.FlakeSuspect}}
	for name, c := range map[string]struct {
		facts    facts
		failures []result.Failure
		verdict  result.Verdict
		reason   string
		// checksPass says whether advisory mode would let the change through.
		checksPass bool
	}{
		"all is well": {
			facts:   facts{lastRun: result.Green, passes: 3},
			verdict: result.Green, reason: "3 passes in a row, and no check was weakened", checksPass: true,
		},
		"a weakened check": {
			facts:   facts{lastRun: result.Green, passes: 3, objections: weakened},
			verdict: result.RailHit, reason: "the change weakens a check", checksPass: true,
		},
		"a weakened check outranks a failure": {
			facts:   facts{lastRun: result.Red, blocking: plain, objections: weakened},
			verdict: result.RailHit, reason: "the change weakens a check",
		},
		"no proof": {
			facts:   facts{lastRun: result.Green, passes: 3, objections: unproven},
			verdict: result.Unproven, reason: "nothing shows it", checksPass: true,
		},
		"a failure outranks a missing proof": {
			facts: facts{lastRun: result.Red, blocking: plain, objections: unproven}, failures: plain,
			verdict: result.Red, reason: "1 failure",
		},
		"only inherited failures": {
			facts: facts{lastRun: result.Red, passes: 3, tolerated: true}, failures: plain,
			verdict: result.NoWorse, reason: "3 passes in a row, apart from 1 failure that the base has too",
			checksPass: true,
		},
		"only tests in quarantine": {
			facts:   facts{lastRun: result.Green, passes: 3, tolerated: true, onlyQuarantine: true},
			verdict: result.NoWorse, reason: "3 passes in a row, apart from the tests in quarantine", checksPass: true,
		},
		"a broken environment": {
			facts:   facts{lastRun: result.Waiting, blocking: plain},
			verdict: result.Waiting, reason: "the checks cannot run in this environment",
		},
		"a failure after a pass": {
			facts: facts{lastRun: result.Red, blocking: plain, flakeSuspected: true, passedOnce: true}, failures: plain,
			verdict: result.Unstable, reason: "the same files both passed and failed",
		},
		"a pass on a retry": {
			facts: facts{lastRun: result.Red, blocking: suspect, flakeSuspected: true}, failures: suspect,
			verdict: result.Unstable, reason: "the same files both passed and failed",
		},
		"a plain failure beside a flake": {
			facts: facts{lastRun: result.Red, blocking: plain, flakeSuspected: true}, failures: plain,
			verdict: result.Red, reason: "1 failure",
		},
		"edits during every start": {
			facts:   facts{lastRun: result.Green, passes: 3, keptChanging: true},
			verdict: result.Unstable, reason: "files kept changing while the checks ran",
		},
		"too few passes": {
			facts:   facts{lastRun: result.Green, passes: 2},
			verdict: result.Unstable, reason: "files kept changing while the checks ran",
		},
	} {
		c.facts.requiredPasses = 3
		c.facts.passesInWords = "3 passes in a row"
		verdict := c.facts.verdict()
		if reason := c.facts.reason(c.failures); verdict != c.verdict || reason != c.reason {
			t.Errorf("%s: got %s, %q; want %s, %q", name, verdict, reason, c.verdict, c.reason)
		}
		if got := c.facts.checksAlonePass(); got != c.checksPass {
			t.Errorf("%s: checksAlonePass is %v", name, got)
		}
	}
}

func TestARedVerdictSaysWhoseTheFailuresAre(t *testing.T) {
	fresh := result.Failure{Origin: result.New}
	old := result.Failure{Origin: result.Inherited}
	hiding := result.Failure{Origin: result.Inherited, Hides: "The tests did not run."}
	for want, failures := range map[string][]result.Failure{
		"2 failures":                            {fresh, fresh},
		"3 failures, 2 new and 1 from the base": {fresh, old, fresh},

		"1 failure, which the base has too; to judge the change alone, add --allow-inherited": {old},
		"2 failures, which the base has too, but other tests could not run because of that":   {hiding, old},
	} {
		if got := describeFailures(failures); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEditStartsTheGateAgainAtMostTwice(t *testing.T) {
	for edits, wantStarts := range []int{1, 2, 3, 3, 3} {
		starts := 0
		keptChanging, err := restartWhileEdited(func() (bool, error) {
			starts++
			return starts <= edits, nil
		})
		if starts != wantStarts || keptChanging != (edits >= 3) || err != nil {
			t.Errorf("%d edits: %d starts, kept changing %v, error %v", edits, starts, keptChanging, err)
		}
	}
	_, err := restartWhileEdited(func() (bool, error) { return true, context.Canceled })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestOnlyAnEditToCodeVoidsARun(t *testing.T) {
	for file, want := range map[string]bool{"cart.go": true, "App.vue": true, "notes.md": false, "out.log": false} {
		if got := editsCode([]tree.Change{{Path: file}}); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestAFindingEndsThePassesUnlessItIsAdvisory(t *testing.T) {
	going := loop.State{Action: loop.Verify}
	if !needsAnotherRun(going, 0, false) || !needsAnotherRun(going, 1, true) {
		t.Error("the passes end too early")
	}
	if needsAnotherRun(going, 1, false) || needsAnotherRun(loop.State{Action: loop.Stop}, 0, true) {
		t.Error("the passes go on for nothing")
	}
}

func TestTheVerdictSaysThatAProofWasCutShort(t *testing.T) {
	proof := Proof{FaultTally: evidence.FaultTally{Mutants: 2, NotTried: make([]result.Frame, 5)}}
	const want = "; the tests noticed 2 of 2 planted faults; 5 planted faults could not be tried"
	if got := proof.summary(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
