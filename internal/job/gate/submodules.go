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

// addSubmodules adds the work that was done inside submodules, since the checks run on it too. It
// passes over those that are checked out where the base has them, unless inPlace is true.
func (c *gitChange) addSubmodules(inPlace bool) error {
	if _, err := os.Stat(filepath.Join(c.repo.Root, ".gitmodules")); err != nil && !slices.Contains(c.paths, ".gitmodules") {
		return nil
	}
	c.before.inner, c.after.inner = map[string]*commitSide{}, map[string]*commitSide{}
	atBase, found := declaredAt(c.repo, c.base.Commit), map[string]bool{}
	// One that is no longer declared may still be there.
	for _, s := range slices.AppendSeq(c.repo.Declared(c.head), maps.Values(atBase)) {
		was := cmp.Or(atBase[s.Name], s)
		if _, detached := os.Stat(filepath.Join(c.repo.Root, s.Folder, ".git")); !inPlace && detached == nil && s == was || c.before.inner[s.Folder+"/"] != nil {
			found[s.Name] = true
		}
		if found[s.Name] {
			continue
		}
		var err error
		if found[s.Name], err = c.addSubmodule(s, c.repo.Recorded(c.base.Commit, was)); err != nil {
			return err
		}
	}
	for _, s := range atBase {
		if !found[s.Name] {
			c.addRemains(s)
		}
	}
	slices.Sort(c.unseen)
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	return nil
}

// declaredAt returns the submodules of a commit, by name.
func declaredAt(repo git.Repo, commit string) map[string]git.Submodule {
	named := map[string]git.Submodule{}
	if commit != "" {
		for _, s := range repo.Declared(commit) {
			named[s.Name] = s
		}
	}
	return named
}

// addSubmodule adds the work in one since the commit that the base recorded, and reports whether it is still a submodule.
func (c *gitChange) addSubmodule(s git.Submodule, recorded string) (bool, error) {
	var (
		repo git.Repo
		ok   bool
		head string
	)
	if c.head != "" {
		if head = c.repo.Recorded(c.head, s); head == "" || head == recorded {
			return head != "", nil
		} else if repo, ok = c.repo.HistoryOf(s); !ok || repo.Commit(head) == "" {
			return true, nil // a commit that is not here was not made here
		}
	} else if repo, ok = c.repo.CheckedOut(s); !ok { // an empty folder is one that is not checked out
		files, err := os.ReadDir(filepath.Join(c.repo.Root, s.Folder))
		return err == nil && len(files) == 0, nil
	}
	inner, err := compare(repo, head, func() (git.Base, error) { return repo.OwnWorkBase(recorded, cmp.Or(head, "HEAD")), nil })
	if err == nil {
		err = inner.addSubmodules(true)
	}
	if err != nil {
		return true, err
	}
	c.before.inner[s.Folder+"/"], c.after.inner[s.Folder+"/"] = inner.before, inner.after
	c.paths, c.links, c.unseen = append(c.paths, under(s.Folder, inner.paths)...), append(c.links, under(s.Folder, inner.links)...), append(c.unseen, under(s.Folder, inner.unseen)...)
	return true, nil
}

// addRemains compares a submodule that is no longer one with whatever is in its place, as for any folder.
func (c *gitChange) addRemains(s git.Submodule) {
	same := map[string]bool{}
	files, unseen := c.before.graft(s)
	for _, name := range files {
		now := c.present().Read(name)
		same[name] = now != nil && bytes.Equal(now, c.before.Read(name))
	}
	c.paths, c.unseen = slices.DeleteFunc(append(c.paths, files...), func(name string) bool { return same[name] }), append(c.unseen, unseen...)
}

// graft gives a side the files of one of its submodules, from the history that git has kept. It
// returns them, and the folders whose files could not be had.
func (s *commitSide) graft(sub git.Submodule) (files, unseen []string) {
	recorded := s.change.repo.Recorded(s.commit, sub)
	if recorded == "" {
		return nil, nil
	}
	history, kept := s.change.repo.HistoryOf(sub)
	if !kept {
		return nil, []string{sub.Folder}
	}
	gone := &gitChange{repo: history}
	gone.before = &commitSide{change: gone, commit: recorded, blobs: map[string]*git.Blob{}, contents: map[string][]byte{}, inner: map[string]*commitSide{}}
	files = gone.before.Files()
	var ids []string
	for blob := range maps.Values(gone.before.blobs) {
		ids = append(ids, blob.ID)
	}
	if gone.failure != nil || len(files) > limit.DiffFiles || gone.load(ids) != nil {
		return nil, []string{sub.Folder}
	}
	for _, nested := range history.Declared(recorded) {
		more, missing := gone.before.graft(nested)
		files, unseen = append(files, more...), append(unseen, missing...)
	}
	s.inner[sub.Folder+"/"] = gone.before
	return under(sub.Folder, files), under(sub.Folder, unseen)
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
