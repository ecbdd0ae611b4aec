package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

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
