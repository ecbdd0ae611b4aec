package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Match is what a command line starts.
type Match struct {
	// Tool is never nil. All its fields are empty if the program is unknown.
	Tool *Tool
	// Command is the way in which the tool was started, and Name and Kind are those of the check.
	// All three are empty if the line is no check by itself, as with "npm test".
	Command    Command
	Name, Kind string
	// Args are the arguments without the words that name the check. After are those that follow these
	// words, or that follow the last test task of a build tool. For "go -C api test -v", Args is
	// "-C api -v" and After is "-v".
	Args, After []string
	// RunsTests is true if the line runs tests.
	RunsTests bool
	// ByName is true if only the name of a script or a task says so, as with "make test".
	ByName bool
}

// Identify says which tool a command line starts, and whether that runs tests. It looks through
// wrappers and interpreters, so "uv run python -m pytest -q" starts pytest.
func Identify(line []string) Match {
	words, _ := Unwrap(line)
	if len(words) == 0 {
		return Match{Tool: &Tool{}}
	}
	match := matchCommand(words)
	if match.Name == "" {
		match = matchIndirectRunner(words)
	}
	if match.Name == "" {
		match.Tool = Named(words[0])
	}
	if !match.RunsTests && isNamedForTests(match, words) {
		match.RunsTests = true
		match.ByName = true
	}
	return match
}

// matchCommand finds the command with the most words that fits: "ruff format" wins over "ruff".
func matchCommand(words []string) Match {
	var best Match
	for _, t := range all {
		for _, c := range t.Commands {
			if c.program() != words[0] || len(c.Typed) <= len(best.Command.Typed) {
				continue
			}
			if match, ok := t.match(c, words[1:]); ok {
				best = match
			}
		}
	}
	return best
}

// match reports whether the arguments of a command's program hold the other words of that command.
func (t *Tool) match(c Command, args []string) (Match, bool) {
	match := Match{Tool: t, Command: c, Name: c.name(), Kind: t.kindOf(c), After: args}
	for _, word := range strings.Fields(c.Typed)[1:] {
		at := slices.Index(match.After, word)
		if !strings.HasPrefix(word, "-") {
			at = t.firstOperand(match.After)
		}
		if at < 0 || match.After[at] != word {
			return Match{}, false
		}
		match.Args = append(match.Args, match.After[:at]...)
		match.After = match.After[at+1:]
	}
	match.Args = append(match.Args, match.After...)

	onlyAsks := slices.Contains(args, "--version") || slices.Contains(args, "--help")
	match.RunsTests = t.runsTests(c) && !onlyAsks
	if t.TestTasks != nil {
		last := t.lastTestTask(args)
		match.RunsTests = match.RunsTests && last >= 0
		match.After = args[last+1:]
	}
	return match, true
}

// firstOperand returns the index of the first argument that is no flag, or -1. A toolchain, as in
// "cargo +nightly test", counts as a flag.
func (t *Tool) firstOperand(args []string) int {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(t.LeadingFlags, arg):
			i++
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"):
			return i
		}
	}
	return -1
}

// lastTestTask returns the index of the last of the TestTasks among the arguments, or -1. A task may
// have its project in front, as in ":app:test". After -x, a task is left out and not run.
func (t *Tool) lastTestTask(args []string) int {
	for i, arg := range slices.Backward(args) {
		name := arg[strings.LastIndexByte(arg, ':')+1:]
		isLeftOut := i > 0 && args[i-1] == "-x"
		if slices.Contains(t.TestTasks, name) && !isLeftOut {
			return i
		}
	}
	return -1
}

// matchIndirectRunner finds a test runner whose name has a version, as in "go1.22 test", or that is
// given to an interpreter, as in "python manage.py test" and "node node_modules/jest/bin/jest.js".
func matchIndirectRunner(words []string) Match {
	program, args := withoutVersion(words[0]), words[1:]
	switch program {
	case "python":
		if at := pythonTarget(args); at >= 0 && path.Ext(args[at]) == ".py" {
			program, args = path.Base(args[at]), args[at+1:]
		}
	case "php":
		php := Tool{LeadingFlags: []string{"-d", "-c"}}
		if at := php.firstOperand(args); at >= 0 {
			program, args = strings.TrimSuffix(path.Base(args[at]), ".phar"), args[at+1:]
		}
	case "node":
		node := Tool{LeadingFlags: []string{"-r", "--require", "--import", "--loader"}}
		script := max(0, node.firstOperand(args))
		at := slices.IndexFunc(args[script:], func(arg string) bool { return strings.Contains(arg, "node_modules/") })
		if at >= 0 {
			at += script
			program, args = strings.TrimSuffix(path.Base(args[at]), path.Ext(args[at])), args[at+1:]
		}
	}
	if match := matchCommand(append([]string{program}, args...)); match.RunsTests {
		return match
	}
	return Match{}
}

// withoutVersion turns "python3.12" into "python".
func withoutVersion(program string) string { return strings.TrimRight(program, "0123456789.") }

func (c Command) name() string { return cmp.Or(c.Name, c.Typed) }

func (c Command) program() string {
	program, _, _ := strings.Cut(c.Typed, " ")
	return program
}

func (t *Tool) kindOf(c Command) string { return cmp.Or(c.Kind, t.Kind) }

// runsTests reports whether a command is that of a test runner. nofudge counts as a check of tests,
// but it only starts the project's own commands, and reports on them itself.
func (t *Tool) runsTests(c Command) bool {
	return t != &nofudge && (t.kindOf(c) == KindTests || c.AlsoTests)
}

// TestCommands lists a command line for each way to run tests with the tool.
func (t *Tool) TestCommands() []string {
	var lines []string
	for _, c := range t.Commands {
		if t.runsTests(c) {
			lines = append(lines, c.Typed)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	lines = append(lines, t.Aliases...)
	if t.TestTasks == nil {
		return lines
	}
	var withTasks []string
	for _, line := range lines {
		for _, name := range t.TestTasks {
			withTasks = append(withTasks, line+" "+name)
		}
	}
	return withTasks
}
