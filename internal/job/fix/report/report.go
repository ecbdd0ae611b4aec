// Package report tells people and other tools how a fix run went.
//
// Start with Reporter.Final, which makes the report that nofudge fix prints. advice.go says what the user
// should do next. files.go writes the log, the run report and the export, and ledger.go the files that
// other tools read.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/adapter/ledger"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/fix/checkout"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// Journal is what this package needs of a run's journal.
type Journal interface {
	Entries() journal.Entries
	State() loop.State
}

// Checks is what the checks of a run have found.
type Checks interface {
	// Census returns the results from before the first attempt, or nil.
	Census() *verdict.Results
	LastFailures() []result.Failure
	// ComponentTestFile returns the file of tests that is named after a component, or "".
	ComponentTestFile(journal.Component) string
}

// Reporter reports on one run. It keeps no state of its own.
type Reporter struct {
	Checkout *checkout.Checkout
	Journal  Journal
	Checks   Checks
}

// Facts are the parts of a report that the journal does not hold.
type Facts struct {
	// Changes are the files that the workers have changed since the start.
	Changes []tree.Change
	// Review and Notes are what the evidence says of those changes.
	Review  []result.Finding
	Notes   []result.Finding
	Agent   string
	Usage   host.Usage
	Elapsed time.Duration
	// WorkerCommitted is true if a worker has moved HEAD away from StartCommit.
	WorkerCommitted bool
	StartCommit     string
	StopIsSet       bool
}

// Interim says where a run stands, without any advice.
func (r Reporter) Interim(given result.Verdict, reason string, facts Facts) journal.Report {
	c := r.Checkout
	entries := r.Journal.Entries()
	state := r.Journal.State()

	out := journal.NewReport(given, reason)
	out.Iterations = state.Attempts
	out.Passes = state.Passes
	out.Command = entries.Start().Command
	out.Log = c.LogPath()
	out.NotRun = c.Plan.Selection.NotRun
	out.Review = append(out.Review, facts.Review...)
	out.Notes = append(out.Notes, facts.Notes...)
	out.Agent = facts.Agent
	out.Usage = facts.Usage
	out.Metric = entries.Metric(c.Plan.MetricBaseline())
	caveats := slices.Concat(c.Plan.Notes, c.Policy.Caveats, c.Caveats(), c.Verifier.Caveats(state))
	out.Caveats = append(out.Caveats, caveats...)
	out.Undone = lastUndone(entries, given)
	out.Failures = append(out.Failures, r.remainingFailures(given)...)
	markOrigins(out.Failures, r.Checks.Census())
	if c.Plan.From != "" {
		out.Worktree = c.Repo.Root
	}
	if given != result.Abandoned {
		out.Changed = withReasons(facts.Changes, entries)
	}
	if given == result.RailHit {
		out.Findings = cmp.Or(out.Undone, &journal.Undone{}).Findings
	}
	return out
}

// lastUndone returns a copy of the last undo of a violation, or of an abandoned run's last undo.
func lastUndone(entries journal.Entries, given result.Verdict) *journal.Undone {
	undone := entries.Last(func(e journal.Entry) bool {
		return e.Undone != nil && (len(e.Undone.Findings) > 0 || given == result.Abandoned)
	}).Undone
	if undone == nil {
		return nil
	}
	return new(*undone)
}

// withReasons adds to each changed file what its last attempt recorded, and the last reason that was given.
func withReasons(changes []tree.Change, entries journal.Entries) []journal.FileChange {
	recorded := map[string]journal.FileChange{}
	for _, e := range entries {
		if e.Attempt == nil {
			continue
		}
		for _, file := range e.Attempt.Changed {
			file.Why = cmp.Or(file.Why, recorded[file.Path].Why)
			recorded[file.Path] = file
		}
	}
	described := []journal.FileChange{}
	for _, change := range changes {
		file := recorded[change.Path]
		file.Change = change
		described = append(described, file)
	}
	return described
}

// remainingFailures returns the failures that still apply to the files as they are.
func (r Reporter) remainingFailures(given result.Verdict) []result.Failure {
	switch given {
	case result.Green: // the failures that a pass tolerates
		return r.Checkout.Verifier.FullRun.Failures
	case result.RailHit, result.Abandoned:
		return nil
	case result.Stopped:
		if r.Checkout.Plan.NoFix == "" { // a worker may have edited the files since the checks ran
			return nil
		}
	}
	return r.Checks.LastFailures()
}

// markOrigins says of each failure whether it was there before the first attempt.
func markOrigins(failures []result.Failure, census *verdict.Results) {
	if census == nil {
		return
	}
	for i, f := range failures {
		failures[i].Origin = result.New
		if _, wasThere := census.FailureWithID(f.ID); wasThere {
			failures[i].Origin = result.Inherited
		}
	}
}

