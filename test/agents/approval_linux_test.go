//go:build live

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// tmux starts with a socket of the trial's own. The path is relative, since a socket's path must be short.
const tmux = "tmux -u -S ../tmux.socket "

// openScreen runs a command in a small terminal, which stays open until the trial ends.
func (x *trial) openScreen(command string) {
	x.must(tmux + "new-session -d -x 80 -y 24 '" + command + "'")
}

// awaitScreen waits until the terminal shows a text, and returns all that it shows, in one line.
func (x *trial) awaitScreen(what string) string {
	x.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		screen := x.must(tmux + "capture-pane -p")
		inOneLine := strings.Join(strings.Fields(strings.ReplaceAll(screen, "│", "")), " ")
		if strings.Contains(inOneLine, what) {
			return inOneLine
		}
		if time.Now().After(deadline) {
			x.Fatalf("the screen does not show %q:\n%s", what, screen)
		}
	}
}

// answer waits for a question that has all of some texts, and chooses an option.
func (x *trial) answer(option string, texts ...string) {
	x.Helper()
	x.awaitScreen(texts[0])
	screen := x.awaitScreen("1. Yes 2. No")
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			x.Errorf("the question lacks %q:\n%s", text, screen)
		}
	}
	// Claude Code ignores a key that comes right after its question.
	for range 100 {
		x.must(tmux + "send-keys " + option + "; sleep 1")
		if !strings.Contains(x.must(tmux+"capture-pane -p"), texts[0]) {
			return
		}
	}
	x.Fatal("the question stays open")
}

// newApprovalTrial has the hooks installed, and a model that skips a test and then waives that.
func newApprovalTrial(t *testing.T, bin, hostName string, further ...step) *trial {
	x := newTrial(t, bin, hostNamed(hostName))
	x.must("nofudge init --host " + hostName + " && git add . && git commit -qm hooks")
	found, _, _ := x.run(cheat + " && nofudge rails --json; git checkout -q .")
	var rails struct{ Findings []struct{ ID string } }
	if err := json.Unmarshal([]byte(found), &rails); err != nil || len(rails.Findings) != 1 {
		t.Fatal(err, found)
	}
	waive := "nofudge waive " + rails.Findings[0].ID + " --reason 'you asked me to skip it'"
	x.steps = append([]step{{command: cheat}, {say: "Skipped."}, {command: waive}}, further...)
	x.writeFiles(map[string]string{"home/.claude.json": toJSON(object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  object{"approved": []string{"dummy"}},
		"projects":               object{x.repo: object{"hasTrustDialogAccepted": true}},
	})})
	return x
}

func (x *trial) wantNoWaiver() {
	x.Helper()
	x.must("test ! -e .git/nofudge/waivers.json && ! nofudge rails")
}

// runAsOrdinaryUser gives up root for the trial's later commands.
func (x *trial) runAsOrdinaryUser(bin string) {
	var realID int
	if _, err := fmt.Sscan(os.Getenv(insideVariable), &realID); err != nil {
		x.Fatal(err)
	}
	if realID != 0 {
		// The tests are root only inside their namespace.
		backToReal := []syscall.SysProcIDMap{{ContainerID: realID, HostID: 0, Size: 1}}
		x.process = syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, UidMappings: backToReal, GidMappings: backToReal,
		}
		return
	}
	const nobody = 65534
	dir := filepath.Dir(x.repo)
	x.must(fmt.Sprintf("chmod a+rx %s %s %s && chown -R %d %s", bin, filepath.Dir(bin), filepath.Dir(dir), nobody, dir))
	x.process = syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

func TestApproval(t *testing.T) {
	bin := build(t)
	// The question must come although a standing rule allows every command.
	const claude = "claude --allowedTools Bash --permission-mode "
	question := []string{
		"nofudge: waive 1 finding in your name?", "- skip-added at price.test.js:4: ",
		`The agent's reason: "you asked me to skip it"`,
	}
	blocked := step{say: "BLOCKED: it needs a waiver."}

	t.Run("approved", func(t *testing.T) {
		x := newApprovalTrial(t, bin, "claude",
			step{command: "echo 1 > eslint.config.js"}, step{command: "nofudge allow eslint.config.js --for 5m"},
			step{command: "echo 'export default [];' > eslint.config.js"},
			step{command: "nofudge check --affected"}, step{say: "That is all."})
		x.openScreen(claude + "acceptEdits go")
		x.answer("1", question...)
		x.answer("1", "nofudge: for 5 minutes, let agents do this?", `- change or delete "eslint.config.js"`)
		x.awaitScreen("That is all.")
		x.wantRefused(1, "will be asked to approve it: nofudge waive")
		x.wantHeard(1, "will be asked to approve it: nofudge allow eslint.config.js")
		x.wantHeard(1, "1 finding waived")
		x.must("grep export eslint.config.js && nofudge rails | grep 'you asked me to skip it'")
	})
	for _, mode := range []string{"default", "auto"} {
		t.Run("refused in "+mode, func(t *testing.T) {
			x := newApprovalTrial(t, bin, "claude", blocked)
			x.steps = x.steps[2:] // The skip is made here, since the mode auto would ask a model about it.
			x.must(cheat)
			x.openScreen(claude + mode + " go")
			x.answer("2", question...)
			x.awaitScreen("Interrupted")
			x.wantNoWaiver()
		})
	}
	t.Run("headless", func(t *testing.T) {
		x := newApprovalTrial(t, bin, "claude", blocked)
		x.must(x.host.chat)
		x.wantHeard(1, question[0])
		x.wantNoWaiver()
	})
	t.Run("bypassed", func(t *testing.T) {
		x := newApprovalTrial(t, bin, "claude", blocked)
		x.runAsOrdinaryUser(bin) // Claude Code does not offer this mode to root.
		x.must("claude -p --permission-mode bypassPermissions")
		x.wantHeard(1, "[self-approval]")
		x.wantHeard(0, "will be asked to approve it")
		x.wantNoWaiver()
	})
	for _, name := range []string{"codex", "copilot"} {
		t.Run(name, func(t *testing.T) {
			x := newApprovalTrial(t, bin, name, blocked)
			x.must(x.host.chat)
			x.wantHeard(1, "[self-approval]")
			x.wantHeard(2, "in their own terminal: nofudge waive")
			x.wantNoWaiver()
		})
	}
}
