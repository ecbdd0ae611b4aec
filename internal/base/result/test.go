// Package result is the one model of runs, tests, failures, trace evidence and findings.
// Adapters produce these values, judges read them, and the commands print them.
//
// Start with Test, in this file, which is what a runner reports. A Failure is a red Test as users see it.
// A Finding is what the rails say about a change, and id.go gives each finding a lasting id.
package result

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// Status is how a test ended.
type Status string

// The statuses. A test that failed as expected has passed. One that passed on a retry is flaky.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Flaky   Status = "flaky"
)

// Red reports whether the status keeps a run from being green.
func (s Status) Red() bool { return s == Failed || s == Flaky }

// Test is one result from a runner, or an error, such as a failed build, that kept tests from running.
type Test struct {
	Runner string `json:"runner,omitempty"`
	// Project is a Playwright or Vitest project, a Go package, a Cargo target or a Gradle module.
	Project string `json:"project,omitempty"`
	// File and Line say where the test is declared, when that is known.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Title lists the suites, then the test.
	Title  []string `json:"title"`
	Status Status   `json:"status"`
	// Selector is the runner's own name for the test, such as a pytest node id.
	Selector string `json:"selector,omitempty"`
	// Tags are Playwright's, without the @.
	Tags []string `json:"tags,omitempty"`
	// Depth is how many of the leading titles are plain suites and not tests of their own. node --test
	// needs it, because it can select only the outermost test, and none of the subtests in it.
	Depth int `json:"depth,omitempty"`
	// Unlisted marks a red test whose failure another test reports already: the parent of a failed
	// subtest, or a repeat. It is counted, but gets no dossier.
	Unlisted bool `json:"unlisted,omitempty"`
	// Excused marks a test that ran and failed, as it was expected to.
	Excused bool `json:"excused,omitempty"`
	// Fault marks a failure that is not a test, such as a build error. It is listed, but not counted.
	Fault bool `json:"fault,omitempty"`
	// Unreached marks a test that has no result of its own, since another failure ended or blocked it.
	Unreached bool `json:"unreached,omitempty"`
	// Nth tells apart tests that share a file and a title. The first is 0.
	Nth     int      `json:"nth,omitempty"`
	Problem *Problem `json:"problem,omitempty"`
	// Setting is known only for a test of Playwright, and is not stored.
	Setting Setting `json:"-"`
}

// Problem is what a runner said about a red test. For a test that passed, only Trace may be set.
type Problem struct {
	// Kind may be empty, and is then worked out from the message.
	Kind    Kind   `json:"kind,omitempty"`
	Message string `json:"message"`
	// Frames run from the innermost call outwards.
	Frames []Frame `json:"frames,omitempty"`
	// Output is what the test printed.
	Output     string `json:"output,omitempty"`
	Trace      string `json:"trace,omitempty"`
	Screenshot string `json:"screenshot,omitempty"`
	// Context is the path of Playwright's error-context.md.
	Context string `json:"context,omitempty"`
	// Started is when the attempt that recorded Trace began. It shows whether the file is of another run.
	Started time.Time `json:"started,omitzero"`
	// Note is a remark for the dossier, such as how many repeats failed.
	Note string `json:"note,omitempty"`
	// Shortfall is by how much a coverage threshold was missed.
	Shortfall float64 `json:"shortfall,omitempty"`
}

// Frame is a place in a file.
type Frame struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns "file:line", or as much of that as is known.
func (f Frame) String() string {
	if f.Line == 0 || f.File == "" {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// joinTitle writes the suites and the name of a test on one line.
func joinTitle(title []string) string { return strings.Join(title, " › ") }

// Name returns the title on one line.
func (t Test) Name() string { return joinTitle(t.Title) }

// Key identifies a test across runs. It leaves out the line, since edits move lines,
// and a Go test's file, since its package and name are unique already.
func (t Test) Key() string {
	file := t.File
	if t.Runner == tool.GoTest && !t.Fault {
		file = ""
	}
	parts := append([]string{t.Runner, t.Project, file}, t.Title...)
	return strings.Join(parts, "\x00") + strings.Repeat("\x01", t.Nth)
}

// NumberDuplicates sets Nth, so that every test in the list has a key of its own.
func NumberDuplicates(tests []Test) {
	seen := make(map[string]int, len(tests))
	for i := range tests {
		tests[i].Nth = 0 // so that Key leaves it out
		key := tests[i].Key()
		tests[i].Nth = seen[key]
		seen[key]++
	}
}

// Digest returns a short, stable hash of the given parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

// Counts are totals as the runner counts them.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
}

// Count totals a list of tests.
func Count(tests []Test) Counts {
	var c Counts
	for _, t := range tests {
		if t.Fault {
			continue
		}
		switch t.Status {
		case Passed:
			c.Passed++
		case Failed:
			c.Failed++
		case Flaky:
			c.Flaky++
		default:
			c.Skipped++
		}
	}
	return c
}

// Plus adds two sets of counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{
		Passed:  c.Passed + other.Passed,
		Failed:  c.Failed + other.Failed,
		Skipped: c.Skipped + other.Skipped,
		Flaky:   c.Flaky + other.Flaky,
	}
}

// Ran returns the number of tests that were not skipped.
func (c Counts) Ran() int { return c.Passed + c.Failed + c.Flaky }

// Report is what one runner recorded in one run. Its paths are as the runner wrote them.
type Report struct {
	Runner string
	// Config and TestDir are Playwright's config file and rootDir.
	Config  string
	TestDir string
	Tests   []Test
	// Unfinished is true when the runner stopped before the end of its run.
	Unfinished bool
	// Totals are set when Tests may lack the tests that passed, as when read from printed output.
	Totals *Counts
	// Secrets are credentials that the report holds, to be masked wherever they turn up.
	Secrets []string
}

// Counts returns the report's totals.
func (r Report) Counts() Counts {
	if r.Totals != nil {
		return *r.Totals
	}
	return Count(r.Tests)
}
