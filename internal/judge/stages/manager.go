package stages

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// PackageManager is the one that the nearest package.json names, or whose lock file is nearest.
func PackageManager(dir string, has func(file string) bool, read func(file string) string) string {
	for ; ; dir = path.Dir(dir) {
		var manifest struct{ PackageManager string }
		_ = json.Unmarshal([]byte(read(path.Join(dir, "package.json"))), &manifest) // a broken one names no manager
		if name, _, _ := strings.Cut(manifest.PackageManager, "@"); text.OneOf(name, "npm pnpm yarn bun") {
			return name
		}
		for _, lock := range [][2]string{
			{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"package-lock.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
		} {
			if has(path.Join(dir, lock[0])) {
				return lock[1]
			}
		}
		if dir == path.Dir(dir) {
			return "npm"
		}
	}
}
