// Package runner gets per-test results from behind any command, and knows how to ask each test runner
// for particular tests.
//
// A Capture puts shims first on the PATH of the user's command: links to the nofudge binary that bear the
// names of tools such as go and node. A shim, or a hook that it loads into Node or Python, notices when a
// test runner starts, adds a reporter, and records the call. From there down the environment is the user's
// own again, so a test that starts a runner of its own is left alone.
//
// Start reading at Runner, which lists all the ways in which runners differ, and then at a small one
// such as mocha.go. To add a runner, give it an entry in catalog/tool, write one such file, and add a row
// to All.
package runner

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// All lists the runners. Where a report or a file of tests fits several of them, the earlier row wins.
func All() []*Runner {
	table.once.Do(func() {
		table.runners = []*Runner{
			maven(),
			gradle(),
			pytest(),
			unittest(),
			goTest(),
			playwright(),
			nodeTest(),
			vitest(),
			jest(),
			mocha(),
			bunTest(),
			denoTest(),
			rspec(),
			cargo(),
			nextest(),
			dotnet(),
		}
	})
	return table.runners
}

// table holds the runners from their first use on, so that nothing runs at start-up.
var table struct {
	once    sync.Once
	runners []*Runner
}

// unknown stands for any runner that nofudge does not know. It has no name and no abilities.
var unknown Runner

// Named returns the runner with a name. For an unknown name it returns a runner whose fields are all empty.
func Named(name string) *Runner {
	for _, r := range All() {
		if r.Name == name {
			return r
		}
	}
	return &unknown
}

// Names lists the names of the runners in alphabetical order.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return names
}

