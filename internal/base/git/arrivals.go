package git

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Move is the change from one commit to another.
type Move struct{ From, To string }

// History is what a repository held at one moment.
type History struct {
	// Commit is empty before the first commit.
	Commit string `json:"commit"`
	Branch string `json:"branch"`
	// Tips are those of the newest branches, and of the stash.
	Tips []string `json:"tips"`
}

// History returns the present one.
func (r Repo) History() History {
	tips, _ := r.Output("for-each-ref", "--count=50", "--sort=-committerdate", "--format=%(objectname)", "refs/heads", "refs/stash") // there may be none
	return History{r.Commit("HEAD"), r.Branch(), strings.Fields(tips)}
}

// madeSince returns the commits that were made in this repository since some history, each with its parents.
func (r Repo) madeSince(h History) map[string][]string {
	entries, _ := r.List("log", "-g", "--all", "-z", "-n", "5000", "--format=%H %gs") // there may be no reflog
	created, made := map[string]bool{}, map[string][]string{}
	for _, entry := range entries {
		commit, message, _ := strings.Cut(entry, " ")
		verb, _, _ := strings.Cut(message, ": ")
		replays := strings.Contains(verb, " (") && !strings.HasSuffix(verb, "(start)") && !strings.HasSuffix(verb, "(finish)") && !strings.HasSuffix(verb, "(abort)")
		created[commit] = created[commit] || replays || slices.Contains([]string{"commit", "revert", "cherry-pick", "am"}, verb) || strings.Contains(message, ": Merge made")
	}
	known := slices.DeleteFunc(append([]string{h.Commit}, h.Tips...), func(commit string) bool { return commit == "" })
	lines, _ := r.Output(slices.Concat([]string{"rev-list", "--parents", "--ignore-missing", "-n", "5000", "--all", "--not"}, known)...) // there may be no commit
	for line := range strings.Lines(lines) {
		if commits := strings.Fields(line); created[commits[0]] {
			made[commits[0]] = commits[1:]
		}
	}
	return made
}

// Arrivals lists the work of others that git has brought into the work tree since some history: by
// a pull, a merge, a rebase or a checkout. What was committed here meanwhile is not among it, wherever it has been moved.
//
// maybe lists work that git may have brought in without a trace, as a squash or a popped stash does.
func (r Repo) Arrivals(h History) (sure, maybe []Move) {
	made := r.madeSince(h)
	// beneath goes down from some commits to the first that were not made here.
	beneath := func(queue ...string) (found []string) {
		for seen := map[string]bool{"": true}; len(queue) > 0; queue = queue[1:] {
			if parents, isOwn := made[queue[0]]; isOwn && !seen[queue[0]] {
				queue = append(queue, parents...)
			} else if !seen[queue[0]] {
				found = append(found, queue[0])
			}
			seen[queue[0]] = true
		}
		return found
	}
	forward := func(commits []string) (moves []Move) {
		for _, commit := range commits {
			if base, _ := r.Output("merge-base", h.Commit, commit); base != commit { // unrelated histories have none
				moves = append(moves, Move{base, commit})
			}
		}
		return moves
	}
	theirs := beneath(r.Commit("HEAD"), r.Commit("MERGE_HEAD"))
	if branch := r.Branch(); branch != h.Branch && len(theirs) > 0 && r.Commit("REBASE_HEAD") == "" && !slices.Contains(theirs, h.Commit) {
		sure, theirs = []Move{{h.Commit, theirs[0]}}, theirs[1:]
	}
	return append(sure, forward(theirs)...), forward(append(beneath(r.Commit("FETCH_HEAD")), h.Tips[:min(len(h.Tips), 20)]...))
}

// MergeText applies to ours the change from base to theirs. Where they clash, theirs wins.
func (r Repo) MergeText(ours, base, theirs []byte) ([]byte, error) {
	if bytes.Equal(ours, base) || ours == nil || theirs == nil {
		return theirs, nil
	}
	dir, err := os.MkdirTemp("", "nofudge-merge-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--theirs"}
	for i, content := range [][]byte{ours, base, theirs} {
		args = append(args, filepath.Join(dir, string(rune('a'+i))))
		if err := os.WriteFile(args[len(args)-1], content, 0o600); err != nil {
			return nil, err
		}
	}
	merged, err := r.Command(args...).Output()
	if _, refused := errors.AsType[*exec.ExitError](err); refused { // they are not text
		return theirs, nil
	}
	return merged, err
}
