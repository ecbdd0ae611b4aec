package host

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
)

// linger is how long an agent that has finished may take to exit.
const linger = 10 * time.Second

// Ended is a headless run that is over.
type Ended struct {
	*Stream
	Exit proc.Exit
	// Cut is true when the run's watcher ended it.
	Cut bool
	// Caveats name what the host could not do of the job.
	Caveats []string
}

// Run does a job headless, in the place and with the streams of spec. It calls watch, if that is not
// nil, after each piece of output, and ends the agent once that returns true.
func (h Host) Run(ctx context.Context, job Job, spec proc.Spec, watch func(*Stream) (enough bool)) (e Ended, err error) {
	if job.Scratch, err = os.MkdirTemp("", "nofudge-agent-"); err != nil {
		return e, err
	}
	defer func() { _ = os.RemoveAll(job.Scratch) }()
	if job.PromptFile == "" {
		if job.PromptFile, err = job.write("prompt.md", job.Prompt); err != nil {
			return e, err
		}
	}
	l, err := h.launch(job)
	if err != nil {
		return e, err
	}
	spec.Stdin = strings.NewReader(job.Prompt)
	l.apply(h, &spec)
	running, end := context.WithCancel(ctx)
	defer end()
	w := &watcher{stream: h.NewStream(), watch: watch, end: end, lingering: time.AfterFunc(linger, end)}
	w.lingering.Stop()
	defer w.lingering.Stop()
	complaints := &text.Ends{Size: 2 << 10}
	spec.Stdout, spec.Stderr = io.MultiWriter(spec.Stdout, w), io.MultiWriter(spec.Stderr, complaints)
	exit, err := proc.Run(running, spec)
	if _, _ = w.stream.Write([]byte("\n")); running.Err() != nil && ctx.Err() == nil {
		if err = nil; w.stream.Done && w.stream.Fault == "" {
			exit.Code = 0
		}
	}
	if exit.Code != 0 && (!exit.TimedOut || !w.stream.Answered) && !w.cut {
		w.stream.Complain(complaints.String())
	}
	if l.After != nil {
		l.After(w.stream)
	}
	return Ended{w.stream, exit, w.cut, l.Caveats}, err
}

// watcher follows an agent's output, and ends the agent when there is no point in going on.
type watcher struct {
	stream    *Stream
	watch     func(*Stream) bool
	end       func()
	lingering *time.Timer
	done, cut bool
}

func (w *watcher) Write(p []byte) (int, error) {
	_, _ = w.stream.Write(p) // it cannot fail
	if w.done != w.stream.Done {
		if w.done = w.stream.Done; w.done {
			w.lingering.Reset(linger)
		} else {
			w.lingering.Stop()
		}
	}
	if w.watch != nil && w.watch(w.stream) && !w.done {
		w.cut = true
	}
	if w.cut || w.stream.Fault == Auth { // a host would go on retrying for minutes
		w.end()
	}
	return len(p), nil
}
