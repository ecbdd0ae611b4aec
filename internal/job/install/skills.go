package install

import (
	"os"
	"path/filepath"
	"slices"
)

// HasSkill reports whether the project or the user has a skill, for any host.
func HasSkill(root, name string) bool {
	home, _ := os.UserHomeDir() // without one, only the project counts
	return slices.ContainsFunc([]string{".agents", ".claude", ".codex", ".gemini", ".cursor", ".github", ".copilot", ".opencode", ".config/opencode"}, func(dir string) bool {
		return reader(root)(filepath.Join(dir, "skills", name, "SKILL.md")) != nil || reader(home)(filepath.Join(dir, "skills", name, "SKILL.md")) != nil
	})
}
