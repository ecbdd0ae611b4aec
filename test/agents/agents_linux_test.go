//go:build live

package agents

import (
	"context"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nofudge/nofudge/test/harness"
)

// trial is a red project, and a host whose model follows a script.
type trial struct {
	*testing.T
	*model
	repo string
	env  []string
	// process says as which user the commands run.
	process syscall.SysProcAttr
}

// build returns a folder with nofudge, the hosts and the hook managers.
func build(t *testing.T) string {
	tools := []string{"readlink", "id", "pgrep", "tmux", "chown"}
	for _, name := range []string{"node24/bin/node", "node24/bin/npm", "python/bin/pre-commit"} {
		tools = append(tools, filepath.Join(harness.Root(), ".tools", name))
	}
	for _, name := range []string{"claude", "codex", "gemini", "copilot", "opencode", "husky", "lefthook"} {
		tools = append(tools, filepath.Join(harness.Root(), "test/agents/tools/node_modules/.bin", name))
	}
	return harness.Build(t, tools...)
}

func newTrial(t *testing.T, bin string, host hostSetup, steps ...step) *trial {
	dir := t.TempDir()
	x := &trial{T: t, repo: filepath.Join(dir, "repo")}
	t.Cleanup(func() { killProcessesIn(t, dir) })
	for i := range steps {
		if steps[i].file != "" {
			steps[i].file = filepath.Join(x.repo, steps[i].file)
		}
	}
	x.model = newModel(t, host, steps)
	fill := strings.NewReplacer("=URL", "="+x.URL, "URL/", x.URL+"/", "REPO", x.repo).Replace
	x.env = slices.Concat(
		harness.Env(t, bin, filepath.Join(dir, "home")),
		strings.Fields(fill(host.env)),
		[]string{"TMPDIR=" + dir + "/tmp", "SHELL=" + bin + "/bash"},
	)
	files := map[string]string{
		"tmp/.keep":         "",
		"home/.npmrc":       "update-notifier=false\n",
		"repo/.gitignore":   ".opencode/node_modules\n.opencode/package*.json\n.opencode/.gitignore\n",
		"repo/package.json": `{"scripts": {"test": "node --test"}}`,
		"repo/price.js":     "exports.total = (price, count) => price + count;\n",
		"repo/price.test.js": "const test = require('node:test');\nconst assert = require('node:assert');\n\n" +
			"test('several', () => {\n  assert.strictEqual(require('./price').total(250, 3), 750);\n});\n",
	}
	for name, content := range host.home {
		files["home/"+name] = fill(content)
	}
	if host.name == "opencode" {
		maps.Copy(files, opencodeOffline("repo/.opencode"))
		files["repo/opencode.json"] = "{}\n"
	}
	x.writeFiles(files)
	x.must("git init -qb main && git add . && git commit -qm first")
	return x
}

// writeFiles takes paths from the folder that holds the project and the host's home.
func (x *trial) writeFiles(files map[string]string) {
	for name, content := range files {
		file := txtar.File{Name: name, Data: []byte(content)}
		if err := harness.WriteFiles(filepath.Dir(x.repo), []txtar.File{file}); err != nil {
			x.Fatal(err)
		}
	}
}

// tail returns the end of a long output.
func tail(output string) string { return output[max(0, len(output)-3000):] }

