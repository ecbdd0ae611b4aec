package fix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
)

func (d *driver) release(ctx context.Context) error {
	tracker, err := forge.OpenTracker(context.WithoutCancel(ctx), d.repo)
	if err != nil {
		return err
	}
	return tracker.Release(d.Issue.Number)
}

// moveOut claims the issue, if number names one, and takes the run to a work tree of its own.
func (d *driver) moveOut(ctx context.Context, number int) error {
	name := "fix-" + d.name[:len("20060102-150405")]
	switch {
	case d.repo.Commit("HEAD") == "":
		return errors.New("a work tree starts from a commit, and there is none; commit first")
	case d.Bundle != nil && !filepath.IsLocal(d.Bundle.Dir):
		return errors.New("a bundle outside the repository cannot move to a work tree; put it inside")
	case number > 0:
		tracker, err := forge.OpenTracker(ctx, d.repo)
		if err != nil {
			return err
		}
		issue, warnings, err := tracker.Claim(number)
		if err != nil {
			return err
		}
		name, d.Issue, d.Notes = fmt.Sprintf("issue-%d", number), &issue, append(d.Notes, warnings...)
		d.say(fmt.Sprintf("claimed issue %d: %s", number, text.Line(issue.Title, 120)))
	}
	there, err := d.worktree(name)
	if err != nil && d.Issue != nil {
		return errors.Join(err, d.release(ctx))
	} else if err != nil {
		return err
	}
	d.say("work tree: " + there.Root)
	if d.Chunk != "" { // the user's own tools read that one
		d.Chunk = relative(there.Root, d.repo.Root, d.Chunk)
	}
	for _, checks := range [][]config.Check{d.Selection.Checks, d.Final.Checks} {
		for i := range checks {
			checks[i].Command = strings.ReplaceAll(checks[i].Command, d.repo.Root+"/", there.Root+"/")
		}
	}
	if d.From, d.repo = d.repo.Root, there; d.Bundle != nil { // git may ignore it
		_, err = d.Bundle.Restore(there.Root, path.Join(d.dir(), "frozen"))
	}
	return err
}

// worktree makes a work tree beside the checkout, where no test runner comes upon it. That of an
// issue is used again, and has none of the user's uncommitted work; any other starts with all of it.
func (d *driver) worktree(name string) (git.Repo, error) {
	dir := filepath.Join(d.repo.Root+"-nofudge", name)
	if there, err := git.Open(dir); d.Issue != nil && err == nil && there.Root == dir && there.CommonDir() == d.repo.CommonDir() {
		return there, nil
	}
	for _, err := os.Stat(dir); d.Issue == nil && err == nil; _, err = os.Stat(dir) {
		dir, name = dir+"b", name+"b"
	}
	d.Progress.Begin("making a work tree")
	defer d.Progress.End("")
	files, err := tree.Open(d.repo)
	if err != nil {
		return git.Repo{}, err
	}
	there, err := d.repo.AddWorktree(dir, "nofudge/"+name)
	if err != nil {
		return there, fmt.Errorf("cannot make the work tree %s: %w", dir, err)
	}
	return there, files.Furnish(there, func(file string) bool {
		return d.Issue == nil || d.Bundle != nil && strings.HasPrefix(file, d.Bundle.Dir+"/")
	})
}
