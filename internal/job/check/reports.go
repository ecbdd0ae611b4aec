package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/adapter/report"
	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// ReportSummary is what a set of reports holds.
type ReportSummary struct {
	Counts   result.Counts    `json:"counts"`
	Failures []result.Failure `json:"failures"`
	Notes    []string         `json:"notes"`
	// Shown holds the dossiers that were asked for.
	Shown []ShownDossier `json:"shown,omitempty"`
}

// ReadReports writes dossiers from report files, which are named relative to dir. A report may
// have been recorded anywhere. Nothing is written unless all of them can be read.
func (s *Session) ReadReports(dir string, names []string) (ReportSummary, error) {
	suites, notes, err := s.adoptReportFiles(dir, names)
	if err != nil {
		return ReportSummary{}, err
	}
	wholeCommand := ""
	if found, ok, _ := project.Detect(s.Root, dir); ok { // without a command, a dossier says that there is none
		wholeCommand = shell.In(found.Dir, found.Command)
	}
	reading := ReportSummary{Notes: notes}
	var drafts []*draft
	for _, each := range suites {
		s.Mask.Learn(each.Secrets...)
		each.Exec = project.Exec(s.Root, each.Dir)
		reading.Counts = reading.Counts.Plus(each.Counts())
		drafts = append(drafts, each.drafts(wholeCommand)...)
	}
	if err := s.Runs.Clear(func(folder string) bool { return folder == reportFolder }); err != nil {
		return reading, err
	}
	reading.Failures, err = s.publish(reportFolder, drafts)
	return reading, err
}

// adoptReportFiles reads each of some reports once. The notes name those that are cut off.
func (s *Session) adoptReportFiles(dir string, names []string) (suites []suite, notes []string, err error) {
	files := locate.New(s.Root)
	notes = []string{}
	seen := map[string]bool{}
	for _, name := range names {
		file := absoluteFrom(filepath.Join(s.Root, dir), name)
		if seen[file] {
			continue
		}
		seen[file] = true
		read, err := readReport(file)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		if read.Unfinished {
			cutOff := name + ": this report is cut off before the end of its run"
			if !slices.ContainsFunc(read.Tests, isRed) {
				return nil, nil, errors.New(cutOff + "; the run may have been killed, so it shows no pass")
			}
			notes = append(notes, cutOff+", so there may be more failures")
		}
		suites = append(suites, adopt(read, viewOfReport(read, file, files))...)
	}
	return suites, notes, nil
}

// absoluteFrom returns the absolute path of a name that may be relative to dir.
func absoluteFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func readReport(name string) (result.Report, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return result.Report{}, errors.New("no such file; pass the report that the test runner wrote")
	}
	if err != nil {
		return result.Report{}, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return result.Report{}, errors.New("this is a folder; pass the report files inside it")
	}
	return report.Read(file)
}

// adopt turns a report whose call no shim saw into suites.
func adopt(read result.Report, view locate.View) []suite {
	var suites []suite
	for _, s := range runner.Adopt(read, view) {
		suites = append(suites, suite{Suite: s, view: view})
	}
	return suites
}

// viewOfReport resolves the paths of a report that may have been recorded under another root. That root is
// worked out from the files of tests that the report names.
func viewOfReport(read result.Report, reportFile string, files *locate.Project) locate.View {
	named := []string{read.Config}
	for _, t := range read.Tests {
		named = append(named, t.File)
		if t.File != "" || t.Problem == nil {
			continue
		}
		for _, frame := range t.Problem.Frames {
			if looksLikeTestFile(frame.File) {
				named = append(named, frame.File)
			}
		}
	}
	fallbackRoot := ""
	if read.Config != "" {
		fallbackRoot = path.Dir(read.Config)
	}
	artifacts, _ := filepath.EvalSymlinks(filepath.Dir(reportFile))
	if artifacts == "" { // a pipe has no folder
		artifacts = files.Root
	}
	return files.RecordedView(artifacts, named, fallbackRoot)
}

// looksLikeTestFile reports whether a frame's file is named like a test, and is not of Go's package testing.
func looksLikeTestFile(file string) bool {
	return strings.Contains(strings.ToLower(path.Base(file)), "test") && !strings.Contains(file, "/src/testing/")
}

// freshReports reads the JUnit reports that a command has written in the usual places since a time. If the run
// has other results, only those of the runners that no shim reaches count, since the rest would repeat them.
func freshReports(view locate.View, since time.Time, hasOtherResults bool) []suite {
	var patterns []string
	if !hasOtherResults {
		patterns = []string{"{junit,report,test-results}.xml", "{reports,test-results}/junit*.xml"}
	}
	var all result.Report
	for _, pattern := range append(patterns, runner.ReportPatterns(view)...) {
		for _, name := range runner.FreshFiles(view, since, pattern) {
			if read, err := readReport(filepath.Join(view.Root, name)); err == nil {
				all.Tests = append(all.Tests, read.Tests...)
			}
		}
	}
	return adopt(all, view)
}
