package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Request says which checks to run.
type Request struct {
	// Command replaces whatever the project would run. It runs where nofudge was started.
	Command string
	// Tier is the latest tier to run. The default is config.TierDone.
	Tier config.Tier
	// Changed leaves out the checks whose paths did not change since Base.
	Changed bool
	Base    string
	// Names picks checks by name, whatever their tier.
	Names []string
	// Timeout, if set, replaces that of every check.
	Timeout time.Duration
}

// Selection is the checks to run, and those left out.
type Selection struct {
	Checks []config.Check `json:"checks"`
	NotRun []NotRun       `json:"notRun"`
	// Notes name settings that were found, and are not used.
	Notes []string `json:"notes,omitempty"`
	// Source is the file that the checks came from. Several are separated by commas.
	Source string `json:"source"`
	// Base is set when the checks were chosen by what changed.
	Base *git.Base `json:"base,omitempty"`

	// detected holds the suites behind the checks, if the settings name none.
	detected []project.Suite
}

// StaticChecksLeftOut lists the commands that lint the project or check its types, and that no check
// runs. It is empty when the user has chosen the checks.
func (s Selection) StaticChecksLeftOut() []string {
	var commands []string
	for i, suite := range s.detected {
		own := suite.StaticChecksLeftOut()
		if i > 0 { // The suites share a folder, and a command is left out only if none of them runs it.
			own = slices.DeleteFunc(own, func(command string) bool { return !slices.Contains(commands, command) })
		}
		commands = own
	}
	return commands
}

// NotRun is a check that a verdict does not speak for.
type NotRun struct {
	Name string `json:"name"`
	Why  string `json:"why"`

	// command and dir are set for a check of the settings.
	command, dir string
}

// Command is the selection as one command line.
func (s Selection) Command() string {
	if len(s.Checks) == 1 {
		return s.Checks[0].Command
	}
	commands := make([]string, len(s.Checks))
	for i, c := range s.Checks {
		commands[i] = "(" + shell.In(c.Dir, c.Command) + ")"
	}
	return strings.Join(commands, " && ")
}

// leaveOut records that something does not run, and why.
func (s *Selection) leaveOut(name, why string) {
	s.NotRun = append(s.NotRun, NotRun{Name: name, Why: why})
}

func (s *Selection) leaveOutCheck(c config.Check, why string) {
	s.NotRun = append(s.NotRun, NotRun{Name: c.Name, Why: why, command: c.Command, dir: c.Dir})
}

// Select finds the checks: in the request, in the settings, or else in the project's files.
func (w Workspace) Select(settings config.Config, request Request) (Selection, error) {
	request.Tier = cmp.Or(request.Tier, config.TierDone)
	if err := request.Tier.Validate(); err != nil {
		return Selection{}, err
	}
	if request.Timeout < 0 {
		return Selection{}, errors.New("--timeout must be a positive length of time, such as 90s or 10m")
	}
	selection, err := w.findChecks(settings, request)
	if err != nil {
		return selection, err
	}
	var changed []string
	if request.Changed {
		if changed, selection.Base, err = w.changedFiles(request.Base); err != nil {
			return selection, err
		}
	}
	if err := validateNames(request.Names, selection.Checks); err != nil {
		return selection, err
	}
	err = selection.filter(request, changed, settings.CheckTimeout.Duration)
	return selection, err
}

// filter keeps the checks that a request asks for, and gives each its timeout. changed lists the files
// that have changed, if the request goes by them.
func (s *Selection) filter(request Request, changed []string, defaultTimeout time.Duration) error {
	all := s.Checks
	s.Checks = nil
	s.NotRun = append([]NotRun{}, s.NotRun...) // JSON shows an empty list, and not null

	byName := len(request.Names) > 0
	// A change to the file that defines the checks calls for all of them.
	byPath := request.Changed && !slices.Contains(changed, s.Source)
	anyAskedFor := false
	for _, c := range all {
		c.Timeout.Duration = cmp.Or(request.Timeout, c.Timeout.Duration, defaultTimeout)
		switch {
		case byName && !slices.Contains(request.Names, c.Name):
			s.leaveOutCheck(c, "not named")
		case !byName && c.IsListed() && !request.Tier.Includes(c.Tier):
			s.leaveOutCheck(c, "tier "+string(c.Tier))
		case byPath && c.IsListed() && !slices.ContainsFunc(changed, c.Covers):
			anyAskedFor = true
			s.leaveOutCheck(c, "its paths did not change")
		default:
			anyAskedFor = true
			s.Checks = append(s.Checks, c)
		}
	}
	if !anyAskedFor {
		return fmt.Errorf("no check in %s runs at tier %s; give one tier = %q, or choose a later tier",
			s.Source, request.Tier, request.Tier)
	}
	return nil
}

// validateNames returns an error unless each name is that of a check.
func validateNames(names []string, checks []config.Check) error {
	var known []string
	for _, c := range checks {
		known = append(known, c.Name)
	}
	for _, name := range names {
		if name != "" && slices.Contains(known, name) {
			continue
		}
		if known[0] == "" {
			return fmt.Errorf("there is no check named %q, since %s names none; leave out --name", name, config.File)
		}
		if nearest := text.Nearest(name, known); nearest != "" {
			return fmt.Errorf("there is no check named %q; did you mean %q?", name, nearest)
		}
		return fmt.Errorf("there is no check named %q; the checks are %s", name, strings.Join(known, ", "))
	}
	return nil
}

// changedFiles lists the files that differ from a revision, or from the usual base if the revision is "".
func (w Workspace) changedFiles(revision string) ([]string, *git.Base, error) {
	repo, err := w.Repo("--changed compares with a commit")
	if err != nil {
		return nil, nil, err
	}
	base, err := forge.FindBase(repo, revision, "HEAD")
	if err != nil {
		return nil, nil, err
	}
	changed, err := repo.ChangedSince(base)
	return changed, &base, err
}
