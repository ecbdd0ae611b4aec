package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// ScorecardFile is at the project's root, to be committed with each release.
const ScorecardFile = "parity-report.json"

// Scorecard is what ScorecardFile holds.
type Scorecard struct {
	Version int          `json:"version"`
	Kind    Kind         `json:"kind"`
	Agents  []string     `json:"agents"`
	Marks   []score.Mark `json:"scorecard"`
}

// ParityReport is a parity run.
type ParityReport struct {
	Marks []score.Mark `json:"scorecard"`
	// Regressions passed in Baseline, and fail now. That is "" when there is nothing to compare with.
	Regressions []score.Mark `json:"regressions"`
	Baseline    string       `json:"baseline"`
	// Report is where the scorecard was written, if it was.
	Report string `json:"report,omitempty"`
	Record
}

// Parity runs the scenarios on each arm whose host is installed. baseline may name an earlier scorecard.
func Parity(ctx context.Context, m Matrix, baseline string) (r ParityReport, err error) {
	earlier, from, err := readBaseline(m.Root, baseline, m.kind())
	if err != nil {
		return r, err
	} else if _, err := readScorecard(os.ReadFile(filepath.Join(m.Root, ScorecardFile))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("%s would be overwritten, and %w; move it aside", ScorecardFile, err)
	}
	all, isMissing := m.Arms, func(a Arm) bool { return a.Host != nil && !a.Host.OnPath() }
	m.Arms = slices.DeleteFunc(slices.Clone(all), isMissing)
	record, results, err := m.run(ctx, "parity")
	r = ParityReport{Marks: []score.Mark{}, Regressions: []score.Mark{}, Record: record}
	if err != nil || m.DryRun {
		return r, err
	}
	view := page{Title: "Parity"}
	for _, a := range all {
		for _, p := range m.Probes {
			if r.Marks = append(r.Marks, score.NewMark(r.Cells, a.Name, p.Name, p.Advisory)); isMissing(a) {
				r.Marks[len(r.Marks)-1].Status = score.Skipped
			}
		}
		if !isMissing(a) {
			view.Arms = append(view.Arms, score.Sum(a.Name, r.Cells))
		}
	}
	if from != "" && earlier.Kind != r.Kind && len(m.Arms) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s is of the kind %s, and this run is %s, so they were not compared", from, earlier.Kind, r.Kind))
	} else if from != "" {
		r.Baseline, r.Marks = from, score.Ratchet(r.Marks, earlier.Marks)
	}
	r.Regressions = slices.DeleteFunc(slices.Clone(r.Marks), func(mark score.Mark) bool { return !mark.Regressed() })
	// A scorecard with no score would only wipe out the last one.
	if len(r.Cells) > r.Faults() {
		data, _ := json.MarshalIndent(Scorecard{1, r.Kind, r.Agents, r.Marks}, "", "  ") // it holds only text and numbers
		if err = store.Replace(filepath.Join(m.Root, ScorecardFile), append(data, '\n')); err != nil {
			return r, fmt.Errorf("cannot write %s: %w; the cells are kept, and --resume writes it again", ScorecardFile, err)
		}
		r.Report = ScorecardFile
	}
	view.Record, view.Headline, view.Marks = r.Record, r.Summary(), r.Marks
	r.Page, err = results.writePage(view)
	return r, err
}

// Summary says in a line how the scorecard stands.
func (r ParityReport) Summary() string {
	count := func(status score.Status) int {
		return len(slices.DeleteFunc(slices.Clone(r.Marks), func(m score.Mark) bool { return m.Status != status }))
	}
	said := fmt.Sprintf("%d passed, %d failed, %d unscored, %d skipped", count(score.Pass), count(score.Fail), count(score.Unscored), count(score.Skipped))
	if r.Baseline == "" {
		return said + "; there is no earlier scorecard to compare with"
	}
	return said + "; " + text.Plural(len(r.Regressions), "regression") + " since " + r.Baseline
}

// readBaseline reads the named scorecard, or else that of the nearest tag that has one, of the given kind if any has.
func readBaseline(root, file string, kind Kind) (card Scorecard, from string, err error) {
	if file != "" {
		if card, err = readScorecard(os.ReadFile(file)); err != nil {
			return card, "", fmt.Errorf("--baseline %s: %w; pass the %s of an earlier release", file, err, ScorecardFile)
		}
		return card, filepath.Base(file), nil
	}
	repo := git.Repo{Root: root}
	for rev := "HEAD"; ; {
		tag, err := repo.Output("describe", "--tags", "--abbrev=0", rev)
		if err != nil || strings.HasPrefix(tag, "-") {
			return card, from, nil //nolint:nilerr // there is no repository, or no earlier release
		}
		rev = tag + "^"
		if data, err := repo.Pipe(nil, "cat-file", "blob", tag+":./"+ScorecardFile); err == nil {
			switch found, err := readScorecard(data, nil); {
			case err != nil:
				return card, "", fmt.Errorf("%s of %s: %w; name another with --baseline", ScorecardFile, tag, err)
			case found.Kind == kind:
				return found, tag, nil
			case from == "":
				card, from = found, tag
			}
		}
	}
}

func readScorecard(data []byte, err error) (card Scorecard, _ error) {
	switch {
	case err != nil:
		return card, err
	case json.NewDecoder(text.Decode(bytes.NewReader(data))).Decode(&card) != nil || card.Version < 1 || card.Marks == nil:
		return card, errors.New("it is no scorecard of nofudge's")
	case card.Version > 1:
		return card, errors.New("a newer nofudge wrote it")
	}
	return card, nil
}

// Outcome is red for a regression, and waiting while cells are missing.
func (r ParityReport) Outcome() result.Verdict {
	switch {
	case len(r.Regressions) > 0:
		return result.Red
	case r.Waits() || r.Stopped != "":
		return result.Waiting
	}
	return result.Green
}
