// Package triage does the work of nofudge triage and nofudge annotate. It reads failures and findings
// from a run or a file, asks a model about them if the user wants that, and turns them into
// annotations for CI. The rules that route a failure are in judge/triage.
//
// Start with Read.
package triage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

// Input holds the failures and findings of a run or a file.
type Input struct {
	// Failures come from a run of the checks, and have no diagnosis yet.
	Failures []result.Failure
	// Items are failures that come with a diagnosis, such as an agent's.
	Items           []triage.Item
	Findings, Notes []result.Finding
	// Review holds the notes that are items for review.
	Review      []result.Finding
	Annotations []forge.Annotation
}

// Read reads the named file, or standard input for "-". With no name it reads the failures of the last
// run. If the file is a test runner's own report, Read also writes its dossiers.
func Read(workspace check.Workspace, name string, stdin io.Reader) (Input, error) {
	switch name {
	case "":
		return readLastRun(workspace.Root)
	case "-":
		input, err := readJSON(workspace.Root, "standard input", stdin)
		if errors.Is(err, errNoList) {
			err = fmt.Errorf("%w\na test runner's report is read only from a file, so name that in place of -", err)
		}
		return input, err
	}
	file, err := os.Open(name)
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w; pass a triage file, a test report, "+
			"or what a nofudge command printed with --json", name, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	input, err := readJSON(workspace.Root, name, file)
	if errors.Is(err, errNoList) {
		return readTestReport(workspace.Root, name)
	}
	return input, err
}

func readLastRun(root string) (Input, error) {
	var input Input
	const includeEarlierRuns = false
	stored, err := check.LastFailures(root, includeEarlierRuns)
	for _, failure := range stored {
		input.Failures = append(input.Failures, failure.Failure)
	}
	return input, err
}

// readJSON parses a stream. name is what errors call it.
func readJSON(root, name string, stream io.Reader) (Input, error) {
	data, err := io.ReadAll(text.Decode(limit.Reader(stream, limit.Report)))
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w", name, err)
	}
	input, err := Parse(data)
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w", name, err)
	}
	input.normalisePlaces(root)
	return input, nil
}

func readTestReport(root, name string) (Input, error) {
	session, err := check.NewSession(root)
	if err != nil {
		return Input{}, err
	}
	defer session.Close()
	absolute, _ := filepath.Abs(name) // The file has just been opened, so its path can be resolved.
	reading, err := session.ReadReports(".", []string{absolute})
	if err != nil && strings.Contains(err.Error(), "not a test report") {
		err = fmt.Errorf("%s: %w", name, errNoList)
	}
	return Input{Failures: reading.Failures}, err
}

// normalisePlaces writes each place as a code host needs it: a path from the root, and a separate line.
func (in *Input) normalisePlaces(root string) {
	// This matches cart.js:12 and cart.js:12:5.
	fileAndLine := regexp.MustCompile(`^(.+?):(\d{1,9})(?::\d+)?$`)
	normalise := func(file string, line int) (string, int) {
		if match := fileAndLine.FindStringSubmatch(file); match != nil && line == 0 {
			file = match[1]
			line, _ = strconv.Atoi(match[2]) // Nine digits always fit.
		}
		file, _ = text.Under(root, file)
		return file, line
	}
	for i := range in.Items {
		item := &in.Items[i]
		if item.File == "" && len(item.Files) > 0 {
			item.File = item.Files[0]
		}
		item.File, item.Line = normalise(item.File, item.Line)
	}
	for i := range in.Annotations {
		annotation := &in.Annotations[i]
		annotation.File, annotation.Line = normalise(annotation.File, annotation.Line)
	}
}

// Diagnose returns the diagnoses that the input came with, and a diagnosis by rule for each other failure.
func (in Input) Diagnose() []triage.Item {
	items := slices.Clone(in.Items)
	for _, failure := range in.Failures {
		items = append(items, triage.Diagnose(failure))
	}
	return items
}
