package evidence

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/change"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/policy"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/outside"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// The tests share a small Python project, whose code never runs.
const (
	sourceFile = "cart.py"
	testFile   = "test_cart.py"
	helperFile = "conftest.py"

	oldSource = "def total(n):\n    return n\n"
	newSource = "def total(n):\n    return n * n\n"
	oneTest   = "from cart import total\n\ndef test_one():\n    assert total(1) == 1\n"
	twoTests  = oneTest + "\ndef test_two():\n    assert total(2) == 4\n"
)

// The labels of the runs that steps ask for.
const (
	replayRun    = "old tests on the new code: "
	controlRun   = "the same tests in a scratch copy: "
	rowsRun      = "with the base's set-up and data: "
	oldSourceRun = "new tests on the old code: "
)

// project is one version of the files, by name.
type project map[string]string

func (p project) Files() []string { return slices.Sorted(maps.Keys(p)) }

func (p project) Read(name string) []byte {
	if content, ok := p[name]; ok {
		return []byte(content)
	}
	return nil
}

// with returns a copy in which one file has another content.
func (p project) with(name, content string) project {
	edited := maps.Clone(p)
	edited[name] = content
	return edited
}

// snapshot uses each file's content as its hash, so that it needs no store on disk.
func (p project) snapshot() tree.Snapshot {
	files := map[string]tree.File{}
	for name, content := range p {
		files[name] = tree.File{Hash: content}
	}
	return tree.Snapshot{Files: files}
}

type hashStore struct{}

func (hashStore) Read(file tree.File) ([]byte, error) { return []byte(file.Hash), nil }

// fakeRunner answers each request by its label, and keeps the requests.
type fakeRunner struct {
	t        *testing.T
	answers  map[string]verify.ScratchRun
	requests []verify.Request
	// planted answers the requests for runs with faults.
	planted func(verify.PlantedRequest) verify.PlantedRun
	use     check.Use
	outside []outside.File
}

func (r *fakeRunner) Use() check.Use { return r.use }

func (r *fakeRunner) FilesOutside(time.Time, func(string) bool) ([]outside.File, error) {
	return slices.Clone(r.outside), nil
}

func (r *fakeRunner) RunSnapshot(_ context.Context, request verify.Request) (verify.ScratchRun, error) {
	r.requests = append(r.requests, request)
	answer, expected := r.answers[request.Label]
	if !expected {
		r.t.Fatalf("the run %q was not expected", request.Label)
	}
	return answer, nil
}

func (r *fakeRunner) RunPlanted(_ context.Context, request verify.PlantedRequest) (verify.PlantedRun, error) {
	if r.planted == nil {
		return verify.PlantedRun{ScratchRun: runOf(failing("total"))}, nil
	}
	return r.planted(request), nil
}

func (r *fakeRunner) FullRunTook() time.Duration { return time.Second }

// TestFilesReaching knows only that the tests read prices.json, and that none reads unused.json.
func (r *fakeRunner) TestFilesReaching(changes []tree.Change) (files []string, known bool) {
	if changes[0].Path == "prices.json" {
		return []string{testFile}, true
	}
	return nil, changes[0].Path == "unused.json"
}

// scenario is a change, with what each run of it would show.
type scenario struct {
	before, after project
	strict        bool
	base, now     *verdict.Results
	runs          map[string]verify.ScratchRun
}

func changeBetween(before, after project) rails.Change {
	paths := change.Snapshots{Changes: tree.Diff(before.snapshot(), after.snapshot())}.Paths()
	return rails.Change{Paths: paths, Before: before, After: after}
}

func (s scenario) subject(t *testing.T) (*Subject, *fakeRunner) {
	runner := &fakeRunner{t: t, answers: s.runs}
	before, after := s.before.snapshot(), s.after.snapshot()
	changes := tree.Diff(before, after)
	subject := &Subject{
		Change:     changeBetween(s.before, s.after),
		Policy:     &policy.Policy{},
		Mask:       &redact.Masker{},
		Snapshots:  change.Snapshots{Store: hashStore{}, Before: before, After: after, Changes: changes},
		Results:    s.now,
		ChecksPass: func() bool { return true },
		Runner:     runner,
		RunBase:    func(context.Context) (*verdict.Results, error) { return s.base, nil },
	}
	subject.Change.Strict = s.strict
	return subject, runner
}

// judge runs one step on the scenario.
func (s scenario) judge(t *testing.T, step Step) *Report {
	t.Helper()
	subject, _ := s.subject(t)
	return mustRun(t, subject, step)
}

func mustRun(t *testing.T, subject *Subject, steps ...Step) *Report {
	t.Helper()
	report := NewReport()
	if err := Run(t.Context(), steps, subject, report); err != nil {
		t.Fatal(err)
	}
	return report
}

func observed(status result.Status, name string) verdict.TestResult {
	return verdict.TestResult{Test: result.Test{File: testFile, Title: []string{name}, Status: status}}
}

func passing(name string) verdict.TestResult { return observed(result.Passed, name) }
func failing(name string) verdict.TestResult { return observed(result.Failed, name) }

// resultsOf returns a complete run, with a failure for each failing test.
func resultsOf(tests ...verdict.TestResult) *verdict.Results {
	results := &verdict.Results{Verdict: result.Green, Complete: true, Tests: tests}
	for _, test := range tests {
		if test.Status == result.Failed {
			results.Verdict = result.Red
			results.Failures = append(results.Failures, verdict.FailureSummary{
				ID: test.Name(), Signature: test.Name(), File: test.File, Title: test.Title,
				Kind: result.TestFailure, Headline: "assert failed", IsTest: true,
			})
		}
	}
	return results
}

// didNotBuild returns a run in which the file of tests did not load.
func didNotBuild() *verdict.Results {
	failure := verdict.FailureSummary{ID: "build", Signature: "build", File: testFile, Kind: result.BuildError}
	return &verdict.Results{Verdict: result.Red, Complete: true, Failures: []verdict.FailureSummary{failure}}
}

func runOf(tests ...verdict.TestResult) verify.ScratchRun {
	return verify.ScratchRun{Results: resultsOf(tests...)}
}

// summary is a report in short: the kind of each finding's and note's claim, and the caveats.
type summary struct{ findings, review, notes, caveats string }

func expect(t *testing.T, report *Report, want summary) {
	t.Helper()
	kinds := func(findings []result.Finding) string {
		var all []string
		for _, f := range findings {
			all = append(all, f.Claim.Kind)
		}
		return strings.Join(all, " ")
	}
	got := summary{
		findings: kinds(report.Findings),
		review:   kinds(report.Review),
		notes:    kinds(report.OtherNotes()),
		caveats:  strings.Join(report.Caveats, "\n"),
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// expectFiles checks which version of the project a step asked to run.
func expectFiles(t *testing.T, request verify.Request, want project) {
	t.Helper()
	if differences := tree.Diff(want.snapshot(), request.Snapshot); len(differences) > 0 {
		t.Errorf("the run %q had the wrong files: %v", request.Label, differences)
	}
}
