package flake

import (
	"context"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
)

const (
	// minRunsForSelfLeak is how many runs it takes to see that only the first one passes.
	minRunsForSelfLeak = 5
	// maxSuspectsToTrim is the size of the largest group of suspects from which tests are left out one by one.
	maxSuspectsToTrim = 8
)

// findLeak looks for state that one run of a test leaves for another.
func (h *hunt) findLeak(ctx context.Context) error {
	defer h.readEvidence()
	alone := h.report.Count
	onlyFirstPassed := alone.Failed == alone.Runs-1 && !h.firstRunFailed
	switch {
	case onlyFirstPassed && alone.Runs >= minRunsForSelfLeak:
		h.report.Polluter = h.firstResults[0].Name()
		h.addEvidence(result.LeakedState,
			"it passed once and then failed %s in a row, so it leaves something behind that outlives the run",
			text.Plural(alone.Failed, "time"))
		return nil
	case alone.Failed == alone.Runs:
		return h.findNeededState(ctx)
	case alone.Failed > 0:
		return nil
	}
	return h.findHarmfulState(ctx)
}

// inItsFile returns the series that runs the subject with the other tests of its file or package, on one worker.
func (h *hunt) inItsFile() series {
	name := "in its file"
	if h.repeater.Runner().GroupsByPackage {
		name = "in its package"
	}
	return series{name: name, trial: runner.Trial{Tests: h.wholeFile(), Workers: 1}}
}

// findNeededState checks whether a test that always fails alone passes after the tests before it.
func (h *hunt) findNeededState(ctx context.Context) error {
	// One run comes first, so that a test which fails in its file too costs no more.
	for _, times := range []int{1, runsToRuleOutChance - 1} {
		count, _, err := h.runSeries(ctx, h.inItsFile(), times)
		if err != nil || count.Failed > 0 {
			return err
		}
	}
	h.addEvidence(result.LeakedState,
		"it always fails alone and passes in its file, so it needs what an earlier test leaves behind")
	return nil
}

// findHarmfulState checks whether a test that always passes alone fails after other tests, or after itself.
func (h *hunt) findHarmfulState(ctx context.Context) error {
	wholeSuite := series{name: "in the whole suite", trial: runner.Trial{Workers: 1}}
	for _, s := range []series{h.inItsFile(), wholeSuite} {
		always, last, err := h.alwaysFails(ctx, s)
		if err != nil {
			return err
		}
		if always {
			h.addEvidence(result.LeakedState, "it passed %s alone, and failed 3 times of 3 %s",
				text.Plural(h.report.Runs, "time"), s.name)
			return h.findPolluter(ctx, last.Tests)
		}
		if h.report.SawFailure() {
			return nil // it fails by chance, so a search for a polluter would be misled
		}
	}
	if !h.repeater.Runner().CanRepeat {
		return nil
	}
	twice := series{name: "twice in one process", trial: runner.Trial{Tests: h.picks, Repeat: 2, Workers: 1}}
	always, _, err := h.alwaysFails(ctx, twice)
	if always {
		h.report.Polluter = h.firstResults[0].Name()
		h.addEvidence(result.LeakedState,
			"it passes once in a process, and fails when it is repeated there, so it pollutes itself")
	}
	return err
}

// alwaysFails runs a series once, and if the subject fails, twice more to rule out chance. It also returns the
// last run.
func (h *hunt) alwaysFails(ctx context.Context, s series) (bool, check.TrialRun, error) {
	count, last, err := h.runSeries(ctx, s, 1)
	if err != nil || count.Failed == 0 {
		return false, last, err
	}
	const more = runsToRuleOutChance - 1
	count, last, err = h.runSeries(ctx, s, more)
	return count.Failed == more, last, err
}