// A Runner describes one test runner. Every runner needs Name, recorder, program and pick, and one whose
// calls are recorded also needs read or combine. All other fields may be left out.
type Runner struct {
	// Name is the runner's name in the catalogue, in results and in recorded calls.
	Name string
	// secondLanguage is one in which its tests may be written besides the language that the catalogue gives.
	secondLanguage lang.Language

	// How its calls are recorded and its results are read.

	// recorder notices when the runner starts.
	recorder recorder
	// read reads one file of results that a recorded call wrote.
	read func(io.Reader) (result.Report, error)
	// merge adds the results of a call's next file to those of its earlier files. By default they are appended.
	merge func(earlier, later []result.Test) []result.Test
	// newPrintedReader returns a reader for what the runner prints, if package report has none.
	newPrintedReader func() printedReader
	// combine takes the place of read for a runner whose shim calls runCopyingOutput. It joins the report that a
	// call wrote with the results that the printedReader found in its output.
	combine func(written []byte, printed []result.Test) ([]result.Test, error)
	// resultsOptional is true when a call that wrote no results is ignored, and not taken for an unfinished run.
	resultsOptional bool
	// alsoPrintsAs names another runner whose printed output may come from a call of this one.
	alsoPrintsAs string
	// PrintsEveryTest is true when its printed output names the tests that passed as well as those that failed.
	PrintsEveryTest bool
	// completePrinted adds to its printed results whatever it has left on disk since a time.
	completePrinted func(printed result.Report, view locate.View, since time.Time) result.Report
	// stepProgram is the program by which a step of a script is known to start the runner. It is set only
	// if such a step always gives per-test results once it has started.
	stepProgram string
	// disableCache makes the runner execute its tests even where no shim reaches it.
	disableCache func(proc.Env) proc.Env

	// How its results are placed in the project's files.

	// findFile returns the likely file of a test whose result names none. It may correct the test's other fields.
	findFile func(t *result.Test, view locate.View) string
	// findDeclaration sets the file and the line of a test by searching the source. The search is too slow
	// to make for every test of a plain run.
	findDeclaration func(t *result.Test, view locate.View)
	// placeFailure places a failed test, and returns the view in which the paths of its frames resolve.
	placeFailure func(t *result.Test, view locate.View) locate.View
	// filterFrames drops the frames that do not show where a test failed.
	filterFrames func(frames []result.Frame, view locate.View) []result.Frame

	// How it is recognised in a report that no shim saw being written.

	// recognise reports whether the runner wrote a test of a JUnit report, and if so renames the test as the
	// runner would. JUnit's class name is in the test's selector. Only failed tests are offered.
	recognise func(t *result.Test, view locate.View) bool
	// recognisesPassed is true when recognise is offered every test, since it is the only way to find their files.
	recognisesPassed bool
	// rechecksOwnReports is true when its JUnit report names the runner, but still has to go through recognise.
	rechecksOwnReports bool
	// workDir returns the folder from which the runner would be started for a test. The default is the root.
	workDir func(t result.Test, view locate.View) string
	// wrapper names a script that starts the runner in projects that have it, such as gradlew.
	wrapper string
	// callOfReport returns the one call that wrote a report, for a runner whose report says so.
	callOfReport func(r result.Report, view locate.View) Call

	// How it is recognised from the source of a test.

	// ownsSource reports whether a test is certain to be this runner's, though its file does not import the
	// module that the catalogue gives.
	ownsSource func(Source) bool
	// alsoRunsTestsOf names the runners whose module a file may import, and still be run by this one.
	alsoRunsTestsOf []string
	// nameSource fills in what the runner would call a test, where that is more than the titles in its source.
	nameSource func(t *result.Test, source Source)
	// reportedName returns the title that results give a test, where that is not the test's Title. The
	// argument name is the name of its function.
	reportedName func(t result.Test, name string) string

	// How tests are picked.

	// program starts the runner when the call does not say how. It may begin with packageExec.
	program []string
	// pick returns the arguments that run only the picked tests, out of all those of the suite's call.
	// A picked test whose Fault is set stands for its whole file.
	pick func(s *Suite, picked []result.Test) []string
	// label returns the text by which pick selects a test, for a runner under which two tests of one file
	// can share that text.
	label func(s *Suite, t result.Test) string
	// selectsByLine reports whether the suite's version of the runner accepts FILE:LINE.
	selectsByLine func(s *Suite) bool
	// commandEnv returns the variables of a command that runs a test. The default is those of the call.
	commandEnv func(s *Suite, t result.Test) []string
	// commandWords returns the words of a command that runs a test. The default is program and then args.
	commandWords func(t result.Test, program, args []string) []string
	// openEndedWords is like commandWords, for a command that takes further flags at its end. It is set
	// only if the plain command does not.
	openEndedWords func(t result.Test, program, args []string) []string
	// cannotReproduceFaults is true when no arguments select a failure that happened outside a test.
	cannotReproduceFaults bool
	// SelectsByPattern is true when pick matches titles with a regular expression.
	SelectsByPattern bool
	// SelectsByPath is true when pick can run any file by its path, even one that the call did not run.
	SelectsByPath bool
	// CannotPickFiles is true when pick selects only single tests.
	CannotPickFiles bool
	// GroupsByPackage is true when tests are built and run a package at a time, and not a file at a time.
	// A test's Project is then its package.
	GroupsByPackage bool

	// How it is learnt what its tests reach. A runner with a hook needs none of this.

	// reach returns the records of a call that has ended, with paths relative to the root. The suite's Dir is
	// still absolute, its Env is whole, and its tests are not placed yet. A unit that is left out has no record.
	reach func(s *Suite, source reachSource) []result.Reach
	// unitOf names the unit of a test. The default is its Project if GroupsByPackage is set, and else its File.
	// To run some units, pick gets WholeFile of one test of each, without its title.
	unitOf func(t result.Test) string
	// modules is set for a runner that no shim reaches, and whose command can be limited to some modules.
	modules *moduleBuild

	// TriesFaults is true when its shim or its hook tries planted faults, as faults.go describes.
	TriesFaults bool
	// MeasuresLines is true when its records of reach say which statements ran, as lines.go describes.
	MeasuresLines bool

	// How tests are repeated in a search for a flake.

	// trialArgs changes the arguments that select a trial's tests: it turns retries off, and applies the
	// trial's Repeat and Workers as far as the runner can.
	trialArgs func(s *Suite, args []string, trial Trial) []string
	// CanRepeat is true when trialArgs applies Repeat.
	CanRepeat bool
	// SpreadsOneFile is true when its workers share out the tests of one file. The workers of other runners
	// take whole files or packages.
	SpreadsOneFile bool
	// IsolatesState is true when it starts each file or package afresh. Under other runners a test can depend
	// on any test of the suite.
	IsolatesState bool
	// ListsTestsAsTheyEnd is true when the order of its results does not show which test started first.
	ListsTestsAsTheyEnd bool
	// SubtestsNeedParent is true when a title of several parts is always that of a subtest, which runs only as
	// a part of the test that its first part names.
	SubtestsNeedParent bool

	// How it goes on past failures. A shim or a hook does this for the calls that it records.

	// keepGoingEnv tells a runner that no shim reaches to go on past its failures and to exit 0.
	keepGoingEnv func(proc.Env) proc.Env
	// SurvivesLoadErrors is true when it runs all other files after one of them cannot be loaded.
	SurvivesLoadErrors bool
	// ReportsCancelledTests is true when it lists the tests under a failed hook as failed, though they never ran.
	ReportsCancelledTests bool

	// How its failures are explained.

	// splitMessage cuts a failure's message into the separate things that the test reported.
	splitMessage func(message string) []MessagePart
	// FaultsNeedOutput is true when the cause of a failure outside any test may be only in the printed output.
	FaultsNeedOutput bool
	// MissingTraceNote tells the reader of a dossier how to get a trace, for a runner that can record one.
	MissingTraceNote string
}

