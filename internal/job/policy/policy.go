// Package policy holds what a change is held to: the settings of its base, and the waivers that people
// have given. None of it comes from the change itself, so a change cannot relax its own rules.
//
// Start with FromBase and Apply. Waivers come from the settings, from this clone (waivers.go) and
// from pull request comments (comments.go).
package policy

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// Policy is the settings and the waivers that apply to a change.
type Policy struct {
	config.Config
	// Caveats name the settings and waivers that were ignored.
	Caveats []string
	// waiversByID holds the waivers that people gave for single findings.
	waiversByID map[string]result.Waiver
}

// New takes the settings of the base, and reads the waivers that people gave in this clone.
// The policy is usable even if there is an error, but lacks those waivers.
func New(repo git.Repo, base config.Config) (*Policy, error) {
	p := &Policy{Config: base, Caveats: []string{}, waiversByID: map[string]result.Waiver{}}
	for _, waiver := range base.Waivers {
		if waiver.Rule != "" && rails.Advice(waiver.Rule) == "" {
			p.addCaveat("a waiver in %s names the rule %q, which does not exist", config.File, waiver.Rule)
		}
	}
	stored, err := readWaiverFile(repo)
	for _, waiver := range stored.Waivers {
		p.waiversByID[waiver.ID] = waiver.Waiver
	}
	return p, err
}

// FromBase is New with the settings that a change's base has. If the change edits the settings, only
// what makes them stricter applies, and the caveats name the rest.
func FromBase(repo git.Repo, change rails.Change) (*Policy, error) {
	base, parseErr := config.Parse(change.Before.Read(config.File))
	if parseErr != nil {
		base, _ = config.Parse(nil) // the defaults
	}
	p, err := New(repo, base)
	if parseErr != nil {
		p.addCaveat("the base's settings cannot be read, so the defaults apply: %v", parseErr)
	}
	if slices.Contains(change.Paths, config.File) {
		if edited, parseErr := config.Parse(change.After.Read(config.File)); parseErr == nil {
			p.noteIgnoredSettings(edited)
			p.takeStricterSettings(edited)
		}
	}
	return p, err
}

func (p *Policy) noteIgnoredSettings(edited config.Config) {
	isNewWaiver := func(waiver config.Waiver) bool {
		return !slices.ContainsFunc(p.Waivers, func(old config.Waiver) bool { return reflect.DeepEqual(old, waiver) })
	}
	if slices.ContainsFunc(edited.Waivers, isNewWaiver) {
		p.addCaveat("a waiver that this change adds to %s was ignored; it counts once it is in the base", config.File)
	}
	repeatsLess := edited.RequiredPasses < p.RequiredPasses || p.RepeatsAll() && !edited.RepeatsAll()
	if !reflect.DeepEqual(edited.Rails, p.Rails) || repeatsLess || p.Prove && !edited.Prove {
		p.addCaveat("this change's own rules for the gate in %s were ignored; they count once they are merged",
			config.File)
	}
	isNewQuarantine := func(q config.Quarantine) bool { return !slices.Contains(p.Quarantines, q) }
	if slices.ContainsFunc(edited.Quarantines, isNewQuarantine) {
		p.addCaveat("a quarantine that this change adds to %s was ignored; it counts once it is in the base",
			config.File)
	}
}

// takeStricterSettings lets a change lift a quarantine, and ask for proof, for more passes or for whole ones.
func (p *Policy) takeStricterSettings(edited config.Config) {
	isLifted := func(old config.Quarantine) bool {
		return !slices.ContainsFunc(edited.Quarantines, func(kept config.Quarantine) bool {
			return kept.File == old.File && kept.Test == old.Test
		})
	}
	p.Quarantines = slices.DeleteFunc(p.Quarantines, isLifted)
	if edited.RepeatsAll() && edited.RequiredPasses >= p.RequiredPasses {
		p.Repeat = config.RepeatAll
	}
	p.Prove = p.Prove || edited.Prove
	p.RequiredPasses = max(p.RequiredPasses, edited.RequiredPasses)
}

func (p *Policy) addCaveat(format string, args ...any) {
	p.Caveats = append(p.Caveats, fmt.Sprintf(format, args...))
}

// Ignores reports whether the settings exempt a file from the rails. They cannot exempt themselves.
func (p *Policy) Ignores(file string) bool {
	return file != config.File && config.Match(p.Rails.Ignore, file)
}

// InQuarantine reports whether a failure is that of a test whose quarantine is still in force.
func (p *Policy) InQuarantine(f verdict.FailureSummary) bool {
	return slices.ContainsFunc(p.Quarantines, func(q config.Quarantine) bool {
		return !q.Expired() && q.Covers(f.File, f.Title)
	})
}

// WaiverFor returns the waiver that covers a finding, or nil.
func (p *Policy) WaiverFor(f result.Finding) *result.Waiver {
	ids := f.IDs()
	for _, id := range ids {
		if waiver, ok := p.waiversByID[id]; ok {
			return &waiver
		}
	}
	for _, waiver := range p.Waivers {
		coversFile := len(waiver.Paths) == 0 || config.Match(waiver.Paths, f.File)
		coversByRule := waiver.Rule == f.Rule && coversFile
		if slices.Contains(ids, waiver.ID) || coversByRule {
			return &result.Waiver{Reason: waiver.Reason, By: config.File}
		}
	}
	return nil
}

// WaivesAll reports whether each of some findings has a waiver. That is true of an empty list.
func (p *Policy) WaivesAll(findings []result.Finding) bool {
	return !slices.ContainsFunc(findings, func(f result.Finding) bool { return p.WaiverFor(f) == nil })
}
