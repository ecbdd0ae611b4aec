package cli

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
)

// progress shows a status line that keeps changing on a terminal, and plain lines elsewhere.
func (a *app) progress() check.Progress {
	if terminalWidth(a.stderr) > 0 {
		return &liveProgress{to: a.stderr}
	}
	return plainProgress{a.stderr}
}

type plainProgress struct{ to io.Writer }

func (p plainProgress) Begin(label string) io.Writer {
	if label != "" {
		p.End(label + " …")
	}
	return io.Discard
}

func (p plainProgress) Note(line string) { _, _ = fmt.Fprintln(p.to, "  "+text.Line(line, 200)) }

func (p plainProgress) End(line string) {
	if line != "" {
		_, _ = fmt.Fprintln(p.to, text.Line(line, 200))
	}
}

type liveProgress struct {
	to    io.Writer
	mutex sync.Mutex
	// latest is the end of the task's output.
	latest  []byte
	stop    chan struct{}
	drawing sync.WaitGroup
}

func (p *liveProgress) Begin(label string) io.Writer {
	p.latest, p.stop = nil, make(chan struct{})
	began, spinner := time.Now(), []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	p.drawing.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for frame := 0; ; frame++ {
			status := fmt.Sprintf("%c %s  %s  %s", spinner[frame%len(spinner)], text.Line(label, 60), time.Since(began).Truncate(time.Second), p.lastLine())
			// Wrapping is off while it draws, since some characters are two columns wide.
			_, _ = fmt.Fprintf(p.to, "\r\x1b[?7l%s\x1b[K\x1b[?7h", text.Cut(status, terminalWidth(p.to)-1))
			select {
			case <-p.stop:
				return
			case <-ticker.C:
			}
		}
	})
	return p
}

func (p *liveProgress) Write(output []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if trimmed := bytes.TrimSpace(output); len(trimmed) > 0 {
		line := trimmed[bytes.LastIndexAny(trimmed, "\r\n")+1:]
		p.latest = append(p.latest[:0], line[:min(len(line), 500)]...)
	}
	return len(output), nil
}

func (p *liveProgress) Note(line string) { _, _ = io.WriteString(p, line) }

func (p *liveProgress) lastLine() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return text.Line(string(p.latest), 200)
}

func (p *liveProgress) End(line string) {
	close(p.stop)
	p.drawing.Wait()
	_, _ = io.WriteString(p.to, "\r\x1b[K")
	plainProgress{p.to}.End(line)
}