// findPolluter halves the tests that ran before the subject, until one is left that makes it fail.
func (h *hunt) findPolluter(ctx context.Context, ran []result.Test) error {
	// What is left on a disk or in a database would make every half look guilty.
	if failed, err := h.failsAfter(ctx, nil); failed || err != nil {
		h.addEvidence(result.LeakedState, "it now fails alone too, so the state outlives the run; "+
			"clear that, and look for the test that writes it")
		return err
	}
	suspects := h.suspectsAmong(ran)
	for len(suspects) > 1 {
		half, err := h.guiltyHalf(ctx, suspects)
		if err != nil {
			return err
		}
		if half == nil {
			return h.blameSeveral(ctx, suspects)
		}
		suspects = half
	}
	failed, err := h.failsAfter(ctx, suspects)
	if failed && len(suspects) == 1 {
		h.blame(suspects[0])
	}
	return err
}

// suspectsAmong returns the tests of a run that may have left behind what made the subject fail.
func (h *hunt) suspectsAmong(ran []result.Test) []result.Test {
	r := h.repeater.Runner()
	own := h.subject.ResultsAmong(ran)
	isOwn := func(t result.Test) bool {
		return slices.ContainsFunc(own, func(o result.Test) bool { return o.Key() == t.Key() })
	}
	// If the runner lists a test when it ends, one that runs in parallel may come later and still be to blame.
	if at := slices.IndexFunc(ran, isOwn); at > 0 && !r.ListsTestsAsTheyEnd {
		ran = ran[:at]
	}
	return slices.DeleteFunc(slices.Clone(ran), func(t result.Test) bool {
		if isOwn(t) || t.Fault || t.Status == result.Skipped || t.Runner != r.Name {
			return true
		}
		// A subtest's parent stands for it, and the subject's own parent runs in any case.
		return r.SubtestsNeedParent && (len(t.Title) > 1 || t.Title[0] == h.firstResults[0].Title[0])
	})
}

// failsAfter reports whether the subject fails when it runs with some other tests on one worker.
func (h *hunt) failsAfter(ctx context.Context, others []result.Test) (bool, error) {
	label := "after " + text.Plural(len(others), "other test")
	tried, err := h.try(ctx, runner.Trial{Tests: slices.Concat(others, h.picks), Workers: 1}, label)
	if err != nil {
		return false, err
	}
	return h.judge(tried, label)
}

// guiltyHalf returns the first half of the suspects that is enough to make the subject fail, or nil if neither is.
func (h *hunt) guiltyHalf(ctx context.Context, suspects []result.Test) ([]result.Test, error) {
	middle := len(suspects) / 2
	for _, half := range [][]result.Test{suspects[:middle], suspects[middle:]} {
		failed, err := h.failsAfter(ctx, half)
		if err != nil {
			return nil, err
		}
		if failed {
			return half, nil
		}
	}
	return nil, nil
}

// blameSeveral reports suspects that make the subject fail only together. If they are few, it first drops each
// one that is not needed.
func (h *hunt) blameSeveral(ctx context.Context, suspects []result.Test) error {
	if len(suspects) <= maxSuspectsToTrim {
		for i := len(suspects) - 1; i >= 0; i-- {
			others := slices.Delete(slices.Clone(suspects), i, i+1)
			stillFails, err := h.failsAfter(ctx, others)
			if err != nil {
				return err
			}
			if stillFails {
				suspects = others
			}
		}
	}
	var names []string
	for _, t := range suspects {
		names = append(names, t.Name())
	}
	h.addEvidence(result.LeakedState, "no one test is to blame; it takes several of these together: %s",
		text.Line(strings.Join(names, "; "), 300))
	return nil
}

// blame reports the one test that makes the subject fail.
func (h *hunt) blame(polluter result.Test) {
	hint := ""
	if len(polluter.Title) > 1 {
		hint = "; look at the hooks of its suite too"
	}
	at := result.Frame{File: polluter.File, Line: polluter.Line}
	h.report.Polluter = polluter.Name()
	h.addEvidence(result.LeakedState, "it fails whenever %s runs before it (%s)%s",
		text.Code(polluter.Name()), at, hint)
}
