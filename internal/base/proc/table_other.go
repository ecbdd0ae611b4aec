//go:build unix && !linux

package proc

import (
	"os/exec"
	"strconv"
	"strings"
)

// adoptOrphans has no counterpart here: a daemon that leaves both its group and its parent is lost.
func adoptOrphans() {}

func childless() bool { return false }

func processes() []process {
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=").Output()
	var table []process
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) == 4 {
			pid, _ := strconv.Atoi(fields[0])
			parent, _ := strconv.Atoi(fields[1])
			group, _ := strconv.Atoi(fields[2])
			table = append(table, process{pid, parent, group, fields[3][0] == 'Z'})
		}
	}
	return table
}

func startTime(pid int) string {
	out, _ := exec.Command("ps", "-o", "lstart=", "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(out))
}

func hasEnded(pid int) bool {
	out, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return len(out) == 0 || strings.Contains(string(out), "Z")
}

// carries cannot see another process's environment here.
func carries(int, string) bool { return false }
