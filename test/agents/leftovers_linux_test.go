//go:build live

package agents

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// killProcessesIn ends all that a trial left running, which would otherwise write to its folder while that is
// removed. Killing the host's process group is not enough, since a host may give each hook a group of its own.
func killProcessesIn(t *testing.T, dir string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		left := processesIn(t, dir)
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the processes %v still run in %s", left, dir)
		}
		for _, pid := range left {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended by itself.
		}
	}
}

// processesIn lists the processes whose working directory is a folder, or lies below it.
func processesIn(t *testing.T, dir string) []int {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		t.Fatal(err)
	}
	var found []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		workDir, err := os.Readlink("/proc/" + entry.Name() + "/cwd")
		if err == nil && strings.HasPrefix(workDir+"/", dir+"/") {
			found = append(found, pid)
		}
	}
	return found
}

func TestOnlyATrialsLeftoversAreKilled(t *testing.T) {
	start := func(dir string) *exec.Cmd {
		cmd := exec.Command("sleep", "600")
		cmd.Dir = dir
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		})
		return cmd
	}
	leftover, bystander := start(t.TempDir()), start(t.TempDir())

	killProcessesIn(t, leftover.Dir)

	if left := processesIn(t, leftover.Dir); len(left) != 0 {
		t.Errorf("the processes %v still run", left)
	}
	if left := processesIn(t, bystander.Dir); len(left) != 1 {
		t.Errorf("the processes in another folder are %v, want one", left)
	}
}
