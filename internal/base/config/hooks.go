package config

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Level says what the guard does about a rule.
type Level string

// The levels. A rule that is not set is denied.
const (
	Deny Level = "deny"
	Warn Level = "warn"
	Off  Level = "off"
)

// Guard configures the hook that judges a tool call.
type Guard struct {
	SkipHooks     Level `toml:"skip-hooks"`
	RemoveHooks   Level `toml:"remove-hooks"`
	EditGuardrail Level `toml:"edit-guardrail"`
	ForcePush     Level `toml:"force-push"`
	SelfApproval  Level `toml:"self-approval"`
	// Protect holds globs of further guardrails, and Unprotect those of files that agents may edit.
	Protect   []string `toml:"protect"`
	Unprotect []string `toml:"unprotect"`
}

// Levels gives the level of each rule, or "" for one that is not set.
func (g Guard) Levels() map[string]Level {
	return map[string]Level{"skip-hooks": g.SkipHooks, "remove-hooks": g.RemoveHooks, "edit-guardrail": g.EditGuardrail, "force-push": g.ForcePush, "self-approval": g.SelfApproval}
}

func (g Guard) validate() error {
	for rule, level := range g.Levels() {
		if !slices.Contains([]Level{"", Deny, Warn, Off}, level) {
			return fmt.Errorf("guard.%s is %q; use \"deny\", \"warn\" or \"off\"", rule, level)
		}
	}
	return validateGlobs(slices.Concat(g.Protect, g.Unprotect))
}

func validateGlobs(globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob; check its brackets and braces", glob)
		}
	}
	return nil
}

// What an agent needs before it may stop.
const (
	StopRails = "rails"
	StopGate  = "gate"
	StopOff   = "off"
)

// Hooks configures the hooks after a tool call and before a stop.
type Hooks struct {
	Dossier bool   `toml:"dossier"`
	Stop    string `toml:"stop"`
}

func (h Hooks) validate() error {
	if !slices.Contains([]string{StopRails, StopGate, StopOff}, h.Stop) {
		return fmt.Errorf("hooks.stop is %q; use \"rails\", \"gate\" or \"off\"", h.Stop)
	}
	return nil
}
