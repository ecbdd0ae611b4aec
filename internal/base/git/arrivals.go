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

// Move is a step of HEAD from one commit to another.
type Move struct{ From, To string }

// reflog lists HEAD's steps, newest first, each as its commit and its message.
func (r Repo) reflog() []string {
	entries, _ := r.List("log", "-g", "-z", "--format=%H %gs", "HEAD", "--") // there is none before the first commit
	return entries
}

// Steps counts the steps that HEAD has made.
func (r Repo) Steps() int { return len(r.reflog()) }

// Arrivals lists the moves that brought in work from elsewhere since HEAD had made some steps, and
// was at a commit: pulls, merges, rebases and checkouts. Those in a row count as one, so that a
// commit which leaves and comes back is not among them.
func (r Repo) Arrivals(steps int, at string) (moves []Move) {
	entries, open := r.reflog(), false
	for _, entry := range slices.Backward(entries[:max(0, len(entries)-steps)]) {
		commit, message, _ := strings.Cut(entry, " ")
		switch own := strings.HasPrefix(message, "commit") && !strings.HasPrefix(message, "commit (merge)") || strings.HasPrefix(message, "am:"); {
		case own:
			open = false
		case open:
			moves[len(moves)-1].To = commit
		default:
			moves, open = append(moves, Move{at, commit}), true
		}
		at = commit
	}
	if merging := r.Commit("MERGE_HEAD"); merging != "" {
		if base, err := r.Output("merge-base", "HEAD", merging); err == nil {
			moves = append(moves, Move{base, merging})
		}
	}
	return slices.DeleteFunc(moves, func(m Move) bool { return m.From == m.To || m.From == "" })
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
