package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

type playwrightReport struct {
	Config struct {
		ConfigFile, RootDir string
		WebServer           json.RawMessage
		// FilteredProjects is missing in Playwright 1.56 and older.
		FilteredProjects json.RawMessage
	}
	// Suites has one suite for each file of tests.
	Suites []playwrightSuite
	// Errors happened outside any test.
	Errors []playwrightError
}

type playwrightSuite struct {
	Title, File string
	Suites      []playwrightSuite
	Specs       []playwrightSpec
}

// playwrightSpec is a test as it is declared. It has an entry in Tests for each project that runs it.
type playwrightSpec struct {
	Title, File string
	Line        int
	Tags        []string
	Tests       []playwrightTest
}

type playwrightTest struct {
	ProjectName, ExpectedStatus, Status string
	Annotations                         []struct{ Type, Description string }
	Results                             []playwrightAttempt
}

// playwrightAttempt is the first run of a test, or a retry.
type playwrightAttempt struct {
	Status, StartTime string
	Error             *playwrightError
	Errors            []playwrightError
	Stdout, Stderr    []struct{ Text string }
	Attachments       []attachment
}

func startsPlaywright(head []byte) bool {
	keys := firstKeys(head)
	if keys["suites"] && (keys["config"] || keys["errors"] || keys["stats"]) {
		return true
	}
	// A long configuration can push the other keys out of sight.
	return keys["config"] && bytes.Contains(firstBytes(head, jsonHeadSize), []byte(`"rootDir"`))
}

// ReadPlaywright reads the output of Playwright's JSON reporter.
func ReadPlaywright(r io.Reader) (result.Report, error) {
	var in playwrightReport
	if err := decodeJSON(r, &in); err != nil {
		return result.Report{}, err
	}
	out := result.Report{
		Runner:  tool.Playwright,
		Config:  withSlashes(in.Config.ConfigFile),
		TestDir: withSlashes(in.Config.RootDir),
		Secrets: webServerSecrets(in.Config.WebServer),
	}
	for _, suite := range in.Suites {
		file := withSlashes(cmp.Or(suite.File, suite.Title))
		out.Tests = suite.appendTests(out.Tests, out.TestDir, file, nil)
	}
	addProjectSettings(out.Tests, in.Config.FilteredProjects)
	foldRepeats(out.Tests)
	for _, failure := range in.Errors {
		// When a file does not load, Playwright adds "No tests found" to the real error.
		if len(in.Errors) > 1 && strings.HasPrefix(failure.Message, "Error: No tests found") {
			continue
		}
		out.Tests = append(out.Tests, failure.fault())
	}
	return out, nil
}

// addProjectSettings tells each test how its project sets up the browser.
func addProjectSettings(tests []result.Test, projectsJSON json.RawMessage) {
	var projects []struct {
		Name string
		Use  struct {
			TimezoneID, Locale string
			Viewport           struct{ Width int }
			ExtraHTTPHeaders   map[string]any
		}
	}
	_ = json.Unmarshal(projectsJSON, &projects) // A setting of an unexpected type is left out, and the rest is read.
	for _, project := range projects {
		headers := slices.Sorted(maps.Keys(project.Use.ExtraHTTPHeaders))
		for i := range tests {
			if tests[i].Project != project.Name {
				continue
			}
			setting := &tests[i].Setting
			setting.Timezone = project.Use.TimezoneID
			setting.Locale = project.Use.Locale
			setting.ViewportWidth = project.Use.Viewport.Width
			setting.Headers = headers
		}
	}
}

