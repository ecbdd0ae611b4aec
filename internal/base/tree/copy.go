package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
)

// Copy is a scratch copy of a work tree, in which other versions of it can run.
type Copy struct {
	Root string
	tree *Tree
	// holds is what was last laid out in it.
	holds Snapshot
}

// OutputFolders are the usual names for what a build or a test run writes.
const OutputFolders = "dist build out target obj coverage htmlcov test-results playwright-report"

// isBuilt reports whether an ignored folder holds what a build or a tool made from the source. A
// copy must make its own, or it would run the wrong version.
func isBuilt(name string) bool {
	return slices.Contains(strings.Fields(OutputFolders+" distribution __pycache__ .nofudge .next .nuxt .turbo .nx .gradle .cache "+
		".pytest_cache .mypy_cache .ruff_cache .tox .nox .idea .vscode"), name) || strings.HasSuffix(name, ".tsbuildinfo") || strings.HasSuffix(name, ".log")
}

// NewCopy makes a scratch copy that holds a snapshot, and the ignored dependencies and env files
// of the work tree. They are real copies: through a link, a workspace's packages would be the
// user's own. Close it when done.
func (t *Tree) NewCopy(s Snapshot) (*Copy, error) {
	dir, err := os.MkdirTemp("", "nofudge-copy-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	c := &Copy{Root: filepath.Join(dir, filepath.Base(t.repo.Root)), tree: t}
	if err = os.Mkdir(c.Root, 0o755); err == nil {
		err = c.Lay(s)
	}
	if err == nil {
		err = c.copyIgnored()
	}
	if err == nil {
		_, err = git.Repo{Root: c.Root}.Output("init", "--quiet", "--template=")
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot make a scratch copy: %w", err)
	}
	return c, nil
}

// Furnish gives a new work tree the ignored dependencies and env files of this one, and its version of some files.
func (t *Tree) Furnish(other git.Repo, take func(name string) bool) error {
	there, err := Open(other)
	if err != nil {
		return err
	}
	c := &Copy{Root: other.Root, tree: t}
	if c.holds, err = there.Snapshot(); err != nil {
		return err
	}
	here, err := t.Snapshot()
	if err == nil {
		err = c.Lay(c.holds.Mix(here, take))
	}
	if err != nil {
		return err
	}
	return c.copyIgnored()
}

// Lay makes the copy hold another snapshot.
func (c *Copy) Lay(s Snapshot) error {
	err := c.tree.lay(c.Root, c.holds, s)
	c.holds = s
	return err
}

// Close removes the copy.
func (c *Copy) Close() { _ = os.RemoveAll(filepath.Dir(c.Root)) }

func (c *Copy) copyIgnored() error {
	source := c.tree.repo.Root
	loose, err := c.tree.repo.List("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard", "--exclude=node_modules", "--exclude=.venv")
	if err != nil {
		return err
	}
	for _, name := range loose {
		name = strings.TrimSuffix(name, "/")
		if _, known := c.tree.last.Files[name]; known || slices.ContainsFunc(strings.Split(name, "/"), isBuilt) {
			continue
		}
		err := filepath.WalkDir(filepath.Join(source, name), func(from string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			rel, _ := filepath.Rel(source, from) // it lies under source
			dependency := strings.Contains(filepath.ToSlash(rel), "node_modules/") || strings.Contains(rel, "site-packages") || strings.HasPrefix(rel, "vendor")
			if _, known := c.tree.last.Files[filepath.ToSlash(rel)]; known {
				return nil
			} else if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".cache" || !dependency && isBuilt(entry.Name())) {
				return fs.SkipDir
			}
			return c.copyEntry(from, rel, entry)
		})
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// maxLooseFile is the size from which an ignored file is taken for data that tests do not need.
const maxLooseFile = 512 << 20

func (c *Copy) copyEntry(from, rel string, entry fs.DirEntry) error {
	to := filepath.Join(c.Root, rel)
	info, err := entry.Info()
	if _, exists := os.Lstat(to); err != nil || exists == nil || info.Size() > maxLooseFile {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil || entry.IsDir() {
		return err
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		// A link into the work tree must lead into the copy, and one out of it to the same place as before.
		if inside, found := strings.CutPrefix(target, c.tree.repo.Root+string(filepath.Separator)); found {
			target = filepath.Join(c.Root, inside)
		} else if !filepath.IsAbs(target) && !filepath.IsLocal(path.Join(path.Dir(filepath.ToSlash(rel)), filepath.ToSlash(target))) {
			target = filepath.Join(filepath.Dir(from), target)
		}
		return os.Symlink(target, to)
	}
	if !entry.Type().IsRegular() {
		return nil
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
