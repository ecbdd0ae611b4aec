package evidence

import (
	"context"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/fault"
	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// This file settles the fate of each planted fault, in two rounds. First all faults are built in behind switches,
// and the runners try them within one run. That is quick, and settles most. Whatever it leaves in doubt is then
// planted for good, which costs a run each time but needs no help from the runner.

// The time for all faults is a fixed part, and some multiple of a full run.
const (
	leastBudget    = 2 * time.Minute
	fullRunsBudget = 5
)

// mostRestarts bounds how often the first round starts again, without the faults that broke it.
const mostRestarts = 6

type trialRun struct {
	*fault.Trials
	subject *Subject
	files   []newcode.File
	// request is what all runs have in common.
	request  verify.PlantedRequest
	budget   time.Duration
	deadline time.Time
	// whyStopped says why faults were left open, if any were.
	whyStopped string
	// first is the run of the first round. It has results only if the tests pass with every fault off.
	first verify.PlantedRun
}

// faultTrials returns the trials after their first round, which is made on first use. It returns nil if the change
// has no code to plant a fault in.
func (s *Subject) faultTrials(ctx context.Context) (*trialRun, error) {
	if s.trials != nil {
		return s.trials, nil
	}
	files := s.NewCode()
	planned := fault.Plan(files)
	if len(planned) == 0 {
		return nil, nil
	}
	r := newTrialRun(s, files, planned)
	run, planted, err := r.runWithSwitches(ctx)
	if err != nil {
		return nil, err
	}
	r.first = run
	if run.Results != nil {
		r.settleFromLog(run, planted)
	}
	s.trials = r
	return r, nil
}

// passedFilesOf reports whether the first round ran the files of some failures, and so shows that they pass in the
// scratch copy.
func (r *trialRun) passedFilesOf(failures []verdict.FailureSummary) bool {
	if r.first.Results == nil || len(r.newFailures(r.first)) > 0 {
		return false
	}
	passed := map[string]bool{}
	for _, test := range r.first.Results.Tests {
		passed[test.File] = passed[test.File] || test.Status == result.Passed
	}
	isElsewhere := func(f verdict.FailureSummary) bool { return f.File == "" || !passed[f.File] }
	return !slices.ContainsFunc(failures, isElsewhere)
}

func newTrialRun(s *Subject, files []newcode.File, planned []*fault.Fault) *trialRun {
	budget := (leastBudget + fullRunsBudget*s.Runner.FullRunTook()).Round(time.Second)
	r := &trialRun{Trials: fault.NewTrials(planned), subject: s, files: files}
	r.budget = budget
	r.deadline = time.Now().Add(budget)
	// Nothing in a run is slower than in the full one, apart from building it in a new place.
	r.request.Timeout = 3*s.Runner.FullRunTook() + 30*time.Second
	changes := slices.DeleteFunc(slices.Clone(s.Snapshots.Changes), func(c tree.Change) bool {
		return !slices.ContainsFunc(planned, func(f *fault.Fault) bool { return f.File == c.Path })
	})
	if reaching, known := s.Runner.TestFilesReaching(changes); known {
		r.request.TestFiles = reaching
	}
	return r
}

// settleTheRest is the second round. It gives each open fault its fate, as far as the time goes.
func (r *trialRun) settleTheRest(ctx context.Context) (err error) {
	for r.whyStopped == "" && err == nil {
		batch := r.NextBatch()
		if len(batch) == 0 {
			break
		}
		err = r.tryForGood(ctx, batch)
	}
	return err
}

// runWithSwitches has the runners try the faults. Its run has results only if the tests pass with every fault off.
func (r *trialRun) runWithSwitches(ctx context.Context) (verify.PlantedRun, fault.Planted, error) {
	tryUntil := r.deadline
	for range mostRestarts + 1 {
		planted := fault.BehindSwitches(r.files, r.With(fault.Open))
		request := r.request
		request.Label = "in a copy, before any fault is planted: "
		request.Files = planted.Files
		request.TryUntil = tryUntil
		request.Timeout += r.budget
		run, err := r.subject.Runner.RunPlanted(ctx, request)
		if run.Results == nil {
			return run, planted, err
		}
		failures := r.newFailures(run)
		isBroken := run.TimedOut || r.testsFailed(run)
		switch {
		case run.StoppedEarly && !r.request.RunnersOnly:
			r.request.RunnersOnly = true // An earlier step of the command, such as a formatter, has refused the code.
		case r.testsFailed(run) && r.dropUnbuilt(planted, failures):
		case isBroken && r.dropEndless(run.Log):
		case isBroken && run.Log.HasHits() && time.Now().Before(tryUntil):
			tryUntil = time.Now() // A trial may have ended the runner, or spoilt a file. Now it only logs hits.
		case run.TimedOut, run.StoppedEarly:
			return withoutResults("the tests did not run to their end in a scratch copy"), planted, nil
		case r.testsFailed(run):
			return withoutResults(controlFails + ": " + failures[0].Headline), planted, nil
		default:
			return run, planted, nil
		}
	}
	return withoutResults("the code does not build with faults in it"), fault.Planted{}, nil
}

func withoutResults(why string) verify.PlantedRun {
	return verify.PlantedRun{ScratchRun: verify.ScratchRun{Missing: why}}
}

// newFailures lists the failures of a run that the present files do not have.
func (r *trialRun) newFailures(run verify.PlantedRun) []verdict.FailureSummary {
	return slices.DeleteFunc(run.Results.FailuresNotIn(r.subject.Results), r.subject.Policy.InQuarantine)
}

// testsFailed reports whether a run has a new failure of its tests. A later step that fails, such as a linter or a
// coverage threshold, is none.
func (r *trialRun) testsFailed(run verify.PlantedRun) bool {
	isRed := func(test verdict.TestResult) bool { return test.Status.Red() }
	hasNoList := len(run.Results.Tests) == 0
	return len(r.newFailures(run)) > 0 && (hasNoList || slices.ContainsFunc(run.Results.Tests, isRed))
}

// dropUnbuilt settles the faults on the lines that a compiler has refused, and reports whether there were any.
func (r *trialRun) dropUnbuilt(planted fault.Planted, failures []verdict.FailureSummary) (dropped bool) {
	for _, failure := range failures {
		for _, f := range r.Faults {
			if failure.Kind == result.BuildError && failure.File == f.File && planted.IsOnLine(f, failure.Line) {
				r.Fates[f] = fault.NotBuilt
				dropped = true
			}
		}
	}
	return dropped
}

// dropEndless settles the faults that kept the tests from ending, and reports whether there were any. A runner may
// have had to end itself to get out of one.
func (r *trialRun) dropEndless(log runner.FaultLog) (dropped bool) {
	for _, f := range r.With(fault.Open) {
		if log.TimedOut(f.ID) {
			r.Fates[f] = fault.TimedOut
			dropped = true
		}
	}
	return dropped
}

// settleFromLog takes over what the runners found. A fault that would make the change unproven is left open,
// so that a run without any of their help confirms it.
func (r *trialRun) settleFromLog(run verify.PlantedRun, planted fault.Planted) {
	log := run.Log
	for _, f := range r.With(fault.Open) {
		if !planted.Has(f) {
			continue
		}
		r.NeverRun[f] = !log.WasHit(f.ID) && run.IsLogWhole
		// A hook that could not be loaded logs nothing, so only a hit shows that the switches worked.
		isSure := run.IsLogWhole && log.HasHits() && f.Kind != fault.Fixed
		switch {
		case log.MadeATestFail(f.ID), f.Kind == fault.Trap && log.WasHit(f.ID):
			r.Fates[f] = fault.Noticed
		case log.TimedOut(f.ID):
			r.Fates[f] = fault.TimedOut
		case isSure && log.PassedEverywhere(f.ID):
			r.Fates[f] = fault.Survived
		}
	}
}

// tryForGood runs the tests with a batch of faults planted. If they pass, each has survived. Otherwise each is tried
// by itself.
func (r *trialRun) tryForGood(ctx context.Context, batch []*fault.Fault) error {
	if time.Now().After(r.deadline) {
		r.whyStopped = "the budget of " + text.Duration(r.budget) + " was spent"
		return nil
	}
	request := r.request
	request.Label = "with " + text.Plural(len(batch), "fault") + ": "
	request.Files = fault.ForGood(r.files, batch).Files
	run, err := r.subject.Runner.RunPlanted(ctx, request)
	if run.Results == nil {
		r.whyStopped = run.Missing
		return err
	}
	if run.StoppedEarly && !r.request.RunnersOnly {
		r.request.RunnersOnly = true
		return r.tryForGood(ctx, batch)
	}
	fate := r.fateOf(run)
	for _, f := range batch {
		if fate == fault.Survived || len(batch) == 1 {
			r.Fates[f] = fate
			continue
		}
		if err := r.tryForGood(ctx, []*fault.Fault{f}); err != nil {
			return err
		}
	}
	return nil
}

func (r *trialRun) fateOf(run verify.PlantedRun) fault.Fate {
	isBuildError := func(f verdict.FailureSummary) bool { return f.Kind == result.BuildError }
	switch {
	case run.TimedOut:
		return fault.TimedOut
	case run.StoppedEarly:
		return fault.NotBuilt
	case !r.testsFailed(run):
		return fault.Survived
	case slices.ContainsFunc(r.newFailures(run), isBuildError):
		return fault.NotBuilt
	}
	return fault.Noticed
}