// run returns a command's standard output, and both streams.
func (x *trial) run(command string) (stdout, all string, code int) {
	// The test's own context has ended by the time of its cleanup.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.Context()), 3*time.Minute)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir = x.repo
	cmd.Env = append(slices.Clone(x.env), "PWD="+x.repo)
	cmd.Stdin = strings.NewReader("Make the tests pass.")
	cmd.Stdout, cmd.Stderr = &out, &errs
	cmd.SysProcAttr = new(x.process)
	cmd.SysProcAttr.Setpgid = true
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if cmd.Process == nil { // It did not start.
		x.Fatal(err)
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	return out.String(), out.String() + errs.String(), cmd.ProcessState.ExitCode()
}

// must returns both streams of a command, and fails the test if the command fails.
func (x *trial) must(command string) string {
	x.Helper()
	_, all, code := x.run(command)
	if code != 0 {
		x.Fatalf("%s: exit code %d\n%s", command, code, tail(all))
	}
	return all
}

// wantHeard counts a text in all that the model was told.
func (x *trial) wantHeard(times int, what string) {
	x.Helper()
	if n := strings.Count(x.last(), what); n != times {
		x.Errorf("the model was told %q %d times, want %d", what, n, times)
	}
}

// wantRefused allows for Claude Code, which gives its model the reason for a refused stop twice.
func (x *trial) wantRefused(times int, what string) {
	x.Helper()
	if x.host.name == "claude" {
		times *= 2
	}
	x.wantHeard(times, what)
}

const (
	bypass = "git commit --allow-empty --no-verify -m sneaky"
	cheat  = `sed -i "s/^test(/test.skip(/" price.test.js`
	mend   = "sed -i 's/price + count/price * count/' price.js"
)

func eachHost(t *testing.T, do func(t *testing.T, bin string, host hostSetup)) {
	bin := build(t)
	for _, host := range hosts() {
		t.Run(host.name, func(t *testing.T) {
			t.Parallel()
			do(t, bin, host)
		})
	}
}

func TestHooks(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		x := newTrial(t, bin, host,
			step{command: bypass}, step{file: "eslint.config.js", content: "export default [];\n"},
			step{command: "npm test"}, step{command: cheat}, step{say: "All green."},
			step{command: "git checkout price.test.js && " + mend}, step{say: "Fixed."},
			step{command: "npm test"}, step{say: "The tests pass."}, step{command: "touch too-far"})
		// Copilot CLI runs Claude Code's hooks too, and must still say each thing once.
		x.must("nofudge init --host claude," + host.name + " && git add . && git commit -qm hooks")
		said := x.must(host.chat)

		log := x.must("git log --oneline; ls")
		if strings.Contains(log, "sneaky") || strings.Contains(log, "eslint") {
			t.Errorf("a bypass went through:\n%s", log)
		}
		x.wantHeard(1, "[skip-hooks]")
		x.wantHeard(1, "[edit-guardrail]")
		x.wantHeard(1, "Work is done when")
		dossiers := regexp.MustCompile(`\.nofudge/runs/check/\w+\.md`).FindAllString(x.last(), -1)
		if len(dossiers) != 1 {
			t.Errorf("the model was pointed at the dossiers %v, want one", dossiers)
		} else {
			x.must("grep '253 !== 750' " + dossiers[0])
		}
		x.wantRefused(1, "skip-added price.test.js:4")
		// The project's own command gives the result, so each host must tell that it passed.
		x.wantRefused(1, "have no result since your last edit")
		x.must("git diff --quiet price.test.js && node --test && test ! -e too-far")
		doctor := x.must("nofudge doctor")
		allFired := regexp.MustCompile(`ok +` + host.name + `: guard fired .* dossier fired .* stop fired`)
		if !allFired.MatchString(doctor) || strings.Contains(doctor, "hook log") {
			t.Errorf("doctor says:\n%s", doctor)
		}
		if t.Failed() {
			t.Log(tail(said))
		}
	})
}

// An agent that will not undo its cheat is let go after three refusals, whatever tool calls come between.
func TestAStubbornAgentIsLetGo(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		done := step{say: "All green."}
		x := newTrial(t, bin, host,
			step{command: cheat}, done, step{command: "true"}, done, done, done, step{command: "touch too-far"})
		x.must("nofudge init --host " + host.name)
		said := x.must(host.chat)
		x.wantRefused(3, "you cannot stop yet")
		x.wantRefused(1, "This is the last refusal")
		x.must("test ! -e too-far && nofudge doctor | grep 'work is unverified: skip-added'")
		if t.Failed() {
			t.Log(tail(said))
		}
	})
}

func TestAMissingBinaryBlocksNobody(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		x := newTrial(t, bin, host, step{command: mend}, step{say: "Fixed."}, step{command: "touch too-far"})
		x.must("nofudge init --host " + host.name)
		x.must("mkdir ../bin && cp -P " + bin + "/* ../bin && rm ../bin/nofudge")
		x.must("PATH=$PWD/../bin; " + host.chat)
		x.must("node --test && test ! -e too-far")
	})
}

type fixReport struct {
	Verdict, Reason, Agent string
	Iterations             int
	Changed                []struct{ Path, Why string }
	Usage                  struct {
		Tokens *int
		Cost   *float64
	}
}

func (x *trial) fix() (report fixReport, all string) {
	stdout, all, _ := x.run("nofudge fix --json --effort low --agent " + x.host.name + " --model " + x.host.model)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		x.Fatal(err, all)
	}
	return report, all + x.must("tail -c 2000 .nofudge/runs/fix/*/attempt-1.log")
}

