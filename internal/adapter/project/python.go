package project

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func python(f folder) (string, string, error) {
	// A tests folder is not a project; the folder above it is.
	if name := path.Base(f.dir); name == "tests" || name == "test" {
		return "", "", nil
	}
	tests := slices.Concat(f.glob("test_*.py"), f.glob("*_test.py"), f.glob("tests/test_*.py"), f.glob("tests/*_test.py"), f.glob("test/test_*.py"))
	file := f.first("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")
	for _, name := range []string{"pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "requirements-dev.txt", "requirements.txt", "Pipfile"} {
		if file == "" && strings.Contains(f.read(name), "pytest") {
			file = name
		}
	}
	named := file != ""
	manifest := f.first("pyproject.toml", "setup.py", "setup.cfg")
	switch {
	case named:
	case manifest != "" && (len(tests) > 0 || f.first("tests", "test") != ""):
		file = manifest
	case len(tests) > 0 && f.dir == ".":
		file = tests[0]
	default:
		return "", "", nil
	}
	launcher, own := f.pythonLauncher()
	hasPytest := installed("pytest")
	if own {
		hasPytest = len(f.glob(path.Dir(launcher)+"/pytest*")) > 0
	}
	switch {
	case !named && !hasPytest && len(tests) > 0 && strings.Contains(f.read(tests[0]), "unittest"):
		if dir := path.Dir(tests[0]); dir != "." && f.first(dir+"/__init__.py") == "" {
			return launcher + " -m unittest discover -s " + dir, file, nil
		}
		return launcher + " -m unittest", file, nil
	case !own && !hasPytest, !own && !samePrefix("pytest", launcher):
		return "pytest", file, nil // it exits 127 when missing, which is the environment's fault
	}
	return launcher + " -m pytest", file, nil
}

// pythonLauncher returns the words that start the project's Python, and whether it has one of its own.
func (f folder) pythonLauncher() (launcher string, own bool) {
	for _, manager := range [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile.lock", "pipenv"}} {
		if f.first(manager[0]) != "" && installed(manager[1]) {
			return manager[1] + " run python", true
		}
	}
	if venv := f.first(".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe"); venv != "" {
		return venv, true
	}
	if !installed("python3") && installed("python") {
		return "python", false
	}
	return "python3", false
}

// samePrefix reports whether two tools on PATH lie in one folder, and so belong to one installation.
func samePrefix(a, b string) bool {
	first, _ := exec.LookPath(a)
	second, _ := exec.LookPath(b)
	return filepath.Dir(first) == filepath.Dir(second)
}
