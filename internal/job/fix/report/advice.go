package report

import (
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/plan"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// AfterStop is the advice while a stop is set.
const AfterStop = "Nothing starts until a person runs nofudge stop --clear."

// Choices lists what a person can do about a verdict. There are choices only if the loop itself gave up.
func Choices(given result.Verdict, state loop.State) []journal.Choice {
	gaveUp := []result.Verdict{result.NoProgress, result.CapReached, result.SpecGap, result.RailHit}
	if !slices.Contains(gaveUp, given) || state.Verdict == result.Green {
		return []journal.Choice{}
	}
	return []journal.Choice{
		{Name: "retry", Does: "try again, with any edits of yours", Command: "nofudge fix --retry"},
		{Name: "skip", Does: "keep the files, as unverified", Command: "nofudge fix --skip REASON"},
		{Name: "abandon", Does: "undo the loop's changes", Command: "nofudge fix --abandon"},
	}
}

// situation is all that the advice at the end of a run depends on.
type situation struct {
	report journal.Report
	plan   *plan.Plan
	state  loop.State
	// lastAttempt is nil if there was no attempt.
	lastAttempt *journal.Attempt
	root        string
	// restore is the command that brings back what was undone.
	restore       string
	stopIsSet     bool
	lastRunWasRed bool
}

// advice tells the user what to do next.
func (s situation) advice() string {
	switch s.report.Verdict {
	case result.Green, result.NoWorse:
		return s.afterPass()
	case result.RailHit:
		return s.afterRailHit()
	case result.Unverified:
		return "The files are as the loop left them. Say that the work is unverified wherever it goes."
	case result.Abandoned:
		return s.restore + " brings the loop's changes back."
	case result.SpecGap:
		return "Decide whether the test or the spec is right, correct the other, and run nofudge fix --retry."
	case result.Stopped:
		return s.afterStop()
	case result.Waiting:
		return s.whileWaiting()
	case result.CapReached:
		return s.afterCap() + s.workersSuggestion()
	}
	return s.afterNoProgress() + s.workersSuggestion()
}

func (s situation) resumeCommand() string {
	if s.plan.Step {
		return "nofudge fix --step"
	}
	return "nofudge fix --resume"
}

func (s situation) afterPass() string {
	switch {
	case s.report.Verdict == result.Green && len(s.report.Changed) == 0:
		return "Nothing needed a change."
	case s.plan.From != "":
		return "Review the change in " + s.root + ", and commit it there; nofudge committed nothing."
	}
	return "The change is ready for a person to review; nofudge committed nothing."
}

func (s situation) afterRailHit() string {
	if s.plan.Step {
		return "Fix the code and step again, or tell the user why that cannot be done. " +
			"If the edit was right, a person can run " + s.restore + ", and nofudge waive ID --reason TEXT."
	}
	return "Run nofudge fix again, or fix it by hand. If the worker was right, " +
		s.restore + " brings its edits back, and nofudge waive ID --reason TEXT accepts them."
}

func (s situation) afterStop() string {
	const unverified = "The worker's edits are still there, and are not verified. "
	switch {
	case s.report.Reason == s.plan.NoFix:
		return "Fix the failures by hand, or in steps with nofudge fix --step."
	case s.stopIsSet:
		return unverified + AfterStop + " " + s.resumeCommand() + " then carries on."
	}
	return unverified + s.resumeCommand() + " carries on."
}

func (s situation) whileWaiting() string {
	resume := s.resumeCommand()
	if last := s.lastAttempt; last != nil {
		couldNotStart := !last.Started() && !last.Optional
		switch {
		case last.Fault == host.Auth:
			return "Sign in to the agent, or correct its key, and run " + resume + "."
		case last.Fault == host.RateLimit:
			return "Run " + resume + " once the limit has lifted."
		case couldNotStart && s.report.Agent != "":
			return "See what the agent said above, put that right, and run " + resume + "."
		case couldNotStart:
			return "Install the worker or correct --worker, and run " + resume + "."
		}
	}
	switch {
	case s.lastRunWasRed:
		return "Repair the environment and run " + resume + ", or let CI decide. " +
			"If the code is at fault after all, nofudge fix --retry gives it to the worker."
	case s.plan.Bundle != nil && s.state.Attempts == 0:
		return "Repair the environment or the bundle, and run nofudge fix " + shell.Quote(s.plan.Bundle.Dir) + " again."
	}
	return "Repair the environment, and run " + resume + ". If it cannot be repaired here, say so and let CI decide."
}

func (s situation) afterCap() string {
	if s.state.Attempts < s.state.Limits.Attempts {
		return "Run nofudge fix --retry to go on from here, with a new budget."
	}
	return "Run nofudge fix --retry to go on from here, with --max-iterations if it needs more attempts."
}

func (s situation) afterNoProgress() string {
	switch {
	case len(s.report.Failures) == 0 && !s.plan.HasGoal():
		return "Have git ignore the files that the checks write, or stop editing while they run, " +
			"and run nofudge fix again."
	case s.state.FlakeSuspected:
		return "The same files both passed and failed, so look for the flake's cause: timing, shared state or order."
	}
	return "Read the dossiers and the attempts in the log, then fix it by hand or try another worker."
}

func (s situation) workersSuggestion() string {
	if s.lastAttempt == nil || s.lastAttempt.Next == "" {
		return ""
	}
	return " The worker would try this next: " + s.lastAttempt.Next
}
