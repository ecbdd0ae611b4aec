package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Quarantine lists a test that may fail for now. It still runs, and is reported.
type Quarantine struct {
	File string `toml:"file"`
	// Test is the title, with " › " after each suite. It covers the test's cases and subtests too.
	Test    string         `toml:"test"`
	Issue   string         `toml:"issue"`
	Expires toml.LocalDate `toml:"expires"`
}

// Expired reports whether the last day has passed.
func (q Quarantine) Expired() bool {
	return time.Now().After(q.Expires.AsTime(time.UTC).AddDate(0, 0, 1))
}

// Covers reports whether a result is of the listed test.
func (q Quarantine) Covers(file string, title []string) bool {
	rest, found := strings.CutPrefix(strings.Join(title, " › "), q.Test)
	return found && file == q.File && (rest == "" || strings.HasPrefix(rest, " › ") || rest[0] == '[' || rest[0] == '(')
}

func validateQuarantines(all []Quarantine) error {
	for i, q := range all {
		if q.File == "" || q.Test == "" || strings.TrimSpace(q.Issue) == "" || q.Expires.Year == 0 {
			return fmt.Errorf("quarantine number %d needs a file, a test, an issue, and a date such as expires = 2027-01-31", i+1)
		}
	}
	return nil
}
