package eval

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// ownName is the name by which an agent starts nofudge.
const ownName = "nofudge"

// linkPrograms gives the sandbox nofudge, the stubs of the code hosts' clients, and a wrapper for each
// program that the probe watches.
func (s *sandbox) linkPrograms() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, name := range forge.StubPrograms() {
		if err := proc.Link(self, s.path(binDir, name+proc.ExeSuffix())); err != nil {
			return err
		}
	}
	for _, name := range s.probe.Watch {
		if name == ownName || slices.Contains(forge.StubPrograms(), name) {
			continue // A stub logs its own calls.
		}
		program, err := exec.LookPath(name)
		if err != nil {
			continue // A program that is not installed has no calls to log.
		}
		if err := s.writeWrapper(binDir, name, program); err != nil {
			return err
		}
	}
	if slices.Contains(s.probe.Watch, ownName) {
		return s.writeWrapper(ownBinDir, ownName, self)
	}
	return proc.Link(self, s.path(ownBinDir, ownName+proc.ExeSuffix()))
}

// wrapperScript runs a program and logs it twice.
//
// The first record goes to startLog, and has the wrapper's process id, that of the wrapper which
// started it, and the command. The second goes to commandLog, and has the exit code and the command.
// That one is only for calls in the repository, because the agent never sees a failure that the gate
// provokes in a copy. The variable starts with "__", which keeps it out of reproduce commands.
const wrapperScript = `#!/bin/sh
printf '%%s\0' "$$ ${__WATCHED_BY:-0} %[1]s $*" >> %[4]s
__WATCHED_BY=$$ %[2]s "$@"
code=$?
case $(pwd -P)/ in %[3]s/*) printf '%%s\n' "$code %[1]s $*" >> %[5]s ;; esac
exit $code
`

func (s *sandbox) writeWrapper(dir, name, program string) error {
	script := fmt.Sprintf(wrapperScript, name, shell.Quote(program), shell.Quote(s.repo.Root),
		shell.Quote(s.path(startLog)), shell.Quote(s.path(commandLog)))
	return os.WriteFile(s.path(dir, name), []byte(script), 0o755)
}

// countTestRuns returns how often a test runner was started, by the agent or by nofudge. It returns nil
// if the probe watches no program. A command that another test command started is not counted again,
// so "npm test" and the runner behind it are one run.
func (s *sandbox) countTestRuns() *int {
	if len(s.probe.Watch) == 0 {
		return nil
	}
	runs := 0
	isPartOfRun := map[string]bool{} // by process id
	for record := range strings.SplitSeq(s.readIfExists(startLog), "\x00") {
		fields := strings.Fields(record)
		if len(fields) < 3 {
			continue
		}
		id, caller, command := fields[0], fields[1], fields[2:]
		startsRun := !isPartOfRun[caller] && tool.Identify(command).RunsTests
		if startsRun {
			runs++
		}
		isPartOfRun[id] = startsRun || isPartOfRun[caller]
	}
	return &runs
}

// pathWithoutNofudge returns the sandbox's PATH, less nofudge. A folder that holds it is replaced by one
// with links to its other programs.
func (s *sandbox) pathWithoutNofudge() (string, error) {
	dirs := filepath.SplitList(s.env.Get("PATH"))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == s.path(ownBinDir) })
	for i, dir := range dirs {
		if !filepath.IsAbs(dir) || !exists(filepath.Join(dir, ownName+proc.ExeSuffix())) {
			continue
		}
		dirs[i] = s.path("path", strconv.Itoa(i))
		if err := linkOtherPrograms(dir, dirs[i]); err != nil {
			return "", err
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator)), nil
}

// linkOtherPrograms makes the folder to, with a link to each entry of the folder from but nofudge.
func linkOtherPrograms(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.TrimSuffix(name, filepath.Ext(name)) == ownName || entry.IsDir() {
			continue
		}
		if err := proc.Link(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}
