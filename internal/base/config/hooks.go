package config

import (
	"fmt"
	"slices"
)

// The values of Hooks.Stop.
const (
	StopAffected = "affected"
	StopRails    = "rails"
	StopGate     = "gate"
	StopOff      = "off"
)

// Hooks configures the hooks that run after an agent's tool call, and before an agent stops.
type Hooks struct {
	// Dossier turns on the hook that gives the agent a dossier after a test command has failed.
	Dossier bool `toml:"dossier"`
	// Stop says what a change must pass before the agent may stop.
	Stop string `toml:"stop"`
	// Run lets the stop hook run the affected tests itself, which happens outside the host's sandbox.
	Run bool `toml:"run"`
}

// DescribeStop names the mode of the stop hook, and says what it asks for.
func (c Config) DescribeStop() string {
	h := c.Hooks
	asks := "an agent may stop once it has weakened no check, and the tests that its edits affect have passed"
	switch {
	case h.Stop == StopOff:
		asks = "an agent may always stop"
	case h.Stop == StopRails:
		asks = "an agent may stop once it has weakened no check, and no test has to pass"
	case c.Prove:
		asks = "an agent may weaken no check, and new code needs a green nofudge gate, since prove is on"
	case h.Stop == StopGate:
		asks = "an agent may stop once nofudge gate is green"
	case h.Run:
		asks = "an agent may weaken no check, and the hook runs the affected tests itself"
	}
	return fmt.Sprintf("hooks.stop is %q: %s", h.Stop, asks)
}

// IsValid reports whether the hooks can go by these settings.
func (h Hooks) IsValid() bool { return h.validate() == nil }

func (h Hooks) validate() error {
	if !slices.Contains([]string{StopAffected, StopRails, StopGate, StopOff}, h.Stop) {
		return fmt.Errorf(`hooks.stop is %q; use "affected", "rails", "gate" or "off"`, h.Stop)
	}
	return nil
}