// packageExec, as the first word of a program, stands for the package manager's way to run an installed
// tool, such as npx. The hooks for Node use the same word.
const packageExec = "exec"

// IsKnown reports whether nofudge knows the runner.
func (r *Runner) IsKnown() bool { return r.Name != "" }

// Language is the language in which its tests are usually written.
func (r *Runner) Language() lang.Language { return tool.Named(r.Name).Language }

// IsRecorded reports whether a shim or a hook sees the runner start, so that its calls can be narrowed.
func (r *Runner) IsRecorded() bool { return r.recorder.intercept != nil || r.recorder.loadHook != nil }

// MayPrintAs reports whether output in the form of the named runner may come from a call of this one.
func (r *Runner) MayPrintAs(name string) bool {
	return name != "" && (name == r.Name || name == r.alsoPrintsAs)
}

// A MessagePart is one of the things that a failed test reported.
type MessagePart struct {
	Text string
	// At is where the test reported it. It is empty for text that the runner did not place.
	At result.Frame
}

// SplitMessage cuts a failure's message into the separate things that the test reported. Under most
// runners a test ends at its first failure, so there is one part.
func (r *Runner) SplitMessage(message string) []MessagePart {
	if r.splitMessage == nil {
		return []MessagePart{{Text: message}}
	}
	return r.splitMessage(message)
}

// WholeFile returns a pick that stands for all the tests of a test's file, or of its package if the runner
// groups tests by package.
func WholeFile(t result.Test) result.Test {
	t.Fault = true
	if Named(t.Runner).GroupsByPackage {
		t.Selector = t.Project
	}
	return t
}

// AlwaysGivesResults reports whether a step of a script that starts a program gives per-test results
// whenever it runs tests.
func AlwaysGivesResults(program string) bool {
	return program != "" && slices.ContainsFunc(All(), func(r *Runner) bool { return r.stepProgram == program })
}

// WithoutCaches returns an environment in which no runner replays an earlier result, even where no shim
// reaches it.
func WithoutCaches(env proc.Env) proc.Env {
	for _, r := range All() {
		if r.disableCache != nil {
			env = r.disableCache(env)
		}
	}
	return env
}
