package host

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Job is one headless run of a host.
type Job struct {
	Model, Effort string
	// Prompt is also in the file PromptFile.
	Prompt, PromptFile string
	// Guard is nofudge's own path, if the project does not give the host the guard. Codex, Gemini CLI
	// and Cursor cannot be given a hook for one run.
	Guard string
	// Root is the project, and Scratch an empty folder that Run makes.
	Root, Scratch string
	// Throwaway is set when nofudge made the project, its hooks and HOME for this run alone. It is the folder that holds them.
	Throwaway string
	// ReadOnly is true for a job that needs to change nothing.
	ReadOnly bool
	// Cost is what the run may spend, in dollars, or 0.
	Cost float64
}

// Launch says how to start a job.
type Launch struct {
	// Args follow the program's name. The prompt goes to its input, unless PromptInArgs is true.
	Args         []string
	Env          map[string]string
	PromptInArgs bool
	// Caveats name what the host cannot do of the job.
	Caveats []string
	// After, if set, is called once the run has ended.
	After func(*Stream)
}

// apply makes a process start the host.
func (l Launch) apply(h Host, spec *proc.Spec) {
	for name, value := range l.Env {
		spec.Env = proc.Env(spec.Env).With(name, value)
	}
	if spec.Command = shell.Join(append([]string{"exec", h.Program}, l.Args...)...); l.PromptInArgs {
		spec.Stdin = nil
	}
}

// arguments starts a command line with some words, and the permissions that the job needs.
func (j Job) arguments(always, toRead, toWrite string) []string {
	return strings.Fields(always + " " + map[bool]string{true: toRead, false: toWrite}[j.ReadOnly])
}

func (l *Launch) option(flag, value string) {
	if value != "" {
		l.Args = append(l.Args, flag, value)
	}
}

func (j Job) write(name, content string) (string, error) {
	file := filepath.Join(j.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, os.WriteFile(file, []byte(content), 0o600)
}

// Usage is what a run consumed. A figure that the host does not give is nil, and not zero.
type Usage struct {
	// Tokens counts input and output, but not the input that was read from a cache.
	Tokens *int `json:"tokens"`
	// Cost is in dollars.
	Cost *float64 `json:"cost"`
}

func (u Usage) String() string {
	tokens, cost := "an unknown number of tokens", "an unknown cost"
	if u.Tokens != nil {
		tokens = text.Plural(*u.Tokens, "token")
	}
	if u.Cost != nil {
		cost = fmt.Sprintf("$%.4g", *u.Cost)
	}
	return tokens + ", at " + cost
}

// Plus adds two usages. A figure is known if either has it.
func (u Usage) Plus(other Usage) Usage {
	return Usage{add(u.Tokens, other.Tokens), add(u.Cost, other.Cost)}
}

func add[N int | float64](a, b *N) *N {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	return new(*a + *b)
}

// Fault is why a host could not reach its model.
type Fault string

// The faults.
const (
	Auth      Fault = "auth"
	RateLimit Fault = "rate-limit"
)

// Stream follows what a headless run prints.
type Stream struct {
	// Reply is the agent's words so far, and Activity what it is doing.
	Reply, Activity string
	Usage           Usage
	// Answered is true once the model has, and Acted once it has run a command or edited a file.
	Answered, Acted bool
	// Done is true once the host has said that it finished.
	Done bool
	// Retrying is true from any error on the model's side until the model answers again.
	Retrying bool
	// Fault stands until the model answers again. Detail is the host's own message.
	Fault      Fault
	Detail     string
	RetryAfter time.Duration

	read    func(*Stream, []byte)
	pending []byte
	// counted is the last message whose tokens were added.
	counted string
}

// NewStream starts to follow a run.
func (h Host) NewStream() *Stream { return &Stream{read: h.read} }

// maxLine bounds an event, which may hold all that a tool printed.
const maxLine = 16 << 20

// Write takes the run's standard output.
func (s *Stream) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		line, after, complete := bytes.Cut(rest, []byte("\n"))
		if rest = after; len(s.pending) < maxLine {
			s.pending = append(s.pending, line...)
		}
		if complete {
			s.read(s, s.pending)
			s.pending = s.pending[:0]
		}
	}
	return len(p), nil
}

// Complain takes what the run prints on standard error, where some hosts tell of faults.
func (s *Stream) Complain(text string) {
	for line := range strings.Lines(text) {
		if lower := strings.ToLower(line); s.Fault == "" && len(line) < 600 && containsAny(lower, "error", "failed", "please", "not logged in", "required") {
			s.fail(0, line)
		}
	}
}

func (s *Stream) say(words string) {
	if s.Fault, s.Retrying = "", false; strings.TrimSpace(words) != "" {
		s.Reply, s.Activity, s.Answered = s.Reply[max(0, len(s.Reply)-32<<10):]+words+"\n", words, true
	}
}

func (s *Stream) use(tool string, args any) {
	var call Event
	call.readTool(tool, args)
	s.Answered, s.Acted = true, s.Acted || call.Command != "" || len(call.Paths) > 0
	s.Fault, s.Retrying, s.Activity = "", false, strings.TrimSpace(tool+" "+call.Command+strings.Join(call.Paths, " "))
}

func (s *Stream) spend(tokens int) { s.Usage = s.Usage.Plus(Usage{Tokens: &tokens}) }

// fail notes an error from the model's side, known by its HTTP status or else by its words.
func (s *Stream) fail(status int, message string) {
	lower := " " + strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:,.()[]"`+"\n", r) {
			return ' '
		}
		return r
	}, strings.ToLower(message)) + " "
	switch s.Retrying = true; {
	case status == 401 || status == 403 || status == 0 && containsAny(lower, " 401 ", "unauthorized", "unauthenticated", "authentication", "not logged in", "/login", "api key", "api_key", "auth method"):
		s.Fault, s.Detail = Auth, message
	case status == 429 || status == 529 || status == 0 && containsAny(lower, " 429 ", "rate limit", "rate_limit", "usage limit", "resource_exhausted", "overloaded"):
		s.Fault, s.Detail = RateLimit, message
	case s.Fault == "":
		s.Detail = message
	}
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// events adapts a reader of JSON events to a reader of lines. Other lines are left out.
func events(read func(s *Stream, event object)) func(*Stream, []byte) {
	return func(s *Stream, line []byte) {
		if event, err := parse(line); err == nil {
			read(s, event)
		}
	}
}
