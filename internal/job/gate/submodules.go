package gate

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
)

// addSubmodules adds the work that was done inside submodules, since the checks run on it too.
func (c *gitChange) addSubmodules() error {
	c.before.inner = map[string]*commitSide{}
	for folder, repo := range c.repo.Submodules() {
		recorded, _ := c.repo.Output("rev-parse", "--verify", "--quiet", c.base.Commit+":"+folder) // a new one has none
		inner, err := compare(repo, "", func() (git.Base, error) { return repo.OwnWorkBase(recorded), nil })
		if err == nil {
			err = inner.addSubmodules()
		}
		if err != nil {
			return err
		}
		c.before.inner[folder+"/"] = inner.before
		for _, name := range inner.paths {
			c.paths = append(c.paths, folder+"/"+name)
		}
	}
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	return nil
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
