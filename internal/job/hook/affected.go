package hook

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// This file judges a stop with hooks.stop = "affected", once the rails are clean.

// standing is what the runs on record say about the present files.
type standing struct {
	// lacksResult is true when some check has no result on them.
	lacksResult bool
	// waits is true when a check could not run for a fault of the environment.
	waits bool
	// isOnlyNoWorse is true when the gate has let some failures through.
	isOnlyNoWorse bool
	// caused holds the failures that are not known to be older than the turn, and inherited the others.
	caused, inherited []result.Failure
	// inDoubt is true when no run tells whether one of the caused failures is older.
	inDoubt bool
}

// findUntested returns an obstacle unless the tests that the turn's edits affect have passed on the present files.
func (c *hookCall) findUntested(state turnState, since gate.Since) (obstacle, error) {
	selection, hasChecks := c.selectChecks()
	if !hasChecks {
		return obstacle{}, nil
	}
	work, err := newTurnWork(c.repo, c.turn(), state, selection)
	if err != nil {
		return obstacle{}, err
	}
	needed := work.checksCalledFor()
	if len(needed) == 0 || work.isBackAt(state.Mark.Commit) {
		return obstacle{}, nil
	}
	if bent := work.bentExpectations(since.SingleItems); len(bent) > 0 && !since.Settings.Rails.Advisory {
		c.recordForWaiving(state, bent)
		return c.bentExpectation(bent[0]), nil
	}
	stands := work.standingOf(needed)
	if since.Settings.Hooks.Run && (stands.lacksResult || stands.inDoubt) {
		timedOut := c.runAffected()
		if work, err = newTurnWork(c.repo, c.turn(), state, selection); err != nil {
			return obstacle{}, err
		}
		stands = work.standingOf(needed)
		if stands.lacksResult && timedOut {
			return c.outOfTime(selection), nil
		}
	}
	return c.describeStanding(stands), nil
}

// selectChecks returns the checks that `nofudge check` runs at the root. It reports false if there are none.
func (c *hookCall) selectChecks() (check.Selection, bool) {
	workspace, err := check.Open(c.repo.Root)
	if err != nil {
		return check.Selection{}, false
	}
	// These are the present settings, since the agent can run no others. The rails judge a change to them.
	selection, err := workspace.Select(c.loadSettings(), check.Request{})
	return selection, err == nil
}

// standingOf takes the latest result of each check, from a recorded run or from the gate's verdict.
func (w *turnWork) standingOf(checks []config.Check) standing {
	var stands standing
	gated, gateStands, _ := gate.LastRecord(w.repo) // A verdict that cannot be checked does not stand.
	for _, c := range checks {
		run := w.presentRun(c)
		ended := run.Checks[checkKey(c)]
		isGated := gateStands && gated.Covers(check.Selection{Checks: []config.Check{c}})
		// The gate's time is cut to the second, so within that second the gate counts as the later one.
		if isGated && gated.At.Add(time.Second).After(run.At) {
			ended = afterGate(gated.Verdict, ended)
			if ended.Verdict == "" && w.addFailuresOfGate(&stands, c) {
				continue
			}
		}
		w.addResult(&stands, c, ended)
	}
	return stands
}

// afterGate returns what is known of a check once the gate has given a verdict on the same files.
func afterGate(given result.Verdict, earlier checkResult) checkResult {
	switch {
	case given == result.Green || given == result.NoWorse || given == result.Waiting:
		return checkResult{Verdict: given}
	case earlier.Verdict == result.Green && (given == result.Red || given == result.Unstable):
		return checkResult{} // The gate has seen a failure that the earlier run did not.
	}
	return earlier
}

// addFailuresOfGate adds the failures that the gate's full run of a check has left in the reach map, and reports
// whether there are any. The gate does not tell whether they are older than the turn.
func (w *turnWork) addFailuresOfGate(stands *standing, c config.Check) bool {
	mapped := check.StandingOf(w.repo.Root, check.Selection{Checks: []config.Check{c}})
	failures := slices.DeleteFunc(mapped.Failures, func(f result.Failure) bool { return f.Quarantine != "" })
	if mapped.Unverified != "" || len(failures) == 0 {
		return false
	}
	stands.caused = append(stands.caused, failures...)
	stands.inDoubt = true
	return true
}

func (w *turnWork) addResult(stands *standing, c config.Check, ended checkResult) {
	switch {
	case ended.Verdict == "", ended.Verdict == result.Red && len(ended.Failures) == 0:
		stands.lacksResult = true
	case ended.Verdict == result.NoWorse:
		stands.isOnlyNoWorse = true
	case ended.Verdict == result.Waiting:
		stands.waits = true
		return
	}
	for _, f := range ended.Failures {
		if f.Shown.Quarantine != "" {
			continue
		}
		origin := w.originOf(c, f)
		if origin == result.Inherited {
			stands.inherited = append(stands.inherited, f.Shown)
			continue
		}
		stands.caused = append(stands.caused, f.Shown)
		stands.inDoubt = stands.inDoubt || origin == "" && !w.isPlainlyNew(c, f)
	}
}

