package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/stages"
)

type manifest struct {
	Scripts         map[string]any
	Dependencies    map[string]any
	DevDependencies map[string]any
}

func (f folder) manifest() (manifest, error) {
	var m manifest
	if f.first("package.json") == "" {
		return m, nil
	}
	if content, err := text.ReadWithinLimit(f.path("package.json")); err != nil {
		return m, fmt.Errorf("%w; name the command after --", errors.Unwrap(err))
	} else if err := json.Unmarshal([]byte(content), &m); err != nil {
		return m, fmt.Errorf("this is not valid JSON (%w); repair it, or name the command after --", err)
	}
	return m, nil
}

func node(f folder) (string, string, error) {
	m, err := f.manifest()
	script, _ := m.Scripts["test"].(string)
	// npm init writes a script that only fails.
	if err != nil || strings.TrimSpace(script) == "" || strings.Contains(script, "Error: no test specified") {
		return "", "package.json", err
	}
	if manager := f.packageManager(); manager != "bun" {
		return manager + " test", "package.json", nil
	}
	return "bun run test", "package.json", nil // "bun test" is Bun's own runner
}

// Exec returns the words with which the package manager of dir runs an installed tool.
func Exec(root, dir string) []string {
	switch (folder{root, dir}).packageManager() {
	case "pnpm":
		return []string{"pnpm", "exec"}
	case "yarn":
		return []string{"yarn", "run"}
	case "bun":
		return []string{"bunx"}
	}
	return []string{"npx"}
}

// DependsOn reports whether the package in dir, or one above it, depends on the named package.
func DependsOn(root, dir, name string) bool {
	for _, above := range (folder{root, dir}).upwards() {
		if m, err := above.manifest(); err == nil && (m.Dependencies[name] != nil || m.DevDependencies[name] != nil) {
			return true
		}
	}
	return false
}

func (f folder) packageManager() string {
	root := folder{f.root, "."}
	return stages.PackageManager(f.dir, func(file string) bool { return root.first(file) != "" }, root.read)
}
