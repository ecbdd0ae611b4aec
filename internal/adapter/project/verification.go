package project

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Verification is agents.verification of a project.json. A pointer is nil when the setting is not given.
type Verification struct {
	// File is "" when the project has none.
	File           string   `json:"-"`
	RequiredPasses *int     `json:"requiredPasses"`
	TimeoutMinutes *float64 `json:"fixAttemptTimeoutMinutes"`
	AutoFixLoop    *bool    `json:"autoFixLoop"`
	RunBroader     bool     `json:"runBroaderTestsAfterFix"`
}

// ReadVerification reads those settings. Other tools have a project.json too, and theirs is left alone.
func ReadVerification(root string) (Verification, error) {
	for _, name := range []string{"docs/project.json", "project.json"} {
		data := folder{root, "."}.read(name)
		if !strings.Contains(data, `"verification"`) {
			continue
		}
		var file struct {
			Agents struct{ Verification *Verification }
		}
		err := json.Unmarshal([]byte(data), &file)
		switch v := file.Agents.Verification; {
		case err != nil:
			return Verification{}, fmt.Errorf("%s: agents.verification cannot be read (%w); repair it", name, err)
		case v == nil:
		case v.RequiredPasses != nil && (*v.RequiredPasses < 1 || *v.RequiredPasses > 100), v.TimeoutMinutes != nil && (*v.TimeoutMinutes < 0.001 || *v.TimeoutMinutes > 1e4):
			return Verification{}, fmt.Errorf("%s: requiredPasses must be from 1 to 100, and fixAttemptTimeoutMinutes above 0", name)
		default:
			v.File = name
			return *v, nil
		}
	}
	return Verification{}, nil
}
