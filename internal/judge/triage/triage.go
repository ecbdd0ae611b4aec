// Package triage says how sure a diagnosis of each failure is, and so who should take it.
package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/cause"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// Confidence is "high", "medium" or "low".
type Confidence string

// The confidences.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

func (c Confidence) rank() int { return slices.Index([]Confidence{Low, Medium, High}, c) }

// Opinion is a diagnosis of one failure. Its field names are those that triage pipelines share.
type Opinion struct {
	Test       string     `json:"test_name"`
	RootCause  string     `json:"root_cause"`
	Fix        string     `json:"suggested_fix"`
	Confidence Confidence `json:"confidence"`
	Files      []string   `json:"related_files"`
}

// Validate holds an opinion to its schema.
func (o *Opinion) Validate() error {
	o.Confidence = Confidence(strings.ToLower(strings.TrimSpace(string(o.Confidence))))
	for _, field := range [][2]string{{"test_name", o.Test}, {"root_cause", o.RootCause}, {"suggested_fix", o.Fix}} {
		if strings.TrimSpace(field[1]) == "" {
			return fmt.Errorf("it has no %s", field[0])
		}
	}
	if o.Confidence.rank() < 0 {
		return fmt.Errorf("its confidence is %q, and must be high, medium or low", o.Confidence)
	}
	return nil
}

// Item is a failure with its route.
type Item struct {
	Opinion
	// Route is "fix" for the fix loop, "investigate" for more evidence first, or "human".
	Route   string `json:"route"`
	ID      string `json:"id,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Dossier string `json:"dossier,omitempty"`
	// Model is a model's own opinion, where one was asked.
	Model *Opinion `json:"model,omitempty"`
}

// Report is a list of failures, routed.
type Report struct {
	Failures         []Item   `json:"failures"`
	NeedsHumanReview int      `json:"needsHumanReview"`
	Notes            []string `json:"notes"`
}

// Route routes each failure by its confidence. Where a model has an opinion, the less sure of the two counts.
func Route(items []Item) Report {
	r := Report{Failures: append([]Item{}, items...), Notes: []string{}}
	for i := range r.Failures {
		item := &r.Failures[i]
		if item.Files = append([]string{}, item.Files...); item.Model != nil && item.Model.Confidence.rank() < item.Confidence.rank() {
			item.Confidence = item.Model.Confidence
		}
		if item.Route = map[Confidence]string{High: "fix", Medium: "investigate", Low: "human"}[item.Confidence]; item.Confidence == Low {
			r.NeedsHumanReview++
		}
	}
	return r
}

// Of diagnoses a failure by rule.
func Of(f result.Failure) Item {
	item := Item{Opinion: Opinion{Test: f.Name(), RootCause: dossier.Headline(f)}, ID: f.ID, File: f.File, Line: f.Line, Dossier: f.Dossier}
	for _, frame := range append(slices.Clone(f.Frames), result.Frame{File: f.File}) {
		if frame.File != "" && !slices.Contains(item.Files, frame.File) {
			item.Files = append(item.Files, frame.File)
		}
	}
	lower, thrownAt := strings.ToLower(f.Message), append(f.Frames, result.Frame{File: f.File, Line: f.Line})[0]
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
	}
	switch {
	case f.Scope == result.Environment, has("econnrefused", "connection refused", "enotfound", "no space left", "config.webserver"):
		item.Confidence, item.Fix = Low, "Repair the environment; no change to the code is likely to help."
	case f.Cause != "":
		item.Confidence, item.RootCause, item.Fix = High, string(f.Cause)+": "+f.Evidence, cause.Remedy(f.Cause)
	case f.Kind == result.FlakeSuspect:
		item.Confidence, item.Fix = Low, "Count it and look for its cause, with: nofudge flake "+f.ID
	case f.File == "" || f.Line == 0:
		item.Confidence, item.Fix = Low, "Read the full log; the failure points at no line of the project."
	case f.Kind == result.BuildError:
		item.Confidence, item.Fix = High, "Correct the error at "+f.Where()+"."
	case has("expected to fail", "xpass", "expect test to fail", "supposed to fail", "expected pending"):
		item.Confidence, item.Fix = High, "If the bug is fixed, run: nofudge quarantine --lift "+f.Where()
	case has("screenshot", "snapshot"):
		item.Confidence, item.Fix = Low, "Look at the difference; only a person can say whether it is meant."
	case f.Kind == result.RuntimeException && thrownAt.File != f.File:
		item.Confidence, item.Fix = High, "Correct the code that throws, at "+thrownAt.String()+"."
	case has("timeout", "timed out") && !has("received", "actual"):
		item.Confidence, item.Fix = Low, "Find out what it was waiting for. A longer timeout is no fix."
	default:
		item.Confidence, item.Fix = Medium, "Reproduce it, and follow the wrong value back from "+f.Where()+". The test or the code may be at fault."
	}
	return item
}