// webServerSecrets returns the secrets among the variables that the configuration gives its web server.
func webServerSecrets(webServer json.RawMessage) []string {
	var server struct{ Env map[string]string }
	if json.Unmarshal(webServer, &server) != nil {
		return nil
	}
	var secrets []string
	for name, value := range server.Env {
		if redact.IsSecret(name, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// appendTests adds the tests of a suite and of the suites inside it. A test belongs to the file of the
// top suite, even when an imported module declares it. That file is also the test's selector.
func (s playwrightSuite) appendTests(tests []result.Test, testDir, file string, titles []string) []result.Test {
	for _, spec := range s.Specs {
		for _, run := range spec.Tests {
			test := run.outcome()
			test.File = path.Join(testDir, file)
			test.Selector = file
			test.Title = append(slices.Clone(titles), spec.Title)
			test.Tags = spec.Tags
			if spec.File == "" || withSlashes(spec.File) == file {
				test.Line = spec.Line
			}
			tests = append(tests, test)
		}
	}
	for _, inner := range s.Suites {
		innerTitles := titles
		if inner.Title != "" {
			innerTitles = append(slices.Clone(titles), inner.Title)
		}
		tests = inner.appendTests(tests, testDir, file, innerTitles)
	}
	return tests
}

// outcome returns a test's result, without its name and place.
func (t playwrightTest) outcome() result.Test {
	test := result.Test{Runner: tool.Playwright, Project: t.ProjectName, Status: t.status()}
	test.Excused = t.ExpectedStatus == "failed" && t.Status == "expected"
	// A test behind a failed set-up project, hook or serial test is skipped without having asked for it.
	test.Unreached = test.Status == result.Skipped && t.ExpectedStatus == "passed"
	test.Setting.Retried = len(t.Results) > 1
	if len(t.Results) > 0 && test.Status != result.Skipped {
		test.Setting.Began, _ = time.Parse(time.RFC3339, t.Results[0].StartTime) // It is zero if unknown.
	}
	if test.Status.Red() {
		test.Problem = t.problem()
	} else if len(t.Results) > 0 {
		// The trace of a pass is kept, so that it can be compared with the trace of a failure.
		var attached result.Problem
		t.Results[0].attachTo(&attached)
		if attached.Trace != "" {
			test.Problem = &result.Problem{Trace: attached.Trace}
		}
	}
	return test
}

func (t playwrightTest) status() result.Status {
	switch t.Status {
	case "expected":
		return result.Passed
	case "unexpected":
		return result.Failed
	case "flaky":
		return result.Flaky
	case "": // The report gives no status for the test, so its attempts decide.
		if slices.ContainsFunc(t.Results, t.wentWrong) {
			return result.Failed
		}
		if len(t.Results) > 0 && t.Results[0].Status != "skipped" {
			return result.Passed
		}
	}
	return result.Skipped
}

// wentWrong reports whether an attempt ran and did not end as the test expects.
func (t playwrightTest) wentWrong(attempt playwrightAttempt) bool {
	return attempt.Status != cmp.Or(t.ExpectedStatus, "passed") && attempt.Status != "skipped"
}

// problem describes the first attempt that went wrong, with a later one's trace if it has none.
func (t playwrightTest) problem() *result.Problem {
	first := slices.IndexFunc(t.Results, t.wentWrong)
	if first < 0 {
		return &result.Problem{Kind: result.TestFailure}
	}
	attempt := t.Results[first]
	problem := attempt.joinErrors()
	if attempt.Status == "passed" {
		problem.Message = t.unexpectedPassMessage()
	} else if problem.Message == "" {
		problem.Message = "The test ended as " + attempt.Status + ", and Playwright recorded no error."
	}
	for _, chunk := range slices.Concat(attempt.Stdout, attempt.Stderr) {
		problem.Output += chunk.Text
	}
	attempt.attachTo(problem)
	for _, retry := range t.Results[first+1:] {
		if problem.Trace != "" {
			break
		}
		retry.attachTo(problem)
		if problem.Trace != "" && !t.wentWrong(retry) {
			problem.Note = "The trace is of the retry that passed."
		}
	}
	return problem
}

func (t playwrightTest) unexpectedPassMessage() string {
	message := "Expected to fail, but passed. If the bug is fixed, remove the test.fail mark."
	for _, annotation := range t.Annotations {
		if annotation.Type == "issue" {
			message += "\nIssue: " + annotation.Description
		}
	}
	return message
}

// joinErrors makes one problem of all the errors of an attempt. The first error decides its kind.
func (a playwrightAttempt) joinErrors() *result.Problem {
	all := a.Errors
	if len(all) == 0 && a.Error != nil {
		all = []playwrightError{*a.Error}
	}
	problem := &result.Problem{Kind: result.TestFailure}
	var messages []string
	for i, failure := range all {
		part := failure.problem(newProblem)
		if i == 0 {
			if part.Message == "" && a.Error != nil {
				part = a.Error.problem(newProblem)
			}
			problem.Kind = part.Kind
		}
		messages = append(messages, part.Message)
		problem.Frames = append(problem.Frames, part.Frames...)
	}
	problem.Message = strings.TrimSpace(strings.Join(messages, "\n\n"))
	threwPlainValue := a.Error != nil && a.Error.Message == "" && a.Error.Value != ""
	if threwPlainValue {
		problem.Kind = result.RuntimeException
		problem.Message = "thrown: " + problem.Message
	}
	return problem
}
