package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
)

// Record is the last verdict, with the tree that it was given on.
type Record struct {
	Version int            `json:"version"`
	Verdict result.Verdict `json:"verdict"`
	At      time.Time      `json:"at"`
	Tree    string         `json:"tree"`
	Base    git.Base       `json:"base"`
	Command string         `json:"command"`
	// Checks holds a digest of each check that ran.
	Checks []string `json:"checks"`
	// Findings are kept so that a person can waive them afterwards.
	Findings []result.Finding `json:"findings"`
}

// Covers reports whether the verdict speaks for all of some checks.
func (r Record) Covers(selection check.Selection) bool {
	return !slices.ContainsFunc(digests(selection), func(digest string) bool { return !slices.Contains(r.Checks, digest) })
}

func digests(selection check.Selection) (all []string) {
	for _, c := range selection.Checks {
		all = append(all, result.Digest(c.Dir, c.Command))
	}
	return all
}

func recordPath(repo git.Repo) string { return filepath.Join(store.Private(repo.Dir), "verdict.json") }

func treeID(repo git.Repo) (string, error) {
	files, err := tree.Open(repo)
	if err != nil {
		return "", err
	}
	snapshot, err := files.Snapshot()
	return snapshot.ID, err
}

// Record stores a verdict against the tree that was last looked at.
func (v *Verifier) Record(repo git.Repo, r Record) error {
	r.Version, r.At, r.Tree = 1, time.Now().UTC().Truncate(time.Second), v.now.ID
	if r.Checks = digests(v.Selection); !v.Files.Whole() {
		r.Tree, _ = treeID(repo) // without one, the verdict does not stand
	}
	data, _ := json.MarshalIndent(r, "", "  ") // it holds only strings, numbers and times
	if err := store.WriteAtomic(recordPath(repo), data); err != nil {
		return fmt.Errorf("cannot record the verdict: %w", err)
	}
	return nil
}

// LastRecord returns the last verdict, which has no Verdict if there is none. It stands only while
// the tree is what it was then.
func LastRecord(repo git.Repo) (last Record, stands bool, err error) {
	if data, _ := os.ReadFile(recordPath(repo)); json.Unmarshal(data, &last) == nil && last.Version == 1 {
		id, err := treeID(repo)
		return last, id == last.Tree, err
	}
	return Record{Checks: []string{}, Findings: []result.Finding{}}, false, nil
}
