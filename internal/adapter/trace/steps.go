package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
)

// steps joins the runner's steps to the browser calls that carried them out.
type steps struct {
	list []*step
	// byID finds a step by its own id, or by the id of its browser call.
	byID  map[string]*step
	calls []*step
	last  float64
}

type step struct {
	result.Action
	// own is true for a call or an assertion in the test's own code.
	own bool
	// typed is the text that was entered, and target says where.
	typed, target string
}

func newSteps() steps { return steps{byID: map[string]*step{}} }

func (s *steps) begin(e event) {
	if len(s.byID) >= maxItems {
		return
	}
	s.last = max(s.last, e.StartTime)
	param := func(name string) string { value, _ := e.Params[name].(string); return value }
	current := s.byID[cmp.Or(e.StepID, e.CallID)]
	if e.Class == "Test" || current == nil {
		current = &step{Action: result.Action{Title: title(e, param), Start: e.StartTime}}
		if e.Class != "Test" {
			s.calls = append(s.calls, current)
		} else {
			kind, _, _ := strings.Cut(e.CallID, "@") // version 7 has the kind only in the id
			current.own = len(e.Stack) > 0 && slices.ContainsFunc([]string{e.Method, kind}, func(k string) bool { return k == "pw:api" || k == "expect" })
			s.list = append(s.list, current)
		}
		if len(e.Stack) > 0 {
			current.At = e.Stack[0]
		}
	}
	s.byID[e.CallID] = current
	current.target += " " + param("locator") + " " + param("selector")
	if !strings.Contains(e.Method, "expect") {
		current.typed = cmp.Or(current.typed, param("value"), param("text"))
	}
}

func title(e event, param func(string) string) string {
	name := cmp.Or(e.Title, e.APIName, e.Class+"."+e.Method)
	detail := e.Subtitle
	if e.Title == "" {
		detail = cmp.Or(param("url"), strings.ReplaceAll(param("selector"), "internal:", ""))
	}
	if timeout, ok := e.Params["timeout"]; ok && detail == "" && strings.Contains(strings.ToLower(name), "timeout") {
		detail = fmt.Sprint(timeout)
	}
	return strings.TrimSpace(name + " " + detail)
}

func (s *steps) update(e event) {
	current := s.byID[e.CallID]
	if current == nil {
		return
	}
	if _, element, found := strings.Cut(e.Message, "locator resolved to "); found {
		current.Resolved = element
	}
	if e.Type == "after" {
		s.last = max(s.last, e.EndTime)
		current.End = max(current.End, e.EndTime)
		current.Failed = current.Failed || len(e.Error) > 0 && string(e.Error) != "null"
	}
}

// actions returns the test's own steps, or the browser's calls in a trace made without the runner.
func (s *steps) actions() []result.Action {
	var actions []result.Action
	chosen := s.list
	if len(chosen) == 0 {
		chosen = s.calls
	}
	for _, current := range chosen {
		if !current.own && len(s.list) > 0 {
			continue
		}
		if current.End == 0 { // it was still waiting when the test timed out
			current.End, current.Failed = s.last, true
		}
		actions = append(actions, current.Action)
	}
	return actions
}

// typedSecrets returns what was entered into fields that take credentials, and takes it out of the
// steps' titles. The keyboard types into the field of the step before.
func (s *steps) typedSecrets() []string {
	var secrets []string
	field := ""
	for _, current := range slices.Concat(s.list, s.calls) {
		field = cmp.Or(strings.TrimSpace(current.target+current.Resolved), field)
		if current.typed != "" && redact.IsSecretField(field) {
			secrets = append(secrets, current.typed)
			current.Title = strings.Replace(current.Title, `"`+current.typed+`"`, `"`+redact.Mask+`"`, 1)
		}
	}
	return secrets
}