// Final returns the report of a run that has stopped. It also tells other tools of the end, so call it once.
func (r Reporter) Final(facts Facts) journal.Report {
	state := r.Journal.State()
	entries := r.Journal.Entries()
	out := r.Interim(state.Verdict, state.Reason, facts)
	if out.Verdict == result.Green {
		r.qualifyGreen(&out)
	} else if out.Verdict != result.RailHit && out.Verdict != result.Stopped {
		out.Diagnosis = entries.LastAttempt().Diagnosis()
	}
	if out.Verdict == result.Green { // qualifyGreen may have lowered the verdict
		r.completeGreen(&out)
	}
	out.Caveats = append(out.Caveats, closingCaveats(entries, facts)...)

	lastRun := r.Checkout.Verifier.LastRun
	out.Next = situation{
		report:        out,
		plan:          r.Checkout.Plan,
		state:         state,
		lastAttempt:   entries.LastAttempt(),
		root:          r.Checkout.Repo.Root,
		restore:       r.Checkout.RestoreCommand(),
		stopIsSet:     facts.StopIsSet,
		lastRunWasRed: lastRun != nil && lastRun.Verdict == result.Red,
	}.advice()
	out.Choices = Choices(out.Verdict, state)
	out.RunReport = r.Checkout.Plan.ReportPath()
	out.Seconds = facts.Elapsed.Round(time.Millisecond).Seconds()
	for _, it := range entries.Iterations() {
		out.Attempts = append(out.Attempts, attemptLine(it))
	}
	if err := r.recordStop(out); err != nil {
		out.Caveats = append(out.Caveats, "the stop was not recorded: "+text.Line(err.Error(), 300))
	}
	return out
}

// qualifyGreen lowers the verdict of a run that passed only with exceptions, or without doing its work.
func (r Reporter) qualifyGreen(out *journal.Report) {
	p := r.Checkout.Plan
	switch {
	case r.Checkout.Verifier.FullRun.VerdictWithQuarantines() == result.NoWorse:
		out.Verdict = result.NoWorse
		out.Reason += ", apart from the tests in quarantine"
	case len(out.Failures) > 0:
		out.Verdict = result.NoWorse
		out.Reason += ", apart from " + text.Plural(len(out.Failures), "failure") + " that it was not to work on"
	case p.Issue != nil && p.Bundle == nil && len(out.Changed) == 0:
		out.Verdict = result.NoProgress
		out.Reason = "the checks pass, but nothing was changed for the issue"
		out.Diagnosis = r.Journal.Entries().LastAttempt().Diagnosis()
	}
}

// completeGreen says how much a green verdict shows, and completes the bundle's Taskwarrior task.
func (r Reporter) completeGreen(out *journal.Report) {
	p := r.Checkout.Plan
	limits := r.Journal.State().Limits
	if limits.Final {
		out.Reason += ", and then the outer gate"
	}
	onlyChecksDecide := !limits.Final && !limits.Review
	if p.HasGoal() && onlyChecksDecide && r.Checks.Census().Verdict == result.Green {
		out.Caveats = append(out.Caveats, "the checks passed before the work too, so they alone do not show that "+
			"the goal is met; nofudge gate --prove tries the new tests on the old code")
	}
	if task := p.BundleSettings().TaskwarriorUUID; task != "" {
		if err := ledger.CompleteTask(task); err != nil {
			out.Caveats = append(out.Caveats, err.Error())
		}
	}
}

// closingCaveats tells of a setup or recovery that failed at the end of the run, and of a worker's commit.
func closingCaveats(entries journal.Entries, facts Facts) []string {
	const maxOutput = 300
	var caveats []string
	setup := entries.Last(func(e journal.Entry) bool { return e.Prepare != nil || e.Check != nil }).Prepare
	if setup != nil && setup.ExitCode != 0 && setup.Said != "" {
		end := setup.Said[max(0, len(setup.Said)-maxOutput):]
		caveats = append(caveats, "its output ends: "+text.Line(end, maxOutput))
	}
	if facts.WorkerCommitted {
		command := fmt.Sprintf("git reset --soft %.10s", facts.StartCommit)
		if facts.StartCommit == "" {
			command = "git update-ref -d HEAD"
		}
		caveats = append(caveats, "a commit was made during the run, perhaps past the git hooks; "+
			command+" takes it back and keeps the edits")
	}
	return caveats
}

// attemptLine says what an attempt was given, what the worker thought, and how it went.
func attemptLine(it *journal.Iteration) string {
	given := "the goal"
	if components := it.Attempt.Components; len(components) > 0 {
		given = cmp.Or(components[0].Name, components[0].File, "the checks")
	}
	if hypothesis := text.Line(it.Attempt.Hypothesis, 100); hypothesis != "" {
		return fmt.Sprintf("for %s: %s; %s", given, hypothesis, it.Outcome())
	}
	return fmt.Sprintf("for %s: %s", given, it.Outcome())
}
