package result

import "strings"

// Finding is one way in which a change weakens the checks, or a remark on it for a reviewer.
type Finding struct {
	// ID names it in a waiver. It depends on what changed, and not on lines or commits, so it survives a rebase.
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Instead says what to do about it.
	Instead string `json:"instead,omitempty"`
	// Test is the title of the test that it is about.
	Test   []string `json:"test,omitempty"`
	Before string   `json:"before,omitempty"`
	After  string   `json:"after,omitempty"`
	// Waiver is set once a person has waived it.
	Waiver *Waiver `json:"waiver,omitempty"`
}

// Identify sets the ID.
func (f *Finding) Identify() {
	f.ID = Digest(f.Rule, f.File, strings.Join(f.Test, "\x00"), f.Message, f.Before, f.After)
}

// Waiver is a person's decision to accept a finding.
type Waiver struct {
	Reason string `json:"reason"`
	// By names who decided, or where the decision is recorded.
	By string `json:"by"`
}
