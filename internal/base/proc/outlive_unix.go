//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// EndLeftovers kills what a process that was itself killed has left running: the group of its last
// child, and whatever has the given NAME=value in its environment.
func EndLeftovers(last Child, mark string) {
	owned := last.Alive()
	for began, left := time.Now(), true; left && time.Since(began) < 2*grace; {
		left = false
		for _, p := range processes() {
			if !p.zombie && p.pid != os.Getpid() && (owned && p.group == last.Group || carries(p.pid, mark)) {
				left = true
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
				time.Sleep(time.Millisecond)
			}
		}
	}
}

// Detach starts a program that outlives this process, with its output in a file. It is no child of
// this one, so that a caller which ends a whole tree of processes leaves it alone.
func Detach(args []string, output *os.File) (Child, error) {
	cmd := exec.Command(shellPath(), append([]string{"-c", `"$@" >&2 & echo $!`, "sh"}, args...)...)
	cmd.Stderr, cmd.SysProcAttr = output, &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.Output()
	if err != nil {
		return Child{}, err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	return identify(pid), err
}
