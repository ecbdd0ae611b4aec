package proc

import (
	"os"
	"os/exec"
	"path/filepath"
)

// shellPath is the sh of Git for Windows, whose installer puts only git on PATH.
func shellPath() string {
	if git, err := exec.LookPath("git"); err == nil && !OnPath("sh") {
		for _, up := range []string{"..", "../.."} {
			sh := filepath.Join(filepath.Dir(git), up, "bin", "sh.exe")
			if _, err := os.Stat(sh); err == nil {
				return sh
			}
		}
	}
	return "sh"
}
