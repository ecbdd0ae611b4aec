package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// maxShown is the most dossiers that one call prints.
const maxShown = 20

// ShownDossier is the text of a failure's dossier.
type ShownDossier struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// LastSummary returns the failures of the last run, which has no counts.
func LastSummary(root string) (ReportSummary, error) {
	stored, err := LastFailures(root, false)
	summary := ReportSummary{Failures: []result.Failure{}, Notes: []string{}}
	for _, each := range stored {
		summary.Failures = append(summary.Failures, each.Failure)
	}
	return summary, err
}

// Show reads the dossiers of the failures that some choices name. See dossier.Choose for those.
func (r *ReportSummary) Show(root string, choices []string) error {
	chosen, unmatched := dossier.Choose(r.Failures, choices)
	for _, choice := range unmatched {
		r.Notes = append(r.Notes, fmt.Sprintf("no failure has the id, the file or the title %q", choice))
	}
	if len(chosen) > maxShown {
		r.Notes = append(r.Notes,
			fmt.Sprintf("%d of %d dossiers are shown; choose the others by id", maxShown, len(chosen)))
	}
	for _, failure := range chosen[:min(len(chosen), maxShown)] {
		// The list of failures is a file that anyone can edit, so it may not lead out of the dossiers' folder.
		name := strings.TrimPrefix(failure.Dossier, store.RunsDir+"/")
		data, err := readInside(filepath.Join(root, store.RunsDir), name)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w; run nofudge check again", failure.Dossier, err)
		}
		r.Shown = append(r.Shown, ShownDossier{ID: failure.ID, Text: string(data)})
	}
	return nil
}

// NotShown returns the failures whose dossiers were not asked for.
func (r *ReportSummary) NotShown() []result.Failure {
	return slices.DeleteFunc(slices.Clone(r.Failures), func(failure result.Failure) bool {
		return slices.ContainsFunc(r.Shown, func(shown ShownDossier) bool { return shown.ID == failure.ID })
	})
}

func readInside(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.ReadFile(name)
}