// describeStanding returns the gravest obstacle in a standing.
func (c *hookCall) describeStanding(stands standing) obstacle {
	command := "`" + c.affectedCommand() + "`"
	switch {
	case len(stands.caused) > 0:
		failures := text.Plural(len(stands.caused), "failure")
		next := "Read the dossier, fix the code, and run " + command + " again."
		if stands.inDoubt {
			next += " That command also finds out which failures are older than your edits. " +
				"Those do not keep you from stopping."
		}
		return obstacle{
			summary: failures + " after its edits, such as " + text.Line(stands.caused[0].Name(), 120) + ".",
			detail:  "The checks have " + failures + " on these files.\n" + c.listFailures(stands.caused) + next,
		}
	case stands.lacksResult:
		return obstacle{
			summary: "the affected tests have not passed on these files. To run them: " + c.affectedCommand(),
			detail: "The tests that your edits affect have no result since your last edit. " +
				"Run " + command + ", and fix what it reports.",
		}
	case stands.waits:
		return obstacle{summary: "the checks are waiting on the environment, and could not run.", needsUser: true}
	case len(stands.inherited) > 0:
		summary := fmt.Sprintf("the checks still have %s from before this turn, such as %s.",
			text.Plural(len(stands.inherited), "failure"), text.Line(stands.inherited[0].Name(), 120))
		return obstacle{summary: summary, needsUser: true}
	case stands.isOnlyNoWorse:
		return obstacle{summary: "some tests still fail, though not because of this change (no-worse).",
			needsUser: true}
	}
	return obstacle{}
}

// listFailures names one dossier for each cause, as many as fit.
func (c *hookCall) listFailures(failures []result.Failure) string {
	list := ""
	for _, group := range dossier.Groups(failures) {
		entry := dossierEntry(c.dossierRoot(), group)[1:] // It starts with an empty line.
		if len(list)+len(entry) > maxFindingsText {
			break
		}
		list += entry
	}
	return list
}

// affectedCommand is the command by which the agent gets a result, from the folder that it is in.
func (c *hookCall) affectedCommand() string {
	words := []string{"nofudge"}
	if !proc.OnPath("nofudge") {
		if program, err := os.Executable(); err == nil {
			words[0] = filepath.ToSlash(program)
		}
	}
	if c.Dir != c.repo.Root {
		words = append(words, "-C", filepath.ToSlash(c.repo.Root))
	}
	return shell.Join(append(words, "check", "--affected")...)
}

// runBudget is how long after its start the hook may go on running tests. The rest of the host's time-out
// is for ending them and for the reply.
const runBudget = host.HookTimeout - 8*time.Second

// runAffected runs `nofudge check --affected`, which leaves its result on record. It is a process of its
// own, so that it can be ended at any point.
func (c *hookCall) runAffected() (timedOut bool) {
	left := runBudget - time.Since(c.began)
	if left <= 0 {
		return true
	}
	program, err := os.Executable()
	if err != nil {
		c.log(err)
		return false
	}
	exit, err := proc.Run(context.Background(), proc.Spec{
		Command: shell.Join(filepath.ToSlash(program), "check", "--affected"),
		Dir:     c.repo.Root,
		Env:     os.Environ(),
		Stdout:  io.Discard,
		Timeout: left,
	})
	if err != nil {
		c.log(fmt.Errorf("the affected tests could not run: %w", err))
	}
	return exit.TimedOut
}

func (c *hookCall) outOfTime(selection check.Selection) obstacle {
	const form = "the affected tests of %s did not end within the hook's %s. To run them: %s"
	what := "the project's checks"
	if len(selection.Checks) == 1 && selection.Checks[0].Name != "" {
		what = "the check " + selection.Checks[0].Name
	}
	return obstacle{summary: fmt.Sprintf(form, what, runBudget, c.affectedCommand()), needsUser: true}
}

// bentExpectations picks the items for review that are about a test which was red before the turn. The diff
// alone cannot tell such an edit from a change of behaviour.
func (w *turnWork) bentExpectations(items []result.Finding) []result.Finding {
	return slices.DeleteFunc(slices.Clone(items), func(item result.Finding) bool {
		changesATest := item.Rule == rails.AssertionWeakened || item.Rule == rails.TestDeleted
		return !changesATest || !w.wasRed(item)
	})
}

func (c *hookCall) bentExpectation(item result.Finding) obstacle {
	where := text.Line(result.Frame{File: item.File, Line: item.Line}.String(), 160)
	return obstacle{
		summary: "the expectation of a test that was failing has changed, at " + where + ".",
		detail: "A test was failing before your edits, and you changed what it expects, at " + where +
			" [" + item.ID + "]: " + text.Line(item.Message, 240) + ".\nPut the expectation back, and fix the code. " +
			"If the test itself was wrong, the user must hear that. " + c.howToWaive(),
	}
}
