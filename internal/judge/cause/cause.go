// Package cause names why a test is flaky, and only where the evidence shows it.
package cause

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Diagnosis is a cause with what shows it. The zero value is none.
type Diagnosis struct {
	Cause    result.Cause
	Evidence string
}

func found(cause result.Cause, format string, args ...any) Diagnosis {
	return Diagnosis{cause, fmt.Sprintf(format, args...)}
}

// Remedy says what to do about a cause.
func Remedy(cause result.Cause) string {
	return map[result.Cause]string{
		result.TimingRace:       "Wait for the state itself, with an assertion that retries or a wait for the response. A sleep, a longer timeout or a retry only hides it.",
		result.LeakedState:      "Give the test data of its own in a fixture, and await the teardown of whichever test leaves the state behind.",
		result.AmbiguousLocator: "Scope the locator to a named region, or match the name exactly. Taking the first match only hides it.",
		result.ConfigAuth:       "Repair what signs the test in or configures it: the project, its stored session, the set-up step or the seed. The test's own steps are not at fault.",
	}[cause]
}

// Of reads the cause of one failure from its message, and from its trace if it has one.
func Of(f result.Failure, output string, trace *result.Trace) Diagnosis {
	switch {
	case strings.Contains(f.Message, "strict mode violation"):
		return found(result.AmbiguousLocator, "%s", strings.TrimSuffix(field(f.Message, `strict mode violation:? *(.*)`), ":"))
	case strings.Contains(f.Message, "Error reading storage state"):
		return found(result.ConfigAuth, "the stored session could not be read")
	case strings.Contains(f.Message+output, "WARNING: DATA RACE"), strings.Contains(f.Message, "race detected during execution"):
		return found(result.TimingRace, "the race detector reports a data race")
	case trace == nil:
		return Diagnosis{}
	}
	s, ok := newScene(f, *trace)
	// An error of the product's own explains a failure better than any of these.
	if !ok || slices.ContainsFunc(s.requests, func(r result.Request) bool { return r.Status >= 500 }) {
		return Diagnosis{}
	}
	if d := s.refused(); d.Cause != "" || slices.ContainsFunc(trace.Console, func(line result.ConsoleLine) bool { return line.Level == "uncaught" }) {
		return d
	}
	for _, read := range []func() Diagnosis{s.leftOver, s.outrun, s.misaimed} {
		if d := read(); d.Cause != "" {
			return d
		}
	}
	return Diagnosis{}
}

// scene is a trace up to the step that failed.
type scene struct {
	result.Failure
	// before are the steps that led up to failed, and requests those that had started by its end.
	before   []result.Action
	failed   result.Action
	requests []result.Request
}

func newScene(f result.Failure, trace result.Trace) (scene, bool) {
	at := -1
	for i, action := range trace.Actions {
		if action.Failed {
			at = i // an earlier one was caught, or soft
		}
	}
	if at < 0 {
		return scene{}, false
	}
	s := scene{Failure: f, before: trace.Actions[:at], failed: trace.Actions[at]}
	s.requests = slices.DeleteFunc(slices.Clone(trace.Requests), func(r result.Request) bool { return r.Start > s.failed.End || strings.HasSuffix(r.URL, "/favicon.ico") })
	return s, true
}

func starts(a result.Action, verbs ...string) bool {
	title := strings.ToLower(a.Title)
	title = strings.TrimPrefix(strings.TrimPrefix(title, "locator."), "page.") // as older versions name them
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(title, verb) })
}

func isInput(a result.Action) bool {
	return starts(a, "click", "double click", "dblclick", "tap", "press", "check", "uncheck", "select", "fill", "type", "drag")
}

func isMove(a result.Action) bool {
	return isInput(a) || starts(a, "navigate", "goto", "reload", "go back", "get /", "get \"", "post ", "put ", "patch ", "delete ", "apirequestcontext.")
}

// lastMove is when the test last did something to the product, other than look at it.
func (s scene) lastMove() float64 {
	for _, action := range slices.Backward(s.before) {
		if isMove(action) {
			return action.Start
		}
	}
	return 0
}

// short writes a request as its method and its path.
func short(r result.Request) string { return r.Method + " " + pathOf(r.URL) }

func pathOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		address = u.Path
	}
	return text.Line(address, 100)
}

// refused finds a request that the server would not serve to this user, and never did afterwards.
func (s scene) refused() Diagnosis {
	isSignIn := regexp.MustCompile(`(?i)/(log-?in|sign[-_]?in|sso|auth|authorize|sessions?/new)\b`).MatchString
	for i, r := range slices.Backward(s.requests) {
		served := slices.ContainsFunc(s.requests[i+1:], func(later result.Request) bool {
			return later.Status/100 == 2 && (short(later) == short(r) || later.Method == "POST" && r.Redirect != "")
		})
		switch {
		case served || r.Start < s.lastMove() || s.onlyAsksWho(r):
		case (r.Status == 401 || r.Status == 403) && !regexp.MustCompile(`Expected: 40[13]\b`).MatchString(s.Message):
			return found(result.ConfigAuth, "%s was refused with %d", short(r), r.Status)
		case isSignIn(r.Redirect) && !strings.Contains(strings.ToLower(r.URL), "out") && !isSignIn(expected(s.Message)):
			return found(result.ConfigAuth, "%s was sent on to %s", short(r), pathOf(r.Redirect))
		}
	}
	return Diagnosis{}
}

