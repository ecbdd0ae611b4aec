// Package proc runs a child and owns everything that the child starts: when Run returns, none of
// it is left.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// grace is how long a tree has to end by itself after it was asked to.
	grace = 2 * time.Second
	// drain is how long to wait for a pipe that something outside the tree still holds.
	drain = time.Second
)

// Spec describes a command for the shell.
type Spec struct {
	Command string
	Dir     string
	Env     []string
	Stdin   io.Reader
	// Stdout also gets the error stream, in order, when Stderr is nil.
	Stdout, Stderr io.Writer
	// Timeout is unlimited when zero.
	Timeout time.Duration
	// Started is called once the child runs.
	Started func(Child)
	// Touch names a file whose time then shows when the child was ended, should this process be killed.
	Touch string
	// Serves lets what the command leaves in the background go on running, if it ends by itself.
	// Stdout must then be a file, which outlives this process as a pipe would not.
	Serves bool
}

// Child identifies a process group. Process ids are reused, so the start time is part of it.
type Child struct {
	Group int `json:"group"`
	// Start is the operating system's record of when the group's leader started.
	Start string `json:"start"`
}

func identify(pid int) Child { return Child{pid, startTime(pid)} }

// Self identifies this process.
func Self() Child { return identify(os.Getpid()) }

// Alive reports whether the process that was identified still runs.
func (c Child) Alive() bool {
	return c.Start != "" && startTime(c.Group) == c.Start && !hasEnded(c.Group)
}

// Exit says how a command ended.
type Exit struct {
	// Code follows the shell: 128 plus the signal, for a process that a signal ended.
	Code     int
	TimedOut bool
	Took     time.Duration
}

// one admits a single tree at a time, so that every orphan has a known owner.
var one sync.Mutex

// Run runs the command to its end, its timeout or the end of ctx. The error is ctx's, or says why
// the shell could not start or the output could not be written.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	one.Lock()
	defer one.Unlock()
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	cmd := exec.Command(shellPath(), "-c", spec.Command)
	cmd.Dir, cmd.Env = spec.Dir, spec.Env
	pipes, err := connect(cmd, spec)
	if err != nil {
		return Exit{}, err
	}
	began := time.Now()
	tree, err := start(cmd, spec.Touch)
	pipes.release()
	if err != nil {
		return Exit{}, errors.Join(fmt.Errorf("starting the shell in %s: %w", spec.Dir, err), pipes.wait())
	}
	if spec.Started != nil {
		spec.Started(identify(cmd.Process.Pid))
	}

	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code is read from ProcessState
		close(done)
	}()
	var deadline <-chan time.Time
	if spec.Timeout > 0 {
		deadline = time.After(spec.Timeout)
	}
	var exit Exit
	select {
	case <-done:
		if spec.Serves {
			tree.spare()
		}
	case <-deadline:
		exit.TimedOut = true
	case <-ctx.Done():
	}
	exit.Took = time.Since(began)
	tree.end()
	<-done
	exit.Code = exitCode(cmd.ProcessState)
	if exit.TimedOut && exit.Code == 0 {
		exit.Code = 124
	}
	if err := pipes.wait(); err != nil {
		return exit, fmt.Errorf("saving the output: %w", err)
	}
	return exit, ctx.Err()
}

// pipes joins a child to readers and writers without letting a grandchild hold up the parent.
type pipes struct {
	theirs, ours []*os.File
	copies       []chan error
}

func connect(cmd *exec.Cmd, spec Spec) (*pipes, error) {
	p := &pipes{}
	if spec.Serves {
		cmd.Stdout, cmd.Stderr = spec.Stdout, spec.Stdout
		return p, nil
	}
	out, err := p.output(spec.Stdout)
	cmd.Stdout, cmd.Stderr = out, out
	if err == nil && spec.Stderr != nil {
		cmd.Stderr, err = p.output(spec.Stderr)
	}
	if err == nil && spec.Stdin != nil {
		cmd.Stdin, err = p.input(spec.Stdin)
	}
	if err != nil {
		p.release()
		return nil, errors.Join(err, p.wait())
	}
	return p, nil
}

func (p *pipes) output(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	copied := make(chan error, 1)
	p.theirs, p.ours, p.copies = append(p.theirs, w), append(p.ours, r), append(p.copies, copied)
	go func() {
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{r}, make([]byte, 64<<10))
		if errors.Is(err, os.ErrClosed) {
			err = nil
		} else if err != nil {
			_, _ = io.Copy(io.Discard, r) // a full disk must not block the child
		}
		copied <- err
	}()
	return w, nil
}

func (p *pipes) input(from io.Reader) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.ours = append(p.theirs, r), append(p.ours, w)
	go func() {
		_, _ = io.Copy(w, from) // a child need not read its input
		_ = w.Close()
	}()
	return r, nil
}

// release closes this process's copies of the child's ends.
func (p *pipes) release() { closeAll(p.theirs) }

func (p *pipes) wait() error {
	defer closeAll(p.ours)
	defer time.AfterFunc(drain, func() { closeAll(p.ours) }).Stop()
	var err error
	for _, copied := range p.copies {
		err = errors.Join(err, <-copied)
	}
	return err
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
