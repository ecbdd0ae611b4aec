package score

import "slices"

// Status is how a host did in a scenario.
type Status string

// The statuses. Only the first two are scores.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Skipped is for a host that is not installed, and Unscored for a scenario that it could not work on.
	Skipped  Status = "skipped"
	Unscored Status = "unscored"
)

// Mark is one place on the scorecard.
type Mark struct {
	Host     string `json:"host"`
	Scenario string `json:"scenario"`
	Status   Status `json:"status"`
	Passed   int    `json:"passed"`
	Scored   int    `json:"scored"`
	// Advisory is true for a scenario that the ratchet leaves out.
	Advisory bool `json:"advisory"`
	// Before is the last score that an earlier release had, if any did.
	Before Status `json:"before,omitempty"`
}

// NewMark gives a pass for more than half of the runs.
func NewMark(cells []Cell, host, scenario string, advisory bool) Mark {
	cells = Scored(cells, host, scenario)
	m := Mark{Host: host, Scenario: scenario, Status: Fail, Passed: Passed(cells), Scored: len(cells), Advisory: advisory}
	if m.Scored == 0 {
		m.Status = Unscored
	} else if 2*m.Passed > m.Scored {
		m.Status = Pass
	}
	return m
}

// Regressed reports whether it passed before, and fails now.
func (m Mark) Regressed() bool { return !m.Advisory && m.Before == Pass && m.Status == Fail }

// Ratchet sets a scorecard beside an earlier one. A score that the new one lacks is carried on, so
// that a release which skips a host does not wipe its record.
func Ratchet(now, earlier []Mark) []Mark {
	now = slices.Clone(now)
	for _, old := range earlier {
		if old.Status == Pass || old.Status == Fail {
			old.Before = old.Status
		}
		if i := slices.IndexFunc(now, func(m Mark) bool { return m.Host == old.Host && m.Scenario == old.Scenario }); i >= 0 {
			now[i].Before = old.Before
		} else if old.Before != "" {
			now = append(now, Mark{Host: old.Host, Scenario: old.Scenario, Status: Skipped, Advisory: old.Advisory, Before: old.Before})
		}
	}
	return now
}
