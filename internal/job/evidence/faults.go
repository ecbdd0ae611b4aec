package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/fault"
	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// faultsStep plants faults in the new code, and finds those that no test notices. trials.go runs them.
func faultsStep() Step {
	objection := Objection{Verdict: result.Unproven, Reason: "the tests would not notice if the new code were wrong"}
	return Step{Name: "faults", Stage: CheckNewTests, Objection: objection, Run: plantFaults}
}

// whereNoFaultsFit runs a step only for a change with new code in a language that faults cannot be planted in.
func whereNoFaultsFit(step Step) Step {
	run := step.Run
	step.Run = func(ctx context.Context, s *Subject) (Outcome, error) {
		if len(filesWithoutFaults(s.NewCode())) == 0 {
			return Outcome{}, nil
		}
		return run(ctx, s)
	}
	return step
}

func plantFaults(ctx context.Context, s *Subject) (Outcome, error) {
	outcome := Outcome{Faults: new(NoFaults())}
	outcome.Faults.OldSourceOnly = filesWithoutFaults(s.NewCode())
	run, err := s.faultTrials(ctx)
	if run == nil {
		return outcome, err
	}
	if run.first.Results == nil {
		outcome.Missing = run.first.Missing
		return outcome, nil
	}
	if err := run.settleTheRest(ctx); err != nil {
		return outcome, err
	}

	found, unshown := verdict.Gaps(run.Trials)
	outcome.Judgement = found
	outcome.Faults = &FaultTally{
		OldSourceOnly: outcome.Faults.OldSourceOnly,
		Mutants:       run.Tried(),
		Survivors:     verdict.Survivors(run.Trials),
		NotBuilt:      placesOf(run.With(fault.NotBuilt)),
		TimedOut:      placesOf(run.With(fault.TimedOut)),
		NotTried:      placesOf(run.With(fault.Open)),
	}
	for i, survivor := range outcome.Faults.Survivors {
		outcome.Faults.Survivors[i].Before = s.Mask.Text(survivor.Before)
		outcome.Faults.Survivors[i].After = s.Mask.Text(survivor.After)
	}
	outcome.Caveats = append(outcome.Caveats, outcome.Faults.caveats(run.whyStopped)...)
	if unshown > 0 {
		rest := text.Plural(unshown, "further gap") + " will show once these are closed"
		outcome.Caveats = append(outcome.Caveats, rest)
	}
	return outcome, nil
}

// filesWithoutFaults lists the files with new code in a language that faults cannot be planted in.
func filesWithoutFaults(files []newcode.File) []string {
	names := []string{}
	for _, f := range files {
		if !fault.CanPlantIn(f) {
			names = append(names, f.Path)
		}
	}
	return names
}

func listInShort(names []string) string {
	const mostNamed = 3
	names = slices.Compact(names)
	list := text.Line(strings.Join(names[:min(len(names), mostNamed)], ", "), 300)
	if len(names) > mostNamed {
		list += fmt.Sprintf(" and %d more", len(names)-mostNamed)
	}
	return list
}

// FaultTally says what became of the planted faults.
type FaultTally struct {
	// Mutants counts the faults that tests ran with.
	Mutants   int                `json:"mutants"`
	Survivors []verdict.Survivor `json:"survivors"`
	// NotBuilt lists the faults that the compiler refused, TimedOut those that kept the tests from ending, and
	// NotTried those for which no time was left.
	NotBuilt []result.Frame `json:"notBuilt"`
	TimedOut []result.Frame `json:"timedOut"`
	NotTried []result.Frame `json:"notTried"`
	// OldSourceOnly lists the files in which no fault can be planted. Their only proof is a test that fails on the
	// old source.
	OldSourceOnly []string `json:"oldSourceOnly"`
}

// NoFaults returns the tally of a change in which none was planted.
func NoFaults() FaultTally {
	none := placesOf(nil)
	return FaultTally{
		Survivors: []verdict.Survivor{}, NotBuilt: none, TimedOut: none, NotTried: none, OldSourceOnly: []string{},
	}
}

func placesOf(faults []*fault.Fault) []result.Frame {
	places := []result.Frame{}
	for _, f := range faults {
		places = append(places, result.Frame{File: f.File, Line: f.Line})
	}
	return places
}

func (t *FaultTally) caveats(whyStopped string) []string {
	var caveats []string
	say := func(places []result.Frame, what string) {
		var names []string
		for _, place := range places {
			names = append(names, place.String())
		}
		if len(places) > 0 {
			caveats = append(caveats, fmt.Sprintf("%d %s (%s)", len(places), what, listInShort(names)))
		}
	}
	say(t.NotBuilt, "did not build, which shows nothing")
	say(t.TimedOut, "kept the tests from ending, which counts as noticed")
	say(t.NotTried, "could not be tried, since "+whyStopped)
	return caveats
}
