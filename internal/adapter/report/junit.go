package report

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// junitSuite is a <testsuite> or <testsuites> element.
type junitSuite struct {
	Name   string       `xml:"name,attr"`
	File   string       `xml:"file,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
	Errors []junitIssue `xml:"error"`
	Out    string       `xml:"system-out"`
}

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Line     string       `xml:"line,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitIssue `xml:"failure"`
	Errors   []junitIssue `xml:"error"`
	Skipped  []junitIssue `xml:"skipped"`
	// FlakyFailures and FlakyErrors are the attempts that failed before the test passed.
	FlakyFailures []junitIssue `xml:"flakyFailure"`
	FlakyErrors   []junitIssue `xml:"flakyError"`
	Out           string       `xml:"system-out"`
	Err           string       `xml:"system-err"`
}

// junitIssue is an element that says why a test did not pass, such as <failure>.
type junitIssue struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Stack   string `xml:"stackTrace"`
	Text    string `xml:",chardata"`
}

func startsJUnit(head []byte) bool { return strings.HasPrefix(rootElement(head), "testsuite") }

// readJUnit reads JUnit XML. Some tools write several documents into one file, so it reads them all.
func readJUnit(r io.Reader) (result.Report, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return result.Report{}, err
	}
	if bytes.Count(data, []byte("<testcase"))+bytes.Count(data, []byte("<testsuite")) > limit.Tests {
		return result.Report{}, limit.ErrTooManyTests
	}
	var out result.Report
	decoder := newDocumentDecoder(data)
	for documents := 0; ; documents++ {
		var root junitSuite
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) && documents > 0 {
			return out, nil
		}
		if err != nil {
			return out, err
		}
		out.Tests = root.appendTests(out.Tests, "")
	}
}

// appendTests adds the tests of a suite and of the suites inside it. outerFile is that of the suite around it.
func (s junitSuite) appendTests(tests []result.Test, outerFile string) []result.Test {
	file := cmp.Or(s.File, outerFile)
	if file == "" && looksLikeSource(s.Name) {
		file = s.Name
	}
	for _, testCase := range s.Cases {
		test := testCase.test(s, file)
		for _, applyDialect := range junitDialects() {
			applyDialect(&test, testCase, s)
		}
		tests = append(tests, test)
	}
	if len(s.Errors) > 0 {
		fault := newFault("", s.Name, newLoadProblem(describeIssues(s.Errors)))
		fault.File = file
		tests = append(tests, fault)
	}
	for _, inner := range s.Suites {
		tests = inner.appendTests(tests, file)
	}
	return tests
}

func (c junitCase) test(suite junitSuite, suiteFile string) result.Test {
	name, class := strings.TrimSpace(c.Name), strings.TrimSpace(c.Class)
	test := result.Test{
		File:     cmp.Or(c.File, suiteFile),
		Line:     atoi(c.Line),
		Title:    []string{cmp.Or(name, class, suite.Name)},
		Selector: class,
		Status:   c.status(),
	}
	// The class may be a file, a class or a chain of suites, and the name may already start with it.
	if looksLikeSource(class) {
		test.File = cmp.Or(test.File, class)
	} else if class != "" && name != "" && !strings.HasPrefix(name, class) {
		test.Title = append(strings.Split(class, " › "), name)
	}
	switch test.Status {
	case result.Failed:
		test.Problem = c.problem(slices.Concat(c.Failures, c.Errors), suite)
	case result.Flaky:
		test.Problem = c.problem(slices.Concat(c.FlakyFailures, c.FlakyErrors)[:1], suite)
	}
	return test
}

func (c junitCase) status() result.Status {
	declared := strings.ToLower(c.Status)
	switch {
	case len(c.Failures)+len(c.Errors) > 0, declared == "failed", declared == "error":
		return result.Failed
	case len(c.FlakyFailures)+len(c.FlakyErrors) > 0:
		return result.Flaky
	case len(c.Skipped) > 0, slices.Contains([]string{"disabled", "skipped", "notrun", "ignored", "pending"}, declared):
		return result.Skipped
	}
	return result.Passed
}

// hasOnlyErrors reports whether the test ended in an <error>, and no assertion failed.
func (c junitCase) hasOnlyErrors() bool { return len(c.Failures) == 0 && len(c.Errors) > 0 }

func (c junitCase) problem(issues []junitIssue, suite junitSuite) *result.Problem {
	problem := problemInAnyLayout(describeIssues(issues), newProblem)
	if c.hasOnlyErrors() {
		problem.Kind = result.RuntimeException
	}
	output := cleanText(c.Out + "\n" + c.Err)
	if output == "" && len(suite.Cases) == 1 {
		output = cleanText(suite.Out)
	}
	problem.Output = takeAttachmentLines(output, problem)
	return problem
}

// describeIssues joins each issue's message and body. The message is left out if the body repeats it.
func describeIssues(issues []junitIssue) string {
	collapseSpaces := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	var parts []string
	for _, issue := range issues {
		message := cleanText(issue.Message)
		body := cmp.Or(cleanText(issue.Text), cleanText(issue.Stack))
		if cause, isWrapped := unwrapNodeFailure(body, message); isWrapped {
			body = cause
		} else if !strings.Contains(collapseSpaces(body), collapseSpaces(text.FirstLine(message))) {
			body = strings.TrimSpace(message + "\n" + body)
		}
		parts = append(parts, cmp.Or(body, issue.Type))
	}
	return strings.Join(parts, "\n\n")
}

// unwrapNodeFailure returns the error that node --test prints as the cause of its own.
// Where the cause is only a text, such as that the test timed out, the message has all of it.
func unwrapNodeFailure(body, message string) (cause string, isWrapped bool) {
	wrapper, cause, hasCause := strings.Cut(body, " cause: ")
	if !hasCause || !strings.Contains(wrapper, "ERR_TEST_FAILURE") {
		return "", false
	}
	if strings.HasPrefix(cause, "'") {
		return message, true
	}
	cause, _, _ = strings.Cut(cause, "\n}")
	return strings.ReplaceAll(cause, "\n  ", "\n"), true
}
