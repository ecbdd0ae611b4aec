package hook

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

// in returns the call as it concerns another work tree.
func (c *call) in(repo git.Repo) *call {
	other := *c
	other.repo = repo
	return &other
}

// treesFile lists the other work trees that a conversation has worked in. It lies with the project's records.
func (c *call) treesFile() string { return c.in(c.project).turn().stem + ".trees" }

// trees returns the call for each work tree that its conversation has worked in.
func (c *call) trees() []*call {
	all := []*call{c}
	data, _ := os.ReadFile(c.treesFile()) // most conversations keep to one
	for root := range strings.Lines(c.project.Root + "\n" + string(data)) {
		if repo, ok := git.Locate(strings.TrimSuffix(root, "\n")); ok && !slices.ContainsFunc(all, func(tree *call) bool { return tree.repo.Root == repo.Root }) {
			all = append(all, c.in(repo))
		}
	}
	return all
}

// touched returns the call for each work tree that it works in: its own, and the submodules and
// linked work trees that it enters or writes to.
func (c *call) touched(outcome guard.Outcome) []*call {
	var dirs []string
	for _, command := range outcome.Commands {
		dirs = append(dirs, command.Dir)
	}
	for _, file := range c.Paths {
		dirs = append(dirs, filepath.Dir(file))
	}
	for _, file := range outcome.Writes[:min(len(outcome.Writes), 50)] {
		dirs = append(dirs, filepath.Join(c.repo.Root, path.Dir(file)))
	}
	all := []*call{c}
	for _, dir := range slices.Compact(dirs) {
		if dir == c.Dir || !filepath.IsAbs(dir) {
			continue
		}
		repo, ok := git.Locate(locate.Resolve(dir))
		if ok && !slices.ContainsFunc(all, func(tree *call) bool { return tree.repo.Root == repo.Root }) && strings.HasPrefix(repo.Dir, c.repo.CommonDir()) {
			all = append(all, c.in(repo))
		}
	}
	for _, tree := range all {
		if tree.repo.Root != c.project.Root && tree.turn().began().IsZero() {
			_ = appendTo(c.treesFile(), tree.repo.Root) // its edits then go unjudged, as they would without the hook
		}
	}
	return all
}

// own returns those of some files under another root that lie in this tree, relative to it.
func (c *call) own(root string, files []string) (own []string) {
	for _, file := range files {
		if rel, inside := text.Under(c.repo.Root, filepath.Join(root, file)); inside {
			own = append(own, rel)
		}
	}
	return own
}
