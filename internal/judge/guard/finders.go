package guard

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// foundMark starts the name of a file that a sweep came upon, and that the command does not name itself.
const foundMark = "/./"

// find follows what find does to the guardrails that it would come upon, and prints them.
func (s *shell) find(args []string) string {
	for len(args) > 0 && text.OneOf(args[0], "-L -H -P") {
		args = args[1:]
	}
	at := slices.IndexFunc(append(slices.Clone(args), "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	starts, tests := args[:at], args[at:]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	var found []string
	for _, word := range starts {
		for _, start := range s.glob(s.dir, word) {
			start = s.Resolve(start)
			for _, file := range append(s.guardrailsUnder(start), start) {
				// Whatever selects a folder selects what it holds.
				for part := file; len(part) >= len(start) && len(part) > 1 && s.kindOf(file) != ""; part = path.Dir(part) {
					if info := s.Stat(part); info != nil && selects(tests, strings.TrimSuffix(word, "/")+part[len(start):], info.IsDir(), info.Size() == 0) && (part == file || slices.Contains(tests, "-name")) {
						found = append(found, map[bool]string{true: foundMark[:2]}[len(start) <= len(s.Root)]+part)
					}
				}
			}
		}
	}
	for i, test := range tests {
		if test == "-delete" {
			s.Opaque = true
			s.each(found, "remove", s.write)
		} else if text.OneOf(test, "-exec -execdir -ok") {
			end := slices.IndexFunc(append(slices.Clone(tests[i:]), ";"), func(arg string) bool { return arg == ";" || arg == "+" })
			s.runForEach(tests[i+1:i+end], "{}", append(found, unknown))
		}
	}
	return strings.Join(append(found, unknown), "\n") + "\n"
}

// selects reports whether a file passes the tests of find. One that it does not know is passed,
// unless it asks for a size or an age, which suggests a clean-up.
func selects(tests []string, file string, isFolder, isEmpty bool) bool {
	passed, anyPassed, negate := true, false, false
	for i := 0; i < len(tests); i++ {
		test, value, holds := tests[i], append(tests[i+1:len(tests):len(tests)], "")[0], true
		switch test {
		case "!", "-not":
			negate = true
			continue
		case "-o", "-or":
			anyPassed, passed = anyPassed || passed, true
			continue
		case "-prune":
			if passed {
				return false
			}
		case "-name", "-iname":
			holds = matches(strings.ToLower(value), strings.ToLower(path.Base(file)))
		case "-path", "-ipath", "-wholename":
			holds = matches(strings.ReplaceAll(value, "/", "\x00"), strings.ReplaceAll(file, "/", "\x00"))
		case "-type":
			holds = strings.Contains(value, map[bool]string{true: "d", false: "f"}[isFolder])
		case "-maxdepth":
			depth, _ := strconv.Atoi(value) // find refuses any other value
			holds = !strings.HasPrefix(file, ".") || strings.Count(file, "/") <= depth || strings.HasPrefix(file, ".g") || strings.HasPrefix(file, ".h")
		case "-empty":
			holds = isEmpty && !isFolder
		case "-size", "-mtime", "-mmin", "-newer", "-regex":
			holds = negate
		case "-exec", "-execdir", "-ok", "-delete":
			return anyPassed || passed
		default:
			continue
		}
		passed, negate = passed && holds != negate, false
	}
	return anyPassed || passed
}

// listed prints the files that ls is given.
func (s *shell) listed(args []string) string {
	var names []string
	s.each(sortArguments(args, "").operands, "", func(file, _ string) {
		if info := s.Stat(file); info != nil && !info.IsDir() {
			names = append(names, foundMark+file[1:])
		}
	})
	return strings.Join(append(names, unknown), "\n") + "\n"
}

// searched prints the guardrails that grep -l would name. skipsHidden is for ripgrep.
func (s *shell) searched(args []string, skipsHidden bool) string {
	a := sortArguments(args, "-e -g -t -m -A -B -C --include --exclude --exclude-dir --glob --type")
	patterns, paths := a.values("-e"), a.operands
	if len(patterns) == 0 && len(paths) > 0 {
		patterns, paths = paths[:1], paths[1:]
	}
	if !a.has("-l --files-with-matches") || len(patterns) == 0 || a.has("-t --type") {
		return unknown
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var names []string
	s.each(paths, "", func(start, _ string) {
		start = s.Resolve(start)
		for _, file := range append(s.guardrailsUnder(start), start) {
			named := func(options string) bool {
				return slices.ContainsFunc(a.values(options), func(glob string) bool {
					return slices.ContainsFunc(strings.Split(file[len(start):], "/"), func(part string) bool { return matches(glob, part) })
				})
			}
			left := skipsHidden && !a.has("--hidden") && strings.Contains(file[len(start):], "/.") || strings.Contains(file[len(start):], "/.git/") ||
				named("--exclude --exclude-dir") || a.has("--include -g --glob") && !named("--include -g --glob")
			if !left && s.kindOf(file) != "" && strings.Contains(s.Read(file), patterns[0]) {
				names = append(names, foundMark+file[1:])
			}
		}
	})
	return strings.Join(append(names, unknown), "\n") + "\n"
}
