package project

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// specKit reads a verify target from a Spec Kit registry, or from a workflow that it lists.
func specKit(f folder) (string, string, error) {
	for _, file := range []string{".specify/workflow-registry.json", ".specify/workflows/workflow-registry.json"} {
		if f.first(file) == "" {
			continue
		}
		var registry map[string]any
		if err := json.Unmarshal([]byte(f.read(file)), &registry); err != nil {
			return "", file, fmt.Errorf("this is not valid JSON (%w); repair it, or name the command after --", err)
		}
		targets, _ := registry["targets"].(map[string]any)
		for _, target := range []any{registry["verify"], targets["verify"]} {
			if command, ok := target.(string); ok && command != "" {
				return command, file, nil
			}
		}
		workflows, _ := registry["workflows"].(map[string]any)
		for _, id := range slices.Sorted(maps.Keys(workflows)) {
			definition := ".specify/workflows/" + id + "/workflow.yml"
			var workflow struct {
				Steps []struct{ ID, Type, Run string }
			}
			if !filepath.IsLocal(id) || yaml.Unmarshal([]byte(f.read(definition)), &workflow) != nil {
				continue
			}
			for _, step := range workflow.Steps {
				if step.ID == "verify" && step.Type == "shell" && step.Run != "" {
					return step.Run, definition, nil
				}
			}
		}
	}
	return "", "", nil
}

// Feature returns the folder of the feature that a Spec Kit project is working on, or "".
func Feature(root, branch string) string {
	f := folder{root, "."}
	if _, err := os.Stat(f.path(".specify")); err != nil {
		return ""
	}
	var pinned struct {
		Dir string `json:"feature_directory"`
	}
	_ = json.Unmarshal([]byte(f.read(".specify/feature.json")), &pinned) // older versions go by the branch
	number, _, _ := strings.Cut(path.Base(branch), "-")
	numbered, _ := fs.Glob(os.DirFS(root), "specs/[0-9]*") // the pattern is valid
	slices.Reverse(numbered)
	ofBranch := slices.DeleteFunc(slices.Clone(numbered), func(dir string) bool { return !strings.HasPrefix(dir, "specs/"+number+"-") })
	for _, dir := range slices.Concat([]string{"specs/" + os.Getenv("SPECIFY_FEATURE"), pinned.Dir, "specs/" + path.Base(branch)}, ofBranch, numbered) {
		if info, err := os.Stat(f.path(dir)); err == nil && info.IsDir() && filepath.IsLocal(dir) && path.Clean(dir) != "specs" {
			return path.Clean(filepath.ToSlash(dir))
		}
	}
	return ""
}
