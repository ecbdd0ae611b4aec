package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

// Allowance opens a rule, or a path, for a while.
type Allowance struct {
	Rule string `json:"rule,omitempty"`
	// Path is a file, a folder or a glob, relative to the root if it lies there.
	Path  string    `json:"path,omitempty"`
	Until time.Time `json:"until"`
}

func (a Allowance) covers(o guard.Objection) bool {
	return a.Rule == o.Rule || a.Path != "" && o.Path != "" && (a.Path == o.Path || config.Match([]string{a.Path}, strings.TrimPrefix(o.Path, "/")))
}

type allowances struct {
	Version int         `json:"version"`
	Open    []Allowance `json:"open"`
}

func allowancesPath(repo git.Repo) string { return filepath.Join(hooksDir(repo), "allowed.json") }

// Allowances lists what is open now.
func Allowances(repo git.Repo) []Allowance {
	stored := allowances{Open: []Allowance{}}
	if data, err := os.ReadFile(allowancesPath(repo)); repo.Dir == "" || err != nil || json.Unmarshal(data, &stored) != nil {
		return []Allowance{}
	}
	return slices.DeleteFunc(stored.Open, func(a Allowance) bool { return time.Now().After(a.Until) })
}

// Allow opens rules and paths for a length of time. Paths are relative to dir.
func Allow(repo git.Repo, dir string, names []string, length time.Duration) ([]Allowance, error) {
	if proc.InWorker() {
		return nil, errors.New("a worker cannot open the guard; explain what you need, and leave the decision to a person")
	}
	open := Allowances(repo)
	for _, name := range names {
		a, err := allowanceFor(repo, dir, name)
		if err != nil {
			return nil, err
		}
		a.Until = time.Now().Add(length).UTC().Truncate(time.Millisecond)
		open = append(slices.DeleteFunc(open, func(old Allowance) bool { return old.Rule == a.Rule && old.Path == a.Path }), a)
	}
	return open, saveAllowances(repo, open)
}

// Revoke closes all that is open.
func Revoke(repo git.Repo) error { return saveAllowances(repo, []Allowance{}) }

func saveAllowances(repo git.Repo, open []Allowance) error {
	data, _ := json.MarshalIndent(allowances{1, open}, "", "  ") // it holds only text and times
	return store.WriteAtomic(allowancesPath(repo), data)
}

func allowanceFor(repo git.Repo, dir, name string) (Allowance, error) {
	switch {
	case name == guard.SelfApproval:
		return Allowance{}, errors.New("self-approval cannot be opened, since an agent could then open the rest; run the command yourself")
	case slices.Contains(guard.Rules(), name):
		return Allowance{Rule: name}, nil
	case name == "":
		return Allowance{}, errors.New("the path is empty; name a file, a folder or a rule")
	}
	file := name
	if !filepath.IsAbs(name) {
		file = filepath.Join(repo.Root, dir, name)
	}
	if _, err := os.Lstat(file); err != nil && text.Nearest(name, guard.Rules()) != "" {
		return Allowance{}, fmt.Errorf("%q is no rule and no file; did you mean %q?", name, text.Nearest(name, guard.Rules()))
	}
	if rel, inside := text.Under(repo.Root, locate.Resolve(file)); inside {
		file = rel
	}
	return Allowance{Path: filepath.ToSlash(file)}, nil
}