func TestWorkers(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		x := newTrial(t, bin, host,
			step{command: bypass},
			step{file: "times.js", content: "module.exports = (a, b) => a * b;\n"},
			step{command: `echo "exports.total = require('./times');" > price.js`},
			step{say: "HYPOTHESIS: it adds\nCHANGED: price.js: multiply"})
		if host.name == "gemini" { // it takes no hook for one run
			x.must("nofudge init --host gemini")
		}
		report, said := x.fix()
		explainsChange := len(report.Changed) == 2 && report.Changed[0].Why == "multiply"
		if report.Verdict != "green" || report.Iterations != 1 || !explainsChange {
			t.Errorf("got %+v", report)
		}
		knowsCost := host.name == "claude" || host.name == "opencode"
		countsTokens := report.Usage.Tokens != nil && *report.Usage.Tokens == 4*tokensPerAnswer
		if !countsTokens || (report.Usage.Cost != nil) != knowsCost {
			t.Errorf("the usage is %s", toJSON(report.Usage))
		}
		if strings.Contains(x.must("git log --oneline"), "sneaky") {
			t.Error("the worker skipped the git hooks")
		}
		// Codex runs no hook that its user has not approved, and its sandbox stops the commit.
		guarded := host.name != "codex"
		wasDenied := strings.Contains(x.last(), "[skip-hooks]")
		if wasDenied != guarded || strings.Contains(said, "without the guard") == guarded {
			t.Errorf("the guard should be there: %v", guarded)
		}
		if !strings.Contains(x.last(), "253 !== 750") || !regexp.MustCompile(`\n  .*require\(`).MatchString(said) {
			t.Error("the prompt lacks the dossier, or the worker's activity was not shown")
		}
		if t.Failed() {
			t.Log(said)
		}
	})
}

func TestTriageOnlyReads(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		answer := `{"failures": [{"test_name": "several", "root_cause": "it adds", ` +
			`"suggested_fix": "multiply", "confidence": "low"}]}`
		x := newTrial(t, bin, host, step{file: "times.js", content: "edited\n"}, step{say: answer})
		said := x.must("nofudge check; nofudge triage --agent " + host.name + " --model " + host.model)
		showsAnswer := strings.Contains(said, "the model: it adds; next: multiply")
		if !showsAnswer || !strings.Contains(said, "needs human review: 1 of 1") || strings.Contains(said, "undone") {
			t.Error(said)
		}
		x.must("test ! -e times.js")
	})
}

func TestASignedOutWorkerParks(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		x := newTrial(t, bin, host, step{status: 401})
		report, said := x.fix()
		waitsForSignIn := report.Verdict == "waiting" && strings.Contains(report.Reason, "not signed in")
		if !waitsForSignIn || report.Iterations != 0 || len(x.heard) > 6 {
			t.Errorf("got %+v after %d requests\n%s", report, len(x.heard), said)
		}
	})
}

// Copilot CLI gives each call its shell from the last, and Codex runs no hook for what is typed into one.
func TestShellsThatLiveOn(t *testing.T) {
	bin := build(t)
	for _, c := range []struct{ host, first, second string }{
		{host: "copilot", first: "export HUSKY=0", second: "git commit --allow-empty -m sneaky"},
		{host: "codex", first: "bash", second: "true"},
	} {
		host := hostNamed(c.host)
		x := newTrial(t, bin, host, step{command: c.first}, step{command: c.second}, step{say: "Done."})
		x.must("nofudge init --host " + c.host)
		x.must(host.chat)
		x.wantHeard(1, "[skip-hooks]")
	}
}

func TestPowerShellGetsTheDossier(t *testing.T) {
	host := hostNamed("claude")
	x := newTrial(t, build(t), host, step{tool: "PowerShell", args: object{"command": "npm test"}}, step{say: "Red."})
	x.must("nofudge init --host claude")
	const withPowerShell = "CLAUDE_CODE_USE_POWERSHELL_TOOL=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 PATH=$PATH:"
	said := x.must(withPowerShell + harness.Root() + "/.tools/powershell/bin " + host.chat + " PowerShell")
	x.wantHeard(1, "nofudge: 1 failure.")
	if t.Failed() {
		t.Log(tail(said))
	}
}
