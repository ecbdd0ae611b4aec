package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
)

func hooksDir(repo git.Repo) string { return filepath.Join(store.Private(repo.Dir), "hooks") }

// create opens a file for writing, and makes its folder if need be.
func create(name string, flags int) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	}
	return file, err
}

func appendTo(name, line string) error {
	file, err := create(name, os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

// InWorker stands for any moment in a worker, whose hooks may be there for that run alone.
const InWorker host.Moment = "worker"

func firedPath(repo git.Repo, hostName string, moment host.Moment) string {
	return filepath.Join(hooksDir(repo), "fired-"+hostName+"-"+string(moment))
}

// noteFired leaves a sign for doctor, since hosts skip hooks without a word.
func noteFired(repo git.Repo, hostName string, moment host.Moment) {
	name := firedPath(repo, hostName, moment)
	if os.Chtimes(name, time.Time{}, time.Now()) != nil {
		_ = appendTo(name, "") // the sign is not worth a failure
	}
}

// LastFired returns when a hook last ran in a work tree, or the zero time.
func LastFired(repo git.Repo, hostName string, moment host.Moment) time.Time {
	info, err := os.Stat(firedPath(repo, hostName, moment))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// LogPath is where the hooks say why they had no opinion, or let an agent go.
func LogPath(repo git.Repo) string { return filepath.Join(hooksDir(repo), "log") }

const maxLog = 256 << 10

func (c *call) log(problem error) {
	said := strings.ReplaceAll(text.Clip(text.Clean(problem.Error()), 4000), "\n", "\n\t")
	_, _ = fmt.Fprintln(c.stderr, prefix+said)
	if c.repo.Dir == "" {
		return
	}
	if info, err := os.Stat(LogPath(c.repo)); err == nil && info.Size() > maxLog {
		_ = os.Rename(LogPath(c.repo), LogPath(c.repo)+".old") // if that fails, it grows
	}
	_ = appendTo(LogPath(c.repo), time.Now().UTC().Format(time.RFC3339)+" "+c.host.Name+": "+said) // standard error has it too
}

// Logged returns the first lines of the entries since a time, oldest first.
func Logged(repo git.Repo, since time.Time) (entries []string) {
	data, _ := os.ReadFile(LogPath(repo)) // there may be none
	for line := range strings.Lines(string(data)) {
		stamp, said, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && at.After(since) {
			entries = append(entries, said)
		}
	}
	return entries
}
