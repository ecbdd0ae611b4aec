package git

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// stashed is an entry of the stash. Base is the commit that it was made on.
type stashed struct {
	Commit  string `json:"commit"`
	Base    string `json:"base"`
	Message string `json:"message"`
}

// stash lists the entries, oldest first.
func (r Repo) stash() ([]stashed, error) {
	if r.Commit("refs/stash") == "" {
		return nil, nil
	}
	lines, err := r.List("log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%H %P%n%gs", "refs/stash", "--")
	var entries []stashed
	for _, line := range slices.Backward(lines) {
		commits, message, _ := strings.Cut(line, "\n")
		commit, parents, _ := strings.Cut(commits, " ")
		base, _, _ := strings.Cut(parents, " ")
		entries = append(entries, stashed{commit, base, message})
	}
	return entries, err
}

// packStash packs what only the stash may hold, which git gc can prune once an entry is dropped.
func (r Repo) packStash(p Position) []byte {
	if len(p.Stash) == 0 {
		return nil
	}
	var revisions bytes.Buffer
	for _, entry := range p.Stash {
		revisions.WriteString(entry.Commit + "\n")
	}
	if p.Commit != "" {
		revisions.WriteString("^" + p.Commit + "\n")
	}
	pack, _ := r.Pipe(&revisions, "pack-objects", "--revs", "--stdout", "--quiet") // what git cannot read, it cannot lose either
	return pack
}

// returnStash drops the entries that were made here since to, and brings back those that have gone.
// All work trees share the stash, so other new entries stay.
func (r Repo) returnStash(now, to Position, keepAs string) error {
	if slices.Equal(now.Stash, to.Stash) {
		return nil
	}
	madeHere := r.madeHere(now, to)
	have, want := slices.Clone(now.Stash), slices.Clone(to.Stash)
	drop := func(i int) error {
		err := r.write("stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", len(have)-1-i))
		have = slices.Delete(have, i, i+1)
		return err
	}
	for i, entry := range now.Stash {
		if slices.Contains(to.Stash, entry) {
			continue
		} else if !madeHere(entry) {
			want = append(want, entry)
			continue
		}
		if err := r.updateRef(fmt.Sprintf("%s-stash-%d", keepAs, len(now.Stash)-1-i), entry.Commit); err != nil {
			return err
		}
		if err := drop(slices.Index(have, entry)); err != nil {
			return err
		}
	}
	same := 0
	for same < min(len(have), len(want)) && have[same] == want[same] {
		same++
	}
	if same < len(want) && len(to.StashPack) > 0 {
		if _, err := r.Pipe(bytes.NewReader(to.StashPack), "unpack-objects", "-q"); err != nil {
			return err
		}
	}
	// Git adds only at the top. Entries above a gap are stored again before their old places go.
	stale := len(have) - same
	for _, entry := range want[same:] {
		if len(have) > 0 && have[len(have)-1].Commit == entry.Commit { // git would not add it twice in a row
			stale = max(stale-1, 0)
			continue
		}
		if err := r.write("stash", "store", "--quiet", "--message", entry.Message, entry.Commit); err != nil {
			return err
		}
		have = append(have, entry)
	}
	for range stale {
		if err := drop(same); err != nil {
			return err
		}
	}
	return nil
}

// madeHere returns a test for whether an entry was made in this work tree between two positions.
func (r Repo) madeHere(now, to Position) func(stashed) bool {
	bases := []string{to.Commit, now.Commit}
	if to.Commit != "" && now.Commit != "" {
		between, _ := r.Output("rev-list", to.Commit+".."+now.Commit, "--") // without them, fewer entries go
		bases = append(bases, strings.Fields(between)...)
	}
	worktrees, _ := r.Output("worktree", "list", "--porcelain") // without them, the base alone decides
	return func(entry stashed) bool {
		// A message starts with "On main:" or "WIP on main:".
		where, _, _ := strings.Cut(entry.Message, ":")
		branch := "refs/heads/" + where[strings.LastIndex(where, " ")+1:]
		elsewhere := branch != to.Branch && strings.Contains(worktrees, "\nbranch "+branch+"\n")
		return !elsewhere && slices.Contains(bases, entry.Base)
	}
}
