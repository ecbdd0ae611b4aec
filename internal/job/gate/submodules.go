package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
)

// addSubmodules adds the work that was done inside submodules, since the checks run on it too.
func (c *gitChange) addSubmodules() error {
	c.before.inner = map[string]*commitSide{}
	present := c.repo.Submodules()
	if present != nil || slices.Contains(c.paths, ".gitmodules") {
		for _, folder := range c.repo.SubmodulesAt(c.base.Commit) {
			// An empty folder is one that was never checked out.
			if files, err := os.ReadDir(filepath.Join(c.repo.Root, folder)); present[folder].Root == "" && (err != nil || len(files) > 0) {
				c.unseen = append(c.unseen, folder)
			}
		}
	}
	for folder, repo := range present {
		recorded, _ := c.repo.Output("rev-parse", "--verify", "--quiet", c.base.Commit+":"+folder) // a new one has none
		inner, err := compare(repo, "", func() (git.Base, error) { return repo.OwnWorkBase(recorded), nil })
		if err == nil {
			err = inner.addSubmodules()
		}
		if err != nil {
			return err
		}
		c.before.inner[folder+"/"] = inner.before
		c.paths, c.links, c.unseen = append(c.paths, under(folder, inner.paths)...), append(c.links, under(folder, inner.links)...), append(c.unseen, under(folder, inner.unseen)...)
	}
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	return nil
}

func under(folder string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, folder+"/"+name)
	}
	return all
}

// lateSide is a snapshot from before some submodules were checked out. It reads those as their commits have them.
type lateSide struct {
	snapshotSide
	commit *commitSide
	late   map[*commitSide]bool
}

func (s lateSide) of(name string) side {
	if holder, _ := s.commit.holder(name); s.late[holder] {
		return s.commit
	}
	return s.snapshotSide
}

func (s lateSide) Read(name string) []byte { return s.of(name).Read(name) }
func (s lateSide) isLink(name string) bool { return s.of(name).isLink(name) }

// withLateSubmodules keeps a submodule that was checked out since a snapshot from passing for new files.
func withLateSubmodules(repo git.Repo, before snapshotSide, paths []string) (side, []string, error) {
	if len(repo.Submodules()) == 0 {
		return before, paths, nil
	}
	c, err := newGitChange(repo, "", "")
	if err != nil {
		return before, paths, err
	}
	early := map[*commitSide]bool{c.before: true}
	for name := range before.Snapshot.Files {
		holder, _ := c.before.holder(name)
		early[holder] = true
	}
	s := lateSide{before, c.before, map[*commitSide]bool{}}
	isLate := func(name string) bool {
		holder, _ := c.before.holder(name)
		s.late[holder] = !early[holder]
		return s.late[holder]
	}
	return s, append(slices.DeleteFunc(paths, isLate), slices.DeleteFunc(c.paths, func(name string) bool { return !isLate(name) })...), nil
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
