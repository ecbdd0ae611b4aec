package fix

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
)

var errStop = errors.New("nofudge stop ended it")

// pulse is how often a run looks for a stop, and shows that it is alive.
const pulse = 100 * time.Millisecond

// stopPath is one file for all work trees of a repository.
func stopPath(repo git.Repo) string { return filepath.Join(store.Private(repo.CommonDir()), "stop") }

// StopIsSet reports whether nothing may start.
func StopIsSet(repo git.Repo) bool {
	_, err := os.Stat(stopPath(repo))
	return err == nil
}

const afterStop = "Nothing starts until a person runs nofudge stop --clear."

func refusedByStop() Report {
	r := newReport(result.Stopped, "a stop is set")
	r.Next = afterStop
	return r
}

// Stop lets nothing start in a repository, and waits for its runs to end. It returns how many did, and how many are still ending.
func Stop(ctx context.Context, repo git.Repo) (ended, left int, err error) {
	var drivers []proc.Child
	linked, _ := os.ReadDir(filepath.Join(repo.CommonDir(), "worktrees")) // most repositories have none
	dirs := []string{repo.CommonDir()}
	for _, each := range linked {
		dirs = append(dirs, filepath.Join(repo.CommonDir(), "worktrees", each.Name()))
	}
	for _, dir := range dirs {
		if last, _ := lastRun(git.Repo{Dir: dir}, false); last != nil && last.driver().Alive() { // one that cannot be read still sees the stop
			drivers = append(drivers, last.driver())
		} else if last != nil {
			last.endLeftovers()
		}
	}
	if err := store.WriteAtomic(stopPath(repo), nil); err != nil {
		return 0, 0, err
	}
	all := len(drivers)
	for began := time.Now(); len(drivers) > 0 && ctx.Err() == nil && time.Since(began) < 30*time.Second; time.Sleep(pulse / 2) {
		drivers = slices.DeleteFunc(drivers, func(driver proc.Child) bool { return !driver.Alive() })
	}
	return all - len(drivers), len(drivers), nil
}

// ClearStop lets runs start again.
func ClearStop(repo git.Repo) error {
	if proc.InWorker() {
		return errors.New("a worker cannot clear a stop; leave that to a person")
	} else if err := os.Remove(stopPath(repo)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// watch cancels the context once a stop is set. It also keeps touching the journal, whose time then tells when a crash came.
func (d *driver) watch(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			if StopIsSet(d.repo) {
				cancel(errStop)
			}
			select {
			case <-done:
				return
			case now := <-time.After(pulse):
				_ = os.Chtimes(store.JournalPath(d.repo.Dir, d.name), now, now) // its last entry tells nearly as much
			}
		}
	})
	return ctx, func() {
		close(done)
		watching.Wait()
		cancel(nil)
	}
}

func whyCancelled(ctx context.Context) string {
	if errors.Is(context.Cause(ctx), errStop) {
		return errStop.Error()
	}
	return "it was interrupted"
}
