package git

import (
	"fmt"
	"slices"
)

// Base is the commit that a change is compared with.
type Base struct {
	// Commit is empty before the first commit.
	Commit string `json:"commit"`
	// From says how the commit was chosen.
	From string `json:"from"`
}

func (b Base) String() string {
	if b.Commit == "" {
		return b.From
	}
	return fmt.Sprintf("%.10s (%s)", b.Commit, b.From)
}

// FindBase returns the merge base of head with rev. Without rev it takes the remote's default
// branch, or else head itself.
func (r Repo) FindBase(rev, head string) (Base, error) {
	tip := r.Commit(head)
	if rev == "" {
		if tip == "" {
			return Base{From: "no commit yet"}, nil
		}
		if branch := r.defaultBranch(); branch != "" {
			if commit, err := r.Output("merge-base", branch, tip); err == nil {
				return Base{commit, "merge base with " + branch}, nil
			}
			return Base{tip, head + ", which shares no fetched history with " + branch}, nil
		}
		return Base{tip, head}, nil
	}
	named := r.Commit(rev)
	if named == "" {
		return Base{}, fmt.Errorf("the base %q is not a commit here; check its spelling, or fetch it", rev)
	}
	if tip == "" {
		return Base{named, rev}, nil
	}
	commit, err := r.Output("merge-base", named, tip)
	if err != nil {
		return Base{}, fmt.Errorf("%q and %s share no history here; in a shallow clone, run: git fetch --unshallow", rev, head)
	}
	return Base{commit, "merge base with " + rev}, nil
}

// IsShallow reports whether history was left out of the clone.
func (r Repo) IsShallow() bool {
	out, _ := r.Output("rev-parse", "--is-shallow-repository") // no answer is no
	return out == "true"
}

func (r Repo) defaultBranch() string {
	if name, err := r.Output("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return name
	}
	for _, name := range []string{"origin/main", "origin/master"} {
		if r.Commit("refs/remotes/"+name) != "" {
			return name
		}
	}
	return ""
}

// ChangedSince lists the paths that differ between base and the work tree, untracked files included.
func (r Repo) ChangedSince(base Base) ([]string, error) {
	if base.Commit == "" {
		return r.Files()
	}
	changed, err := r.List("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", base.Commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.List("ls-files", "-z", "--others", "--exclude-standard")
	changed = append(changed, untracked...)
	slices.Sort(changed)
	return slices.Compact(changed), err
}