// onlyAsksWho reports whether a request merely asks who is signed in, as public pages do, while the
// page shows some other wrong text than that nobody is.
func (s scene) onlyAsksWho(r result.Request) bool {
	shown := field(s.Message, `(?m)^Received[a-z ]*: +"(.+)"`)
	return r.Data && shown != "" && regexp.MustCompile(`/(?:me|whoami|session|user|current[-_]?user)/?$`).MatchString(pathOf(r.URL)) &&
		!regexp.MustCompile(`(?i)(?:sign|log)\w*[-_ ]?(?:in|out)|guest|anonymous|stranger|auth|denied|forbidden|undefined|null|error|40[13]|loading`).MatchString(shown)
}

func field(message, pattern string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(message), "", "")[1]
}

func expected(message string) string { return field(message, `(?m)^Expected[a-z ]*: +(.*)`) }

// leftOver finds data that the test never made.
func (s scene) leftOver() Diagnosis {
	for i, r := range s.requests {
		clashes := r.Status == 409 || r.Status >= 400 && regexp.MustCompile(`(?i)already (exists|taken|registered|in use|used)|duplicate|unique constraint`).MatchString(r.Body)
		if clashes && !slices.ContainsFunc(s.requests[:i], func(earlier result.Request) bool { return short(earlier) == short(r) }) && expected(s.Message) != "409" {
			return found(result.LeakedState, "%s met data that this test never made: %d %s", short(r), r.Status, text.Line(r.Body, 100))
		}
	}
	want, wantErr := strconv.Atoi(expected(s.Message))
	got, gotErr := strconv.Atoi(field(s.Message, `(?m)^Received[a-z ]*: +(\d+)$`))
	wantsNone := strings.Contains(s.Message, "toBeEmpty") || strings.Contains(s.Message, "- Array []") || wantErr == nil && gotErr == nil && want == 0 && got > 0
	wrote := slices.ContainsFunc(s.requests, func(r result.Request) bool { return r.Method != "GET" })
	for _, r := range s.requests {
		if r.Method != "GET" {
			break
		}
		if n := listLength(r.Body); n > 0 && r.Status == 200 && (wantsNone && !wrote && !slices.ContainsFunc(s.before, isInput) || wrote && want > 0 && got-want == n) {
			return found(result.LeakedState, "%s returned %s before the test had made any: %s", short(r), text.Plural(n, "item"), text.Line(r.Body, 100))
		}
	}
	return Diagnosis{}
}

// outrun finds a test that went on before the page was ready.
func (s scene) outrun() Diagnosis {
	looked := s.failed.End
	if n := len(s.before); n > 0 && s.failed.End-s.failed.Start < 200 && !isMove(s.before[n-1]) && !starts(s.before[n-1], "expect") {
		looked = s.before[n-1].End // it compares a value that the step before had read once
	}
	for _, r := range s.requests {
		pending := r.Status <= 0 && (r.Aborted == "" || r.End >= s.failed.End) || r.End > looked
		if r.Data && pending && r.Start >= s.lastMove() && r.Start < looked && !regexp.MustCompile(`(?i)event|stream|poll|socket|collect|analytics|telemetry|beacon`).MatchString(r.URL) {
			return found(result.TimingRace, "%s had not been answered when the test looked, at line %d", short(r), s.failed.At.Line)
		}
		if script := strings.HasSuffix(pathOf(r.URL), "js"); script && r.Status == 200 {
			for _, input := range s.before {
				if isInput(input) && r.Start < input.Start && r.End > input.End {
					return found(result.TimingRace, "%s arrived %.0f ms after the step at line %d, which the page could not yet handle", short(r), r.End-input.End, input.At.Line)
				}
			}
		}
	}
	if s.Kind == result.FlakeSuspect && looked != s.failed.End && slices.ContainsFunc(s.before, func(a result.Action) bool {
		return starts(a, "wait for timeout", "waitfortimeout") && a.Start > s.lastMove()
	}) {
		return found(result.TimingRace, "the test slept, looked once at line %d, and passed on a retry", s.failed.At.Line)
	}
	return Diagnosis{}
}

// misaimed finds a step that took one of several matches, and got an element of another name, or that an overlay kept from its element.
func (s scene) misaimed() Diagnosis {
	if cover := field(s.Message, `- (<.*) intercepts pointer events`); cover != "" {
		return found(result.AmbiguousLocator, "%s lies over the element", text.Line(cover, 100))
	}
	for _, action := range s.before {
		name := field(action.Title, `(?:name: |getBy(?:Text|Label|Title|Placeholder)\()'([^']+)'.*\.(?:first\(|last\(|nth\()`)
		label := strings.TrimSpace(field(action.Resolved, `>([^<>]+)</`))
		if isInput(action) && name != "" && label != "" && !strings.EqualFold(name, label) && strings.Contains(strings.ToLower(label), strings.ToLower(name)) {
			return found(result.AmbiguousLocator, "line %d takes one of the matches for %q, and got %q", action.At.Line, name, text.Line(label, 80))
		}
	}
	return Diagnosis{}
}
