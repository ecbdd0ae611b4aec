package runner

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/report"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// nodeTest describes node --test.
func nodeTest() *Runner {
	return &Runner{
		Name: tool.NodeTest,

		recorder:    nodeRecorder(),
		read:        readEvents(tool.NodeTest),
		stepProgram: "node",

		program:          []string{"node"},
		pick:             pickNode,
		MeasuresLines:    true,
		label:            labelNode,
		openEndedWords:   nodeOpenEndedWords,
		SelectsByPattern: true,
		SelectsByPath:    true,
		TriesFaults:      true,

		IsolatesState:         true,
		SurvivesLoadErrors:    true,
		ReportsCancelledTests: true,
	}
}

// declaresNodeTests reports whether a script declares tests itself, and so runs them without --test.
func declaresNodeTests(script string) bool {
	const (
		maxSize  = 1 << 20
		imports  = `(?m)^(?:import\b|const\b|\}).*['"]node:test['"]`   // import test from 'node:test'
		declares = `(?m)^\s*(?:await )?(?:test|it|describe|suite)[(.]` // test('adds', …) or it.skip(…)
	)
	info, err := os.Stat(script)
	if err != nil || info.Size() > maxSize || strings.Contains(script, lang.NodeModules) {
		return false
	}
	source, err := os.ReadFile(script)
	if err != nil || !strings.Contains(string(source), "node:test") {
		return false
	}
	return regexp.MustCompile(imports).Match(source) && regexp.MustCompile(declares).Match(source)
}

// runNodeTest records a call of Node's own test runner, and adds a hook that writes its results.
func runNodeTest(s *shim) (int, error) {
	s.restoreEnv()
	version := nodeVersion(s)
	dir, err := os.Getwd()
	if err != nil || !supportsReporters(version) {
		return s.runTool()
	}
	args, resultsFile, err := s.recordCall(Call{Runner: tool.NodeTest, Dir: dir, Args: s.args, Version: version})
	if err != nil {
		return s.runUnrecorded(err)
	}

	options, rest := splitNodeArgs(args)
	inherited, _ := splitArgs(strings.Fields(s.env.Get("NODE_OPTIONS")), nodeValued)
	all := slices.Concat(inherited, options)
	mayHaveLoader := hasOption(all, "loader experimental-loader import r require experimental-*config-file env-file*")
	args = recordNodeReach(s, args, all, resultsFile)
	if s.capture.has(faultsFile) {
		args = append([]string{"--require=" + s.capture.path(hooksDir, "faults-node.cjs")}, args...)
	}
	// A second reporter is slow in Node 20, so there a hook listens to the runner instead.
	if majorVersion(version) == 20 && hasOption(options, "test") && !mayHaveLoader {
		s.args = append([]string{"--require", s.capture.path(hooksDir, "node20-listener.cjs")}, args...)
		s.env = s.env.With("NOFUDGE_NODE_RESULTS", resultsFile)
		return s.runTool()
	}

	reporter, err := nodeReporterURL(s.capture, resultsFile, mayHaveLoader)
	if err != nil {
		return s.runUnrecorded(err)
	}
	// The reporter writes its file itself, so that a process which exits early loses nothing.
	ours := []string{"--test-reporter=" + reporter, "--test-reporter-destination=stderr"}
	s.args = slices.Concat(args[:len(args)-len(rest)], defaultReporterArgs(all, version), ours, rest)
	return s.runTool()
}

// recordNodeReach returns the arguments with the hook that records what each test file reaches, if the run
// is to record that. Node passes the hook on to the process of each file.
func recordNodeReach(s *shim, args []string, options []option, resultsFile string) []string {
	// With these, Node's first process may run the project's code too, and nothing there is recorded.
	const sharesCode = "test-global-setup test-isolation experimental-test-isolation experimental-*config-file"
	if !s.capture.has(reachFile) || hasOption(options, sharesCode) {
		return args
	}
	job, _ := json.Marshal(map[string]string{"results": resultsFile}) // it is text
	s.env = s.env.With("NOFUDGE_REACH", string(job))
	return append([]string{"--require", s.capture.path(hooksDir, "reach-preload.cjs")}, args...)
}

// supportsReporters reports whether a version of Node is 18.17 or a later 18, or at least 20.
func supportsReporters(version string) bool {
	return majorVersion(version) >= 20 || regexp.MustCompile(`^v18\.(?:1[7-9]|2\d)\.`).MatchString(version)
}

// defaultReporterArgs spells out the reporter and the destination that Node would use by default.
// Naming any reporter turns the default off, and reporters pair up with destinations by position.
func defaultReporterArgs(options []option, version string) []string {
	var args []string
	if !hasOption(options, "test-reporter") {
		reporter := "tap"
		if majorVersion(version) >= 23 || stdoutIsTerminal() {
			reporter = "spec"
		}
		args = append(args, "--test-reporter="+reporter)
	}
	if !hasOption(options, "test-reporter-destination") {
		args = append(args, "--test-reporter-destination=stdout")
	}
	return args
}

