package host

import (
	"bytes"
	"strings"
	"time"
)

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
