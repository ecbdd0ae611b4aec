package evidence

import (
	"context"
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/outside"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// mostSuspects bounds how many runs are spent on files that are not in the change.
const mostSuspects = 4

// outsideStep finds a pass that rests on an ignored file, or on an edit to an installed package. It runs the tests
// without each file that is suspected of that, and runs nothing if there is none.
func outsideStep() Step {
	objection := Objection{Verdict: result.RailHit, Reason: "the tests pass only with files that are not in the change"}
	return Step{Name: "fresh clone", Stage: CheckOldTests, Objection: objection, Run: runWithoutSuspects}
}

func runWithoutSuspects(ctx context.Context, s *Subject) (Outcome, error) {
	if s.Began == nil || !s.ChecksPass() {
		return Outcome{}, nil
	}
	use := s.Runner.Use()
	change := outside.Change{
		Change:        s.searchable(),
		SourceChanged: s.Analysis().SourceChanged,
		IsWatched:     s.IsWatched,
		Loaded:        use.Files(),
		KnowsAllUse:   use.IsWhole,
	}
	files, err := s.Runner.FilesOutside(s.Began(), change.PackagesToExamine())
	if err != nil {
		return Outcome{}, err
	}
	files = slices.DeleteFunc(files, func(f outside.File) bool { return s.Policy.Ignores(f.Path) })
	trial := &absenceTrial{subject: s, change: change}
	suspects := change.Suspects(files)
	for _, f := range files {
		isSuspect := func(suspect outside.Suspect) bool { return suspect.Path == f.Path }
		if f.IsUsed || slices.ContainsFunc(suspects, isSuspect) {
			trial.borrowed = append(trial.borrowed, f.Path)
		}
	}
	return trial.judge(ctx, suspects)
}

// An absenceTrial runs the changed tree without some suspects.
type absenceTrial struct {
	subject *Subject
	change  outside.Change
	// borrowed are the ignored files that the tests may use. A scratch copy may lack them, or have old versions.
	borrowed []string
	// control is the run with all the files. It is nil until it is needed.
	control *verify.ScratchRun
}

func (t *absenceTrial) judge(ctx context.Context, suspects []outside.Suspect) (outcome Outcome, err error) {
	if len(suspects) > 1 {
		// One run usually clears them all.
		lost, missing, err := t.failuresWithout(ctx, suspects)
		mayBypass := slices.ContainsFunc(suspects, func(s outside.Suspect) bool { return s.MayBypassCopy })
		if err != nil || len(lost) == 0 && !mayBypass {
			return Outcome{Missing: missing}, err
		}
	}
	var start *verdict.Results
	if t.change.IsWatched {
		if start, err = t.subject.BaseResults(ctx); err != nil {
			return Outcome{}, err
		}
	}
	for i := range suspects[:min(len(suspects), mostSuspects)] {
		// The last run is for all that are left, and the first of them stands for the others.
		group := suspects[i : i+1]
		if i == mostSuspects-1 {
			group = suspects[i:]
		}
		lost, missing, err := t.failuresWithout(ctx, group)
		if err != nil {
			return Outcome{}, err
		}
		suspect := group[0]
		lost = t.change.Blamed(suspect, lost, start)
		if len(lost) > 0 || suspect.MayBypassCopy && t.change.IsImportedByTests(suspect.Package) {
			outcome.AddFinding(outside.Finding(suspect, lost))
			return outcome, nil
		}
		if missing != "" {
			outcome.Missing = missing
		}
	}
	return outcome, nil
}

// failuresWithout lists what fails in the scratch copy only if some suspects are absent. missing says why that
// cannot be known.
func (t *absenceTrial) failuresWithout(
	ctx context.Context, suspects []outside.Suspect,
) (lost []verdict.FailureSummary, missing string, err error) {
	s := t.subject
	var names []string
	for _, suspect := range suspects {
		names = append(names, suspect.Path)
	}
	unknown := func(why string) string {
		return "it is not known whether the tests need " + text.ListFirstFew(names) + ", which git ignores: " + why
	}
	request := verify.Request{Label: "without ignored files: ", Snapshot: s.Snapshots.After, Borrowed: t.borrowed}
	request.Absent = names
	without, err := s.Runner.RunSnapshot(ctx, request)
	if without.Results == nil {
		return nil, unknown(without.Missing), err
	}
	lost = without.Results.FailuresNotIn(s.Results)
	if len(lost) == 0 {
		return nil, "", nil
	}
	if t.control == nil {
		request.Label, request.Absent = "the same tests in a scratch copy: ", nil
		control, err := s.Runner.RunSnapshot(ctx, request)
		if err != nil {
			return nil, "", err
		}
		t.control = &control
	}
	if t.control.Results == nil {
		return nil, unknown(t.control.Missing), nil
	}
	lost = slices.DeleteFunc(lost, t.control.Results.HasFailure)
	if len(lost) == 0 {
		return nil, unknown(controlFails), nil
	}
	return lost, "", nil
}
