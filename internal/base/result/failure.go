package result

// Kind sorts failures by what went wrong.
type Kind string

// The kinds of failure.
const (
	// BuildError is code that does not compile or load, or an error of a linter.
	BuildError Kind = "build-error"
	// TestFailure is an assertion that did not hold.
	TestFailure Kind = "test-failure"
	// RuntimeException is an exception or a crash that the test did not expect.
	RuntimeException Kind = "runtime-exception"
	// FlakeSuspect is a test that both failed and passed in one run.
	FlakeSuspect Kind = "flake-suspect"
)

// Scope says where the fault behind a failure lies.
type Scope string

// The scopes.
const (
	// Prerequisite is a fault in something that the test needs before it reaches its subject.
	Prerequisite Scope = "prerequisite"
	// Feature is a fault in the code that the test is about.
	Feature Scope = "feature"
	// Environment is a fault that no change to the code can fix.
	Environment Scope = "environment"
	// TestInvalid is a fault in the test's own code.
	TestInvalid Scope = "test-invalid"
)

// Cause is why a test is flaky.
type Cause string

// The causes.
const (
	// TimingRace means that the result depends on which of two things happens first.
	TimingRace Cause = "timing-race"
	// LeakedState means that the test meets data that another test or run left behind.
	LeakedState Cause = "leaked-state"
	// AmbiguousLocator means that a browser test may get another element than the one it wants.
	AmbiguousLocator Cause = "ambiguous-locator"
	// ConfigAuth means that the test is not signed in or configured as it needs to be.
	ConfigAuth Cause = "config-auth-mismatch"
)

// Origin says whether a failure came with a change, or is inherited from the base of that change.
type Origin string

// The origins.
const (
	New       Origin = "new"
	Inherited Origin = "inherited"
)

// Failure is a red result as users and agents see it. Paths are relative to the repository
// root, and secrets are masked.
type Failure struct {
	ID      string   `json:"id"`
	Title   []string `json:"title"`
	Project string   `json:"project"`
	// File is the test's file, or the source file of a build error.
	File string `json:"file"`
	// Line is where in File it failed, or else where the test is declared.
	Line      int    `json:"line"`
	Message   string `json:"message"`
	Kind      Kind   `json:"kind"`
	Reproduce string `json:"reproduce"`
	// PlainReproduce is Reproduce as a person would type it, which may take no flags at its end.
	PlainReproduce string `json:"-"`
	Dossier        string `json:"dossier"`
	Trace          string `json:"trace,omitempty"`
	Screenshot     string `json:"screenshot,omitempty"`
	Scope          Scope  `json:"scope,omitempty"`
	// Component names the part that a prerequisite failure lies in, such as "login".
	Component string `json:"component,omitempty"`
	// Cause is why the test is flaky. It is set only together with Evidence for it.
	Cause    Cause  `json:"cause,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Quarantine is the issue under which the settings list the test.
	Quarantine string `json:"quarantine,omitempty"`
	// Origin says whether the base had this failure too, if that was checked.
	Origin Origin `json:"origin,omitempty"`
	// Hides says what the failure kept from running, and what to do about it. It is set only when
	// failures may be tolerated. A failure that hides something is never tolerated.
	Hides string `json:"hides,omitempty"`
	// Check names the check that failed, in a project that names its checks.
	Check string `json:"check,omitempty"`
	// Frames are the places in the project's code that the failure went through, innermost first.
	Frames []Frame `json:"frames,omitempty"`
}

// Name returns the title on one line.
func (f Failure) Name() string { return joinTitle(f.Title) }

// Where returns "file:line", or as much of that as is known.
func (f Failure) Where() string { return Frame{File: f.File, Line: f.Line}.String() }

// Verdict is the outcome of a check, a gate or a fix.
type Verdict string

// The verdicts.
const (
	// Green means that the checks pass.
	Green Verdict = "green"
	// Red means that a check fails.
	Red Verdict = "red"
	// Waiting means that the environment keeps the checks or the worker from running.
	Waiting Verdict = "waiting"
	// NoProgress means that a fix gave up, because its attempts brought nothing new.
	NoProgress Verdict = "no-progress"
	// CapReached means that a fix has used up its attempts or a budget.
	CapReached Verdict = "cap-reached"
	// SpecGap means that the worker says the specification is at fault, and not the code.
	SpecGap Verdict = "spec-gap"
	// Stopped means that a run was interrupted, or ended from outside.
	Stopped Verdict = "stopped"
	// RailHit means that the change weakens a check.
	RailHit Verdict = "rail-hit"
	// Unstable means that the passes did not repeat on the same files.
	Unstable Verdict = "unstable"
	// Unproven means that no test shows that the change was needed.
	Unproven Verdict = "unproven"
	// NoWorse means that only tolerated failures remain, such as inherited or quarantined ones.
	NoWorse Verdict = "no-worse"
	// Continue means that a fix which an agent drives step by step has failures left to work on.
	Continue Verdict = "continue"
	// Unverified means that a person kept the files, and skipped their verification.
	Unverified Verdict = "unverified"
	// Abandoned means that a person gave the work up.
	Abandoned Verdict = "abandoned"
)
