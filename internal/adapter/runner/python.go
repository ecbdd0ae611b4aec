package runner

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
)

// pythonShims are Python, and the tools that start a Python of their own choosing.
func pythonShims() []string {
	return []string{"python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pipenv", "pdm", "hatch"}
}

func (s *shim) runPython(name string) (int, error) {
	s.env = s.withPythonHook(s.env)
	for _, arg := range s.args {
		if !strings.HasPrefix(name, "python") || !strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, "mcWX") {
			break
		}
		if strings.ContainsAny(arg, "IES") { // the hook will not load, so it cannot clean up after itself
			s.leave()
		}
	}
	return s.replace()
}

// withPythonHook makes Python load the hook as its sitecustomize. If a script later resets
// PYTHONPATH, the hook is simply not found, so nothing can break.
func (c capture) withPythonHook(env proc.Env) proc.Env {
	hook, current := c.path(hooksDir, "python"), env.Get("PYTHONPATH")
	if slices.Contains(filepath.SplitList(current), hook) {
		return env
	}
	return env.With("PYTHONPATH", prepend(hook, current))
}

// bypassesPythonShims reports whether a command is likely to start Python by its path, and can be
// given the hook from the start. It cannot when it tests whether PYTHONPATH is set.
func bypassesPythonShims(command, dir string) bool {
	makefile, _ := os.ReadFile(filepath.Join(dir, "Makefile")) // there may be none
	script := command + string(makefile)
	for _, test := range []string{"PYTHONPATH ?=", "PYTHONPATH?=", "{PYTHONPATH:", "{PYTHONPATH-"} {
		if strings.Contains(script, test) {
			return false
		}
	}
	return strings.Contains(script, "/python") || strings.Contains(script, "/pytest") || strings.Contains(script, "python3.") ||
		isVirtualEnv(filepath.Join(dir, ".venv")) || isVirtualEnv(filepath.Join(dir, "venv"))
}

func isVirtualEnv(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil
}

const (
	// pytestIncidental are the options that choose tests or write reports, and so are not reproduced.
	pytestIncidental = pytestValued + " x exitfirst lf last-failed ff failed-first sw stepwise cov-* self-contained-html q v vv"
	pytestValued     = "k deselect maxfail n numprocesses dist junitxml junit-xml html cov cov-report cov-config cov-fail-under durations"
)

func pickPytest(s *Suite, picked []result.Test) []string {
	// Words that are left are values of options which only a plugin knows, and stay in place.
	var args []string
	for i := 0; i < len(s.Options); i++ {
		word := s.Options[i]
		name := option{word}.name()
		switch {
		case !strings.HasPrefix(word, "-") || !listed(pytestIncidental, name):
			args = append(args, word)
		case listed(pytestValued, name) && !strings.Contains(word, "=") && i+1 < len(s.Options) && !strings.HasPrefix(s.Options[i+1], "-"):
			i++
		}
	}
	if s.files(picked) == nil {
		return args
	}
	// The tests come first, so that no option can take one for its value.
	return append(distinct(picked, func(t result.Test) string {
		if t.Fault {
			return s.relative(t.File)
		}
		return s.relative(t.File) + "::" + strings.Join(t.Title, "::")
	}), args...)
}

func pickUnittest(_ *Suite, picked []result.Test) []string {
	return distinct(picked, func(t result.Test) string { return t.Selector })
}

// withImportRoot adds the folder from which discovery imported t's module to the call's variables.
func withImportRoot(s *Suite, t result.Test) []string {
	module := strings.TrimSuffix(s.relative(t.File), ".py")
	for name := strings.ReplaceAll(t.Selector, ".", "/"); name != "." && name != "/"; name = path.Dir(name) {
		if root, found := strings.CutSuffix(module, "/"+name); found {
			env := proc.Env(s.Env)
			return env.With("PYTHONPATH", prepend(root, env.Get("PYTHONPATH")))
		}
	}
	return s.Env
}

// DropBytecode removes the compiled copies of a Python file that has changed. Python compares only
// whole seconds and sizes, so after a quick edit it could run the old code.
func DropBytecode(root, file string) {
	stem, isPython := strings.CutSuffix(path.Base(file), ".py")
	if !isPython {
		return
	}
	cache := filepath.Join(root, path.Dir(file), "__pycache__")
	entries, _ := os.ReadDir(cache) // there may be none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stem+".") && strings.HasSuffix(entry.Name(), ".pyc") {
			_ = os.Remove(filepath.Join(cache, entry.Name())) // it is only a cache
		}
	}
}
