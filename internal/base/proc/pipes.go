package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// drain is how long to wait for a pipe that something outside the tree still holds.
	drain = time.Second
	// lull is how long a trickle of output may gather. Waking for each line of it would take a core
	// from the tests.
	lull = 10 * time.Millisecond
	// A trickle is this many reads in a row that do not fill the smallest pipe.
	trickleReads, smallestPipe = 32, 4 << 10
)

// pipes joins a child to readers and writers without letting a grandchild hold up the parent.
type pipes struct {
	theirs, ours []*os.File
	copies       []chan error
	// eager is closed when output must be read at once.
	eager chan struct{}
}

func connect(cmd *exec.Cmd, spec Spec) (*pipes, error) {
	p := &pipes{eager: make(chan struct{})}
	if spec.Serves {
		cmd.Stdout, cmd.Stderr = spec.Stdout, spec.Stdout
		return p, nil
	}
	out, err := p.output(spec.Stdout, spec.Stderr == nil) // two streams keep their order only if read at once
	cmd.Stdout, cmd.Stderr = out, out
	if err == nil && spec.Stderr != nil {
		cmd.Stderr, err = p.output(spec.Stderr, false)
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

func (p *pipes) output(to io.Writer, patient bool) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	copied := make(chan error, 1)
	p.theirs, p.ours, p.copies = append(p.theirs, w), append(p.ours, r), append(p.copies, copied)
	var from io.Reader = struct{ io.Reader }{r}
	if patient {
		from = &gatherer{from: r, eager: p.eager}
	}
	go func() {
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, from, make([]byte, 64<<10))
		if errors.Is(err, os.ErrClosed) {
			err = nil
		} else if err != nil {
			_, _ = io.Copy(io.Discard, r) // a full disk must not block the child
		}
		copied <- err
	}()
	return w, nil
}

// gatherer pauses between the reads of a trickle. A burst ends that, since a full pipe stops the child.
type gatherer struct {
	from  io.Reader
	eager <-chan struct{}
	small int
}

func (g *gatherer) Read(p []byte) (int, error) {
	if g.small >= trickleReads {
		select {
		case <-g.eager:
		case <-time.After(lull):
		}
	}
	n, err := g.from.Read(p)
	if g.small++; n >= smallestPipe {
		g.small = 0
	}
	return n, err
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
	close(p.eager)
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
