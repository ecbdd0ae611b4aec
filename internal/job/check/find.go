package check

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// ErrNoCommand means that a project shows no sign of how it is checked.
var ErrNoCommand = errors.New("found no test command")

// findChecks takes the checks from the first place that has any: the request, the settings at the root, the
// settings of a subfolder, or the project's own files. It names what it comes across and does not use.
func (w Workspace) findChecks(settings config.Config, request Request) (Selection, error) {
	var s Selection
	switch {
	case request.Command != "":
		if shell.Check(request.Command) != nil || strings.TrimSpace(request.Command) == "" {
			return s, fmt.Errorf("%q is not a shell command that can run; check its quotes", request.Command)
		}
		s.Checks = []config.Check{{Command: request.Command, Dir: w.Dir}}
	case len(settings.Checks) > 0:
		s.Checks = settings.Checks
		s.Source = config.File
	case settings.Verify != "":
		s.Checks = []config.Check{{Command: settings.Verify, Dir: "."}}
		s.Source = config.File
	}
	if err := w.addLocalSettings(&s); err != nil || request.Command != "" {
		return s, err
	}
	if len(s.Checks) > 0 {
		w.leaveOutSettingsIn(&s, project.ProjectFolders(w.Root, path.Dir(s.Source)))
		return s, nil
	}
	err := w.detectChecks(&s)
	return s, err
}

// detectChecks adds the test commands that the project's own files show.
func (w Workspace) detectChecks(s *Selection) error {
	suites, err := project.Suites(w.Root, w.Dir)
	if err != nil {
		return err
	}
	if len(suites) == 0 {
		return w.noCommandError(s.Notes)
	}
	s.addSuites(suites)
	parts := project.ProjectFolders(w.Root, suites[0].Dir)
	for _, other := range project.UncoveredSuites(suites, parts) {
		s.leaveOut(other.Dir, "it has "+other.Name+" tests of its own; add a [[check]] for them to "+config.File)
	}
	w.leaveOutSettingsIn(s, parts)
	return nil
}

// addSuites adds a check for each suite whose toolchain is installed. The first always runs, so that a project
// without its main toolchain gets the verdict "waiting".
func (s *Selection) addSuites(suites []project.Suite) {
	var sources []string
	for i, suite := range suites {
		if i > 0 && suite.Missing != "" {
			s.leaveOut(suite.Name, fmt.Sprintf("%s has tests, and %s is not installed", suite.Source, suite.Missing))
			continue
		}
		detected := config.Check{Name: suite.Name, Command: suite.Command, Dir: suite.Dir, Detected: true}
		s.Checks = append(s.Checks, detected)
		s.detected = append(s.detected, suite)
		sources = append(sources, suite.Source)
	}
	if len(s.Checks) == 1 {
		s.Checks[0].Name = ""
	}
	s.Source = strings.Join(sources, ", ")
}

// addLocalSettings reads the settings files from the current folder up to the root, without the root's own.
// The nearest one that has checks gives them, unless some were chosen already.
func (w Workspace) addLocalSettings(s *Selection) error {
	for dir := w.Dir; dir != "." && filepath.IsLocal(dir); dir = path.Dir(dir) {
		if !w.hasSettings(dir) {
			continue
		}
		file := path.Join(dir, config.File)
		data, err := limit.ReadFile(filepath.Join(w.Root, file), limit.Settings)
		if err != nil {
			return err
		}
		local, err := config.ParseLocal(dir, data)
		if err != nil {
			return err
		}
		switch {
		case len(local.Checks) == 0:
		case len(s.Checks) == 0:
			s.Checks = local.Checks
			s.Source = file
		case s.Source != "":
			s.leaveOut(file, "the checks in "+s.Source+" come first")
		}
		if len(local.Unused) > 0 {
			note := fmt.Sprintf("%s sets %s, which nofudge reads only from the %s at the root of the repository",
				file, strings.Join(local.Unused, ", "), config.File)
			s.Notes = append(s.Notes, note)
		}
	}
	return nil
}

// leaveOutSettingsIn names the settings files in some folders, apart from those at or above the current folder.
func (w Workspace) leaveOutSettingsIn(s *Selection, dirs []string) {
	for _, dir := range dirs {
		if strings.HasPrefix(w.Dir+"/", dir+"/") || !w.hasSettings(dir) {
			continue
		}
		why := "it counts only with -C " + shell.Quote(dir)
		if s.Source == config.File {
			why = "the checks in " + s.Source + " come first"
		}
		s.leaveOut(path.Join(dir, config.File), why)
	}
}

func (w Workspace) hasSettings(dir string) bool {
	return exists(filepath.Join(w.Root, dir, config.File))
}

// noCommandError wraps ErrNoCommand with the ways to name a command, and ends with some notes.
func (w Workspace) noCommandError(notes []string) error {
	lines := []string{
		" in " + filepath.Join(w.Root, w.Dir) + "; which command checks this project?",
		"name it once: nofudge check -- COMMAND, or nofudge fix --verify COMMAND",
		"or keep it in " + config.File + ": verify = \"COMMAND\"",
	}
	if withCommand := project.SubfoldersWithCommand(w.Root, w.Dir); len(withCommand) > 0 {
		folders := strings.Join(withCommand, ", ")
		lines = append(lines, "these folders have a command of their own, for -C or a [[check]]: "+folders)
	}
	lacksSettings := func(dir string) bool { return !w.hasSettings(dir) }
	if withSettings := slices.DeleteFunc(project.ProjectFolders(w.Root, w.Dir), lacksSettings); len(withSettings) > 0 {
		folders := strings.Join(withSettings, ", ")
		lines = append(lines, "these folders have a "+config.File+" of their own, for -C: "+folders)
	}
	return fmt.Errorf("%w%s", ErrNoCommand, strings.Join(append(lines, notes...), "\n"))
}
