package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant whose own parent ends, so that a
// daemon cannot slip out of the tree.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// childless reports whether this process has no child at all. Since orphans are adopted, it then
// has no descendant either, and the process table need not be read.
func childless() bool {
	var info unix.Siginfo
	return errors.Is(unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil), unix.ECHILD)
}

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var table []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if fields := stat(pid); fields != nil {
			parent, _ := strconv.Atoi(fields[1])
			group, _ := strconv.Atoi(fields[2])
			table = append(table, process{pid, parent, group, fields[0] == "Z"})
		}
	}
	return table
}

// startTime is the boot and the clock tick at which a process started.
func startTime(pid int) string {
	fields := stat(pid)
	if fields == nil {
		return ""
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(boot)) + "+" + fields[19]
}

// stat returns the fields of /proc/PID/stat that follow the command's name.
func stat(pid int) []string {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return nil
	}
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 {
		return nil
	}
	return fields
}

func hasEnded(pid int) bool {
	fields := stat(pid)
	return fields == nil || fields[0] == "Z"
}

// carries reports whether a process was started with an entry in its environment.
func carries(pid int, entry string) bool {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // another user's is not ours
	return strings.Contains("\x00"+string(data), "\x00"+entry+"\x00")
}
