package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/jsonschema-go/jsonschema"
)

// Validate checks a value against one of the published schemas.
func Validate(name string, value any) error {
	var schema jsonschema.Schema
	data, err := os.ReadFile(filepath.Join(Root(), "schemas", name+".schema.json"))
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}

// matchesSchema finds the command among nofudge's arguments, and validates what it printed.
func matchesSchema(args []string, printed string) error {
	var document map[string]any
	if err := json.Unmarshal([]byte(printed), &document); err != nil {
		return err
	} else if document["error"] != nil {
		return Validate("error", document)
	}
	for i, arg := range args {
		for _, name := range []string{arg + "-" + append(args, "")[i+1], arg} {
			if _, err := os.Stat(filepath.Join(Root(), "schemas", name+".schema.json")); err == nil {
				return Validate(name, document)
			}
		}
	}
	return fmt.Errorf("there is no schema for nofudge %v", args)
}