func stdoutIsTerminal() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// nodeReporterURL returns the URL of a module that starts the hook. Node imports a data URL in half the
// time that a file takes, but a project's own loader may expect a file.
func nodeReporterURL(capture captureDir, resultsFile string, mayHaveLoader bool) (string, error) {
	paths, _ := json.Marshal([]string{capture.path(hooksDir, "node-reporter.cjs"), resultsFile}) // they are text
	module := "import{createRequire}from'node:module';" +
		"const[hook,results]=" + string(paths) + ";" +
		"export default createRequire(hook)(hook)(results)"
	if !mayHaveLoader {
		return "data:text/javascript," + url.PathEscape(module), nil
	}
	file := capture.path(hooksDir, filepath.Base(resultsFile)+".mjs")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	return address.String(), os.WriteFile(file, []byte(module), 0o600)
}

// nodeVersion returns the version of the real Node. A version that cannot be had is empty, and is treated
// as an old one.
func nodeVersion(s *shim) string {
	if version := nodeVersionFromHeader(s.tool); version != "" {
		return version
	}
	cmd := exec.Command(s.tool, "--version")
	cmd.Env = s.env
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// nodeVersionFromHeader reads the C header that Node is installed with, which is much quicker than
// starting Node. It returns "" if there is none, and for a Node in /usr/bin.
func nodeVersionFromHeader(program string) string {
	program, err := filepath.EvalSymlinks(program)
	if err != nil || strings.HasPrefix(program, "/usr/bin/") {
		return ""
	}
	header, _ := os.ReadFile(filepath.Join(filepath.Dir(program), "..", "include", "node", "node_version.h"))
	match := regexp.MustCompile(`NODE_MAJOR_VERSION (\d+)\s+#define NODE_MINOR_VERSION (\d+)`).FindSubmatch(header)
	if match == nil {
		return ""
	}
	return "v" + string(match[1]) + "." + string(match[2]) + ".x"
}

// nodeNotReproduced lists the options that choose tests or write reports.
const nodeNotReproduced = "test-reporter* test-name-pattern test-skip-pattern test-shard test-coverage-* " +
	"experimental-test-coverage test-update-snapshots"

func pickNode(s *Suite, picked []result.Test) []string {
	options, rest := splitNodeArgs(s.Args)
	args := omitOptions(options, nodeNotReproduced)
	if !hasOption(options, "test") {
		args = append(args, "--test")
	}
	files := s.filesOf(picked)
	if files == nil {
		return append(args, rest...)
	}

	failedAsFile := func(t result.Test) bool { return t.Selector == report.WholeFile }
	if !picksWholeFile(picked) && !slices.ContainsFunc(picked, failedAsFile) {
		var patterns []string
		for _, t := range picked {
			for _, name := range nodeNamesToMatch(s, t) {
				patterns = append(patterns, escapeJS(name))
			}
		}
		slices.Sort(patterns)
		args = append(args, "--test-name-pattern="+matchExactly(slices.Compact(patterns)))
	}
	for _, file := range files {
		if majorVersion(s.Version) >= 21 { // Node reads each file's name as a glob
			file = regexp.MustCompile(`[\[*?(]`).ReplaceAllString(file, "[$0]")
		}
		args = append(args, file)
	}
	return args
}

// nodeNamesToMatch returns the names that a pattern must match for Node to run a test. A subtest runs only
// inside its parent, so the parent has to match. From version 22 on, Node matches a test's name together
// with those of its suites. Earlier versions match the name of each test and subtest by itself.
func nodeNamesToMatch(s *Suite, t result.Test) []string {
	outermostTest := min(t.Depth, len(t.Title)-1)
	if majorVersion(s.Version) >= 22 {
		return []string{strings.Join(t.Title[:outermostTest+1], " ")}
	}
	return t.Title[outermostTest:]
}

func labelNode(s *Suite, t result.Test) string { return strings.Join(nodeNamesToMatch(s, t), "\x00") }

// nodeOpenEndedWords lets a user add flags at the end of a command. Node takes flags only before the file,
// so a shell moves them into place.
func nodeOpenEndedWords(t result.Test, program, args []string) []string {
	last := len(args) - 1
	if t.File == "" || !strings.HasSuffix(args[last], path.Ext(t.File)) {
		return slices.Concat(program, args)
	}
	script := shell.Join(program...) + ` "$@" ` + shell.Quote(args[last])
	return slices.Concat([]string{"sh", "-c", script, "sh"}, args[:last])
}
