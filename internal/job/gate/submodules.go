package gate

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/limit"
)

// addSubmodules adds the work that was done inside submodules, since the checks run on it too.
func (c *gitChange) addSubmodules() error {
	if _, err := os.Stat(filepath.Join(c.repo.Root, ".gitmodules")); err != nil && !slices.Contains(c.paths, ".gitmodules") {
		return nil
	}
	c.before.inner, c.after.inner = map[string]*commitSide{}, map[string]*commitSide{}
	atBase := map[string]git.Submodule{}
	if c.base.Commit != "" {
		for _, s := range c.repo.Declared(c.base.Commit) {
			atBase[s.Name] = s
		}
	}
	for _, s := range c.repo.Declared(c.head) {
		stays, err := c.addSubmodule(s, c.repo.Recorded(c.base.Commit, cmp.Or(atBase[s.Name], s)))
		if err != nil {
			return err
		} else if stays {
			delete(atBase, s.Name)
		}
	}
	for _, s := range atBase {
		if recorded := c.repo.Recorded(c.base.Commit, s); recorded != "" && c.before.inner[s.Folder+"/"] == nil && !c.addRemains(s, recorded) {
			c.unseen = append(c.unseen, s.Folder)
		}
	}
	slices.Sort(c.unseen)
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	return nil
}

// addSubmodule adds the work in one since the commit that the base recorded, and reports whether it is still a submodule.
func (c *gitChange) addSubmodule(s git.Submodule, recorded string) (bool, error) {
	repo, ok := c.repo.CheckedOut(s)
	head := ""
	if c.head != "" {
		head = c.repo.Recorded(c.head, s)
		if repo, ok = c.repo.HistoryOf(s); head == "" || head == recorded || !ok || repo.Commit(head) == "" {
			return head != "", nil // a commit that is not here was not made here
		}
	} else if !ok { // an empty folder is one that is not checked out
		files, err := os.ReadDir(filepath.Join(c.repo.Root, s.Folder))
		return err == nil && len(files) == 0, nil
	}
	inner, err := compare(repo, head, func() (git.Base, error) { return repo.OwnWorkBase(recorded, cmp.Or(head, "HEAD")), nil })
	if err == nil {
		err = inner.addSubmodules()
	}
	if err != nil {
		return true, err
	}
	c.before.inner[s.Folder+"/"], c.after.inner[s.Folder+"/"] = inner.before, inner.after
	c.paths, c.links, c.unseen = append(c.paths, under(s.Folder, inner.paths)...), append(c.links, under(s.Folder, inner.links)...), append(c.unseen, under(s.Folder, inner.unseen)...)
	return true, nil
}

// addRemains compares a submodule that is no longer one with whatever is in its place, as for any
// folder. It reports whether its files could be had.
func (c *gitChange) addRemains(s git.Submodule, recorded string) bool {
	history, kept := c.repo.HistoryOf(s)
	if !kept {
		return false
	}
	gone := &gitChange{repo: history}
	gone.before = &commitSide{change: gone, commit: recorded, blobs: map[string]*git.Blob{}, contents: map[string][]byte{}}
	files := gone.before.Files()
	var ids []string
	for blob := range maps.Values(gone.before.blobs) {
		ids = append(ids, blob.ID)
	}
	if gone.failure != nil || len(files) > limit.DiffFiles || gone.load(ids) != nil {
		return false
	}
	c.before.inner[s.Folder+"/"] = gone.before
	same := map[string]bool{}
	for _, name := range under(s.Folder, files) {
		now := c.present().Read(name)
		same[name], c.paths = now != nil && bytes.Equal(now, c.before.Read(name)), append(c.paths, name)
	}
	c.paths = slices.DeleteFunc(c.paths, func(name string) bool { return same[name] })
	return true
}

func under(folder string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, folder+"/"+name)
	}
	return all
}

// holder returns the side of the repository that a file belongs to, and its name there.
func (s *commitSide) holder(name string) (*commitSide, string) {
	for folder, inner := range s.inner {
		if rest, inside := strings.CutPrefix(name, folder); inside {
			return inner.holder(rest)
		}
	}
	return s, name
}
