package locate

import (
	"os"
	"path/filepath"
	"strings"
)

// Resolve follows the links in a path, as far as it exists, and a last link that leads nowhere yet.
func Resolve(name string) string {
	rest := ""
	for hops := 0; hops < 40; {
		if found, err := filepath.EvalSymlinks(name); err == nil {
			return filepath.Join(found, rest)
		}
		dir, base := filepath.Split(strings.TrimRight(name, `/\`))
		if target, err := os.Readlink(name); err == nil {
			if hops++; !filepath.IsAbs(target) {
				target = dir + target
			}
			name = target
		} else if name, rest = dir, filepath.Join(base, rest); dir == "" {
			break
		}
	}
	return filepath.Join(name, rest)
}
