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

// grace is how long a tree has to end by itself after it was asked to.
const grace = 2 * time.Second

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
