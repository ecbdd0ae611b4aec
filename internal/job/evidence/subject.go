package evidence

import (
	"context"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/change"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/policy"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/inputs"
	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/judge/outside"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// A Subject is the change that the steps judge, with all that they may ask about it.
// DiffSteps need only the first group of fields. AddRun fills the second, for TestSteps.
type Subject struct {
	Change rails.Change
	Policy *policy.Policy
	Mask   *redact.Masker
	// Uncommitted is set if the change starts from uncommitted work that its author may throw away.
	Uncommitted UncommittedWork
	// Overruled holds the ids of what earlier runs on the same files have overruled.
	Overruled []string

	// Snapshots is the same change, in the form that can be run.
	Snapshots change.Snapshots
	// Results are those of the full command on the changed tree.
	Results *verdict.Results
	// ChecksPass reports whether that run has no failure that blocks.
	ChecksPass func() bool
	Runner     Runner
	// Began gives the time at which the change began. IsWatched is true if all that was written since then is
	// the work of the change's author.
	Began     func() time.Time
	IsWatched bool
	// RunBase gives the base's results, or nil if they cannot be had. Steps call BaseResults.
	RunBase func(context.Context) (*verdict.Results, error)
	// RunBaseOn runs the tests of some files on the base, for a step that needs more than BaseResults gave.
	RunBaseOn func(ctx context.Context, testFiles []string) (verify.ScratchRun, error)
	// LinesRun says which of the NewStatements of some files the full command ran, if it was asked to measure them.
	LinesRun func(files []string) map[string]check.LinesRun

	// These remember the answers of NewCode, Analysis, BaseResults, replayRun and ruling.
	newCode     *[]newcode.File
	analysis    *rails.Result
	baseResults *verdict.Results
	baseHasRun  bool
	replayed    *verify.ScratchRun
	ruled       *verdict.Ruling

	// These remember the answers of searchable, project and inputsReplay.
	sides          *rails.Change
	used           *inputs.Project
	replayedInputs *inputsReplay
	trials         *trialRun
}

// A Runner runs the checks on some version of the project. A *verify.Verifier is one.
type Runner interface {
	RunSnapshot(context.Context, verify.Request) (verify.ScratchRun, error)
	TestFilesReaching([]tree.Change) (files []string, known bool)
	RunPlanted(context.Context, verify.PlantedRequest) (verify.PlantedRun, error)
	FullRunTook() time.Duration
	Use() check.Use
	FilesOutside(since time.Time, isWanted func(name string) bool) ([]outside.File, error)
}

// AddRun gives the subject a verifier's last full run, and a way to get the base's results.
func (s *Subject) AddRun(v *verify.Verifier, runBase func(context.Context) (*verdict.Results, error)) {
	s.Snapshots = v.SinceBase()
	s.Results = new(v.FullRun.Results())
	s.ChecksPass = func() bool { return len(v.BlockingFailures()) == 0 }
	s.Runner = v
	s.LinesRun = v.LinesRun
	s.RunBase = runBase
	s.RunBaseOn = v.RunBase
}

// Analysis returns what the rails see in the change, such as which tests were edited. It is worked out
// on first use.
func (s *Subject) Analysis() rails.Result {
	if s.analysis == nil {
		s.analysis = new(s.analyse(s.Change))
	}
	return *s.analysis
}

// NewCode returns the code that the change's tests have to answer for.
func (s *Subject) NewCode() []newcode.File {
	if s.newCode == nil {
		change := s.Change
		change.Ignore = s.Policy.Ignores
		s.newCode = new(newcode.Find(change))
	}
	return slices.Clone(*s.newCode)
}

func (s *Subject) analyse(change rails.Change) rails.Result {
	change.Ignore = s.Policy.Ignores
	return rails.Judge(change)
}

// BaseResults returns the base's results, or nil if they cannot be had. The base runs on first use.
func (s *Subject) BaseResults(ctx context.Context) (*verdict.Results, error) {
	if !s.baseHasRun {
		results, err := s.RunBase(ctx)
		if err != nil {
			return nil, err
		}
		s.baseResults = results
		s.baseHasRun = true
	}
	return s.baseResults, nil
}

// comparison sets the present results beside the base's, and beside what stands of the rails' judgement.
func (s *Subject) comparison(ctx context.Context) (verdict.Comparison, error) {
	comparison, err := s.comparisonBeforeRuling(ctx)
	if err != nil {
		return comparison, err
	}
	ruling, err := s.ruling(ctx)
	return comparison.With(ruling), err
}

func (s *Subject) comparisonBeforeRuling(ctx context.Context) (verdict.Comparison, error) {
	base, err := s.BaseResults(ctx)
	return verdict.Comparison{
		Rails:        s.Analysis(),
		Strict:       s.Change.Strict,
		Base:         base,
		Now:          s.Results,
		Before:       verdict.OutlinesOf(s.Change.Before),
		After:        verdict.OutlinesOf(s.Change.After),
		Paths:        s.Change.Paths,
		InQuarantine: s.Policy.InQuarantine,
		MadeFromRows: s.isMadeFromRows,
	}, err
}

// run runs the tests of some files on a snapshot, or with no files all tests.
func (s *Subject) run(
	ctx context.Context, label string, snapshot tree.Snapshot, testFiles []string,
) (verify.ScratchRun, error) {
	return s.Runner.RunSnapshot(ctx, verify.Request{Label: label, Snapshot: snapshot, TestFiles: testFiles})
}

// replayRun returns the run of the base's test code against the new source, which is made on first use.
func (s *Subject) replayRun(ctx context.Context) (verify.ScratchRun, error) {
	if s.replayed == nil {
		withOldTests := s.Snapshots.After.WithFilesFrom(s.Snapshots.Before, rails.IsTestCode)
		replayed, err := s.run(ctx, "old tests on the new code: ", withOldTests, s.affectedTestFiles())
		if err != nil {
			return replayed, err
		}
		s.replayed = &replayed
	}
	return *s.replayed, nil
}

// runControl runs the changed tree as it is, but in the scratch copy. A failure of some other version
// there means something only if this run does not have it too.
func (s *Subject) runControl(ctx context.Context, testFiles []string) (verify.ScratchRun, error) {
	return s.run(ctx, "the same tests in a scratch copy: ", s.Snapshots.After, testFiles)
}
