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
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// Reading is what a set of reports holds.
type Reading struct {
	Counts   result.Counts    `json:"counts"`
	Failures []result.Failure `json:"failures"`
	Notes    []string         `json:"notes"`
}

// ReadReports writes dossiers from report files, which are named relative to dir. A report may
// have been recorded anywhere. Nothing is written unless all of them can be read.
func (s *Session) ReadReports(dir string, names []string) (Reading, error) {
	files := locate.New(s.Root)
	var suites []suite
	seen, reading := map[string]bool{}, Reading{Notes: []string{}}
	for _, name := range names {
		file := name
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.Root, dir, name)
		}
		if seen[file] {
			continue
		}
		seen[file] = true
		read, err := readReport(file)
		if err != nil {
			return Reading{}, fmt.Errorf("%s: %w", name, err)
		}
		if read.Unfinished {
			cut := name + ": this report is cut off before the end of its run"
			if !slices.ContainsFunc(read.Tests, func(t result.Test) bool { return t.Status.Red() }) {
				return Reading{}, errors.New(cut + "; the run may have been killed, so it shows no pass")
			}
			reading.Notes = append(reading.Notes, cut+", so there may be more failures")
		}
		artifacts, _ := filepath.EvalSymlinks(filepath.Dir(file)) // a pipe has no folder, and no artifacts
		suites = append(suites, adopt(read, viewOf(read, files, artifacts))...)
	}
	whole := ""
	if found, ok, _ := project.Detect(s.Root, dir); ok { // without a command there is only a note
		whole = shell.In(found.Dir, found.Command)
	}
	var leads []*lead
	for _, each := range suites {
		s.Mask.Learn(each.Secrets...)
		each.Exec = project.Exec(s.Root, each.Dir)
		reading.Counts, leads = reading.Counts.Plus(each.Counts()), append(leads, each.leads(whole)...)
	}
	err := s.Runs.Clear(func(folder string) bool { return folder == reportFolder })
	if err == nil {
		reading.Failures, err = s.publish(reportFolder, leads)
	}
	return reading, err
}

func readReport(name string) (result.Report, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return result.Report{}, errors.New("no such file; pass the report that the test runner wrote")
	} else if err != nil {
		return result.Report{}, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return result.Report{}, errors.New("this is a folder; pass the report files inside it")
	}
	return report.Read(file)
}

func viewOf(r result.Report, files *locate.Project, artifacts string) locate.View {
	named, fallback := []string{r.Config}, ""
	if r.Config != "" {
		fallback = path.Dir(r.Config)
	}
	for _, t := range r.Tests {
		named = append(named, t.File)
		if t.File == "" && t.Problem != nil {
			for _, frame := range t.Problem.Frames {
				if strings.Contains(strings.ToLower(path.Base(frame.File)), "test") && !strings.Contains(frame.File, "/src/testing/") {
					named = append(named, frame.File)
				}
			}
		}
	}
	if artifacts == "" {
		artifacts = files.Root
	}
	return files.Elsewhere(artifacts, named, fallback)
}

// freshReports reads the JUnit reports that a command has just written where its tool always does.
// Beside other results only those of Maven and Gradle count, since the rest would repeat them.
func freshReports(view locate.View, since time.Time, hasOthers bool) []suite {
	const usual = "{,*/,*/*/,*/*/*/}{target/{surefire,failsafe}-reports/TEST-*.xml,build/test-results/*/TEST-*.xml}"
	patterns := []string{"{junit,report,test-results}.xml", "{reports,test-results}/junit*.xml"}
	if hasOthers {
		patterns = nil
	}
	below := freshFiles(view, time.Time{}, "*/{pom.xml,build.gradle,build.gradle.kts}")
	if _, jvm := view.Nearest(path.Join(view.Dir, "x"), "pom.xml"); jvm || isGradle(view, view.Dir) || len(below) > 0 {
		patterns = append(patterns, usual)
	}
	var all result.Report
	for _, pattern := range patterns {
		for _, name := range freshFiles(view, since, pattern) {
			if read, err := readReport(filepath.Join(view.Root, name)); err == nil {
				all.Tests = append(all.Tests, read.Tests...)
			}
		}
	}
	return adopt(all, view)
}
