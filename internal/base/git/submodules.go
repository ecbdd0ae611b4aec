package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Submodules returns the submodules that are checked out, by path.
func (r Repo) Submodules() map[string]Repo {
	if _, err := os.Stat(filepath.Join(r.Root, ".gitmodules")); err != nil {
		return nil
	}
	found := map[string]Repo{}
	for _, name := range r.submodulePaths("--file=.gitmodules") {
		root := filepath.Join(r.Root, name)
		if inner, err := Open(root); err == nil && inner.Root == root && filepath.IsLocal(name) && root != r.Root {
			found[name] = inner
		}
	}
	return found
}

// SubmodulesAt lists the folders of a commit's submodules.
func (r Repo) SubmodulesAt(commit string) []string {
	return r.submodulePaths("--blob=" + commit + ":.gitmodules")
}

func (r Repo) submodulePaths(from string) (names []string) {
	entries, _ := r.List("config", "-z", from, "--get-regexp", `^submodule\..*\.path$`) // it fails when there are none
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\n")
		names = append(names, name)
	}
	return names
}

// OwnWorkBase is the base for a submodule, given the commit that its parent recorded. Commits that
// were fetched are another project's work, and are left out.
func (r Repo) OwnWorkBase(recorded string) Base {
	if own, _ := r.Output("rev-list", "-1", "HEAD", "--not", "--remotes", "--tags"); own != "" && r.Commit(recorded) != "" {
		return Base{Commit: recorded}
	}
	return Base{Commit: r.Commit("HEAD")}
}
