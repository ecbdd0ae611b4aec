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

const (
	// maxProgressLine is the number of characters at which a line of progress is cut.
	maxProgressLine = 200
	// maxKeptBytes is how much of a task's latest line of output is kept for the status line.
	maxKeptBytes = 500
	// quietTime is how long a task runs before a log says that it is running.
	quietTime = 15 * time.Second

	spinnerFrames  = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	redrawInterval = 100 * time.Millisecond
)

// progress returns the display of running tasks: an animated status line on a terminal, and plain
// lines elsewhere.
func (a *app) progress() check.Progress {
	if terminalWidth(a.stderr) > 0 {
		return &liveProgress{out: a.stderr}
	}
	return &plainProgress{out: a.stderr}
}

// plainProgress prints a line when a task ends, and one before that if the task takes long. It drops the
// task's output. Its reader is a CI log, which should show what is going on, or an agent, which pays for
// each line.
type plainProgress struct {
	out io.Writer
	// announce prints the running task's label, and does nothing when it is called again. A timer calls it.
	announce func()
	timer    *time.Timer
	// silence keeps announce from printing, or waits until it has.
	silence func()
}

func (p *plainProgress) Begin(label string) io.Writer {
	if label == "" {
		return io.Discard
	}
	var once sync.Once
	p.announce = func() { once.Do(func() { printProgress(p.out, label+" …") }) }
	p.silence = func() { once.Do(func() {}) }
	p.timer = time.AfterFunc(quietTime, p.announce)
	return io.Discard
}

// Note prints the task's label first, since the note would mean little without it.
func (p *plainProgress) Note(line string) {
	if p.timer != nil {
		p.announce()
	}
	_, _ = fmt.Fprintln(p.out, "  "+text.Line(line, maxProgressLine))
}

func (p *plainProgress) End(line string) {
	if p.timer != nil {
		p.timer.Stop()
		p.silence()
		p.timer = nil
	}
	printProgress(p.out, line)
}

// printProgress prints a lasting line, unless it is empty.
func printProgress(out io.Writer, line string) {
	if line != "" {
		_, _ = fmt.Fprintln(out, text.Line(line, maxProgressLine))
	}
}

// liveProgress keeps redrawing one line with a spinner, the task's name, the time that it has taken
// and its latest output.
type liveProgress struct {
	out     io.Writer
	stop    chan struct{}
	drawing sync.WaitGroup

	// mutex guards latestLine, which the task writes while another goroutine draws it.
	mutex      sync.Mutex
	latestLine []byte
}

func (p *liveProgress) Begin(label string) io.Writer {
	p.latestLine = nil
	p.stop = make(chan struct{})
	began := time.Now()
	p.drawing.Go(func() { p.drawUntilStopped(label, began) })
	return p
}

func (p *liveProgress) drawUntilStopped(label string, began time.Time) {
	spinner := []rune(spinnerFrames)
	ticker := time.NewTicker(redrawInterval)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		elapsed := time.Since(began).Truncate(time.Second)
		symbol := spinner[frame%len(spinner)]
		status := fmt.Sprintf("%c %s  %s  %s", symbol, text.Line(label, 60), elapsed, p.latestOutput())
		status = text.Cut(status, terminalWidth(p.out)-1)
		// Some characters are two columns wide, so even the cut line could wrap if wrapping were on.
		_, _ = io.WriteString(p.out, "\r"+wrappingOff+status+eraseToEndOfLine+wrappingOn)
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
	}
}

// Write takes the task's output, and keeps its last line that is not blank.
func (p *liveProgress) Write(output []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if trimmed := bytes.TrimSpace(output); len(trimmed) > 0 {
		line := trimmed[bytes.LastIndexAny(trimmed, "\r\n")+1:]
		line = line[:min(len(line), maxKeptBytes)]
		p.latestLine = append(p.latestLine[:0], line...)
	}
	return len(output), nil
}

func (p *liveProgress) Note(line string) {
	_, _ = io.WriteString(p, line)
}

func (p *liveProgress) latestOutput() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return text.Line(string(p.latestLine), maxProgressLine)
}

// End erases the status line, and prints a lasting line in its place.
func (p *liveProgress) End(line string) {
	close(p.stop)
	p.drawing.Wait()
	_, _ = io.WriteString(p.out, "\r"+eraseToEndOfLine)
	printProgress(p.out, line)
}
