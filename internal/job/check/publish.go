package check

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/cause"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

const (
	// maxMessage bounds a failure's message in JSON.
	maxMessage = 4000
	// maxMaskedText bounds each text that is searched for secrets.
	maxMaskedText = 1 << 16
)

// publish reads each draft's evidence, masks it, and writes the dossiers into a folder.
func (s *Session) publish(folder string, drafts []*draft) ([]result.Failure, error) {
	// A secret that one trace gives away must be masked in every dossier, so all traces are read first.
	readAllEvidence(drafts)
	for _, d := range drafts {
		if d.Evidence != nil {
			s.Mask.Learn(d.Evidence.Secrets...)
		}
	}

	code := newCodebase(s.Root)
	failures := make([]result.Failure, 0, len(drafts))
	takenIDs := map[string]bool{}
	for _, d := range drafts {
		d.ID = result.Digest(d.Check, d.test.Key())
		for takenIDs[d.ID] {
			d.ID = result.Digest(d.ID)
		}
		takenIDs[d.ID] = true
		if err := s.publishOne(folder, d, code); err != nil {
			return nil, err
		}
		failures = append(failures, d.Failure)
	}
	if len(drafts) == 0 {
		return failures, nil
	}
	return failures, s.storeFailures(folder, drafts)
}

func (s *Session) publishOne(folder string, d *draft, code *codebase) (err error) {
	stem := path.Join(store.RunsDir, folder, d.ID)
	if d.Trace, err = s.copyArtifact(d.tracePath, stem); err != nil {
		return err
	}
	if d.Screenshot, err = s.copyArtifact(d.screenshotPath, stem); err != nil {
		return err
	}
	d.Dossier = stem + ".md"
	s.describe(d)
	if d.Scope == "" {
		s.assignScope(d, code)
	}
	return s.Runs.Write(d.Dossier, strings.NewReader(dossier.Render(d.Case)))
}

// copyArtifact copies a trace or an image aside, since a rerun empties the runner's output folder. The copy is
// named stem with the original's extension. If original is "", so is the name that is returned.
func (s *Session) copyArtifact(original, stem string) (string, error) {
	if original == "" {
		return "", nil
	}
	file, err := os.Open(original)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	name := stem + strings.ToLower(path.Ext(original))
	return name, s.Runs.Write(name, file)
}

// cleanText makes a runner's text fit to show: plain, bounded and masked.
func (s *Session) cleanText(raw string) string {
	return s.Mask.Text(text.Clip(text.Clean(raw), maxMaskedText))
}

// describe fills in everything that will be shown. Secrets are masked before a text is cut to its final length,
// so that no part of one is left.
func (s *Session) describe(d *draft) {
	t := d.test
	problem := t.Problem
	at := placeOfFailure(t)
	d.File, d.Line = at.File, at.Line
	d.Frames = problem.Frames
	d.Project = t.Project
	d.Title = s.Mask.Title(t.Title)
	d.Message = s.messageOf(t)
	d.Output = s.cleanText(problem.Output)
	d.Page = s.cleanText(d.Page)

	d.Kind = cmp.Or(problem.Kind, result.TestFailure)
	if t.Status == result.Flaky {
		d.Kind = result.FlakeSuspect
		d.addNote("It passed on a retry, which does not count as a pass.")
	}
	d.addNote(problem.Note)

	d.Reproduce = s.maskReproduce(d.Reproduce, t)
	d.PlainReproduce = s.maskReproduce(d.PlainReproduce, t)
	d.PowerShell = d.Reproduce != "" && shell.WantsPowerShell(os.Getenv)
	if d.PowerShell {
		d.Reproduce = shell.PowerShell(d.Reproduce)
	}
	if d.PowerShell && d.PlainReproduce != "" {
		d.PlainReproduce = shell.PowerShell(d.PlainReproduce)
	}

	s.addExcerpts(d, at)
	if d.Evidence != nil {
		d.quoteProjectScripts()
		maskTrace(d.Evidence, s.cleanText)
	}
	evidence := cause.Evidence{Failure: d.Failure, Output: d.Output, Page: d.Page, Trace: d.Evidence,
		Setting: t.Setting}
	if d.Evidence != nil && d.company != nil {
		d.company.addTo(&evidence, t, s.Mask)
	}
	found := cause.Of(evidence)
	d.Cause = found.Cause
	d.Failure.Evidence = found.Evidence
}

func (s *Session) messageOf(t result.Test) string {
	message := text.Clip(strings.TrimSpace(s.cleanText(t.Problem.Message)), maxMessage)
	switch {
	case message != "":
		return message
	case t.Status == result.Flaky:
		return "It failed, then passed on a retry. The runner kept no message from the failure."
	}
	return "The runner marked it as failed, and gave no message."
}

// placeOfFailure returns the place that a failure points at: the source of a build error, or the line of
// the test's own file at which it failed, or else where the test is declared.
func placeOfFailure(t result.Test) result.Frame {
	declared := result.Frame{File: t.File, Line: t.Line}
	frames := t.Problem.Frames
	isBuildError := t.Problem.Kind == result.BuildError
	isDiagnostic := t.Fault && t.Line > 0 && isBuildError
	if isDiagnostic || len(frames) == 0 {
		return declared
	}
	if t.File == "" || isBuildError {
		return frames[0]
	}
	if i := slices.IndexFunc(frames, func(frame result.Frame) bool { return frame.File == t.File }); i >= 0 {
		return frames[i]
	}
	if declared.Line == 0 { // the whole file failed, while it loaded something else
		declared.Line = 1
	}
	return declared
}

// maskReproduce masks a test's command. Where a pattern selects the test by a title that holds a
// secret, the pattern matches anything in that place, so that the command still runs the test.
func (s *Session) maskReproduce(command string, t result.Test) string {
	masked := s.Mask.MaskDistinctive(command)
	secretInTitle := !slices.Equal(s.Mask.Title(t.Title), t.Title)
	if secretInTitle && runner.Named(t.Runner).SelectsByPattern {
		return strings.ReplaceAll(masked, redact.Mask, ".*")
	}
	return masked
}

// addExcerpts quotes the code at a failure's innermost frame, and then at the place that it points at.
func (s *Session) addExcerpts(d *draft, at result.Frame) {
	places := []result.Frame{at}
	if len(d.Frames) > 0 && d.Frames[0] != at {
		places = []result.Frame{d.Frames[0], at}
	}
	for _, place := range places {
		lines := d.view.Lines(place.File)
		if place.Line >= 1 && place.Line <= len(lines) {
			d.Excerpts = append(d.Excerpts, s.excerptAt(lines, place))
		}
	}
}

// excerptAt returns up to three lines that lead up to a place, the line itself, and the one after it.
func (s *Session) excerptAt(lines []string, at result.Frame) dossier.Excerpt {
	first := max(1, at.Line-3)
	for first < at.Line && strings.TrimSpace(lines[first-1]) == "" {
		first++
	}
	last := min(len(lines), at.Line+1)

	var shown []string
	for _, line := range lines[first-1 : last] {
		line = s.cleanText(strings.ReplaceAll(line, "\r", ""))
		shown = append(shown, strings.ReplaceAll(line, "\t", "  "))
	}
	dedented := text.Dedent(strings.Join(shown, "\n"))
	return dossier.Excerpt{At: at, First: first, Lines: strings.Split(dedented, "\n")}
}
