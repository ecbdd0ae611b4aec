package text

import (
	"path/filepath"
	"strings"
)

// Under returns a path relative to a folder that holds it, with slashes. Any other path comes back
// as it is. Links are not followed.
func Under(folder, file string) (string, bool) {
	if rel, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return file, false
}

// IsAbsolute reports whether a path with slashes starts at a root or a drive, on any system.
func IsAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || len(file) > 2 && file[1:3] == ":/"
}
