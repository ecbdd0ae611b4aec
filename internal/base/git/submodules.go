package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Submodule is an entry of .gitmodules. Its name stays when its folder moves.
type Submodule struct{ Name, Folder string }

// Declared lists the submodules of a commit, or with none of the work tree.
func (r Repo) Declared(commit string) (all []Submodule) {
	from := "--blob=" + commit + ":.gitmodules"
	if commit == "" {
		if _, err := os.Stat(filepath.Join(r.Root, ".gitmodules")); err != nil {
			return nil
		}
		from = "--file=.gitmodules"
	}
	for key, folder := range r.settings(from, `^submodule\..*\.path$`) {
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if filepath.IsLocal(name) && filepath.IsLocal(folder) && filepath.Clean(folder) != "." {
			all = append(all, Submodule{name, folder})
		}
	}
	return all
}

// settings reads those of one file whose keys match a pattern.
func (r Repo) settings(from, pattern string) map[string]string {
	entries, _ := r.List("config", "-z", from, "--get-regexp", pattern) // it fails when there are none
	found := map[string]string{}
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		found[key] = value
	}
	return found
}

// Submodules returns the submodules that are checked out, by folder.
func (r Repo) Submodules() map[string]Repo {
	found := map[string]Repo{}
	for _, s := range r.Declared("") {
		if inner, ok := r.CheckedOut(s); ok {
			found[s.Folder] = inner
		}
	}
	return found
}

// CheckedOut opens a submodule in its folder.
func (r Repo) CheckedOut(s Submodule) (Repo, bool) {
	root := filepath.Join(r.Root, s.Folder)
	inner, err := Open(root)
	return inner, err == nil && inner.Root == root
}

// HistoryOf opens the commits of a submodule, which git keeps when its folder is removed.
func (r Repo) HistoryOf(s Submodule) (Repo, bool) {
	if inner, ok := r.CheckedOut(s); ok {
		return inner, true
	}
	dir := filepath.Join(r.Dir, "modules", s.Name)
	_, err := os.Stat(filepath.Join(dir, "HEAD"))
	return Repo{Root: dir, Dir: dir, Env: []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + dir}}, err == nil
}

// Recorded returns the commit of a submodule that one of its parent's commits records, or "".
func (r Repo) Recorded(commit string, s Submodule) string {
	entry, _ := r.Output("ls-tree", "--full-tree", commit, "--", s.Folder) // a new one has none
	if fields := strings.Fields(entry); len(fields) > 2 && fields[1] == "commit" {
		return fields[2]
	}
	return ""
}

// OwnWorkBase is the base for a submodule that stands at tip, given the commit that its parent recorded.
// Commits that were fetched are another project's work, and are left out.
func (r Repo) OwnWorkBase(recorded, tip string) Base {
	if r.hasOwnCommits(tip) && r.Commit(recorded) != "" {
		return Base{Commit: recorded}
	}
	return Base{Commit: r.Commit(tip)}
}

func (r Repo) hasOwnCommits(tip string) bool {
	unfetched, _ := r.Output("rev-list", "-100", tip, "--not", "--remotes") // without a commit there is no work
	if unfetched == "" {
		return false
	} else if untagged, _ := r.Output("rev-list", "-1", tip, "--not", "--remotes", "--tags"); untagged != "" {
		return true
	}
	// A release may be fetched by its tag alone. Only the log of HEAD tells that from a tag that was made here.
	moves, _ := r.Output("log", "--walk-reflogs", "--format=%H %gs", "HEAD")
	for move := range strings.Lines(moves) {
		commit, how, _ := strings.Cut(move, " ")
		arrived := strings.Contains(how, "ast-forward") || slices.ContainsFunc([]string{"checkout", "clone", "reset", "nofudge"}, func(verb string) bool { return strings.HasPrefix(how, verb) })
		if !arrived && strings.Contains(unfetched, commit) {
			return true
		}
	}
	return false
}
