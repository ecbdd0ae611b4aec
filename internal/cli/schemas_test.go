package cli

import (
	"encoding"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/job/fix"
	"github.com/nofudge/nofudge/internal/job/flake"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/review"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

type object = map[string]any

// outputs gives what each command prints with --json. Some have several forms.
var outputs = map[string][]any{
	"allow": {allowDocument{}}, "annotate": {annotateDocument{}}, "audit": {auditDocument{}}, "check": {checkDocument{}}, "doctor": {doctorDocument{}}, "dossier": {check.Reading{}},
	"eval": {eval.Report{}, exportDocument{}}, "fix": {fix.Report{}}, "flake": {flake.Report{}}, "gate": {gate.Report{}, gateStatusDocument{}}, "init": {initDocument{}},
	"loop-export": {filesDocument{}}, "loop-lint": {gate.Judgement{}}, "loop-new": {filesDocument{}}, "loop-status": {fix.Status{}}, "parity": {eval.ParityReport{}, exportDocument{}},
	"quarantine": {quarantinedDocument{}, liftedDocument{}}, "rails": {gate.RailsReport{}}, "restore": {restoreDocument{}, undosDocument{}}, "review-config": {changedDocument{}},
	"review-recurring": {review.Recurring{}}, "skills-build": {filesDocument{}}, "skills-lint": {skillsDocument{}}, "stop": {stopDocument{}}, "triage": {triage.Report{}}, "waive": {waiveDocument{}},
	"error": {errorDocument{}}, "parity-report": {eval.Scorecard{}},
}

// form says how a type is written: by which tag, and whether by a person, who may leave any setting out.
type form struct {
	tag    string
	byHand bool
}

func (f form) schema(t reflect.Type) object {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return object{"type": "string"}
	} else if values := map[reflect.Type][]string{
		reflect.TypeFor[config.Tier](): {"edit", "done", "ci"}, reflect.TypeFor[config.Level](): {"deny", "warn", "off"},
	}[t]; values != nil {
		return object{"enum": values}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return f.schema(t.Elem())
	case reflect.Slice:
		return object{"type": "array", "items": f.schema(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": f.schema(t.Elem())}
	case reflect.Struct:
		properties, required := object{}, []string{}
		f.fields(t, properties, &required)
		s := object{"type": "object", "properties": properties}
		if f.tag == "toml" {
			s["additionalProperties"] = false
		} else if len(required) > 0 && !f.byHand {
			s["required"] = slices.Compact(slices.Sorted(slices.Values(required)))
		}
		return s
	case reflect.Interface:
		return object{}
	}
	return object{"type": map[string]string{"string": "string", "bool": "boolean", "int": "integer", "uint": "integer", "float": "number"}[strings.TrimRight(t.Kind().String(), "0123456789")]}
}

func (f form) fields(t reflect.Type, properties object, required *[]string) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get(f.tag), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "" && field.Anonymous && inner.Kind() == reflect.Struct:
			outer := maps.Clone(properties)
			f.fields(inner, properties, required)
			maps.Copy(properties, outer)
		case name != "-" && field.IsExported():
			if name == "" {
				name = field.Name
			}
			s := f.schema(inner)
			if options == "" {
				if *required = append(*required, name); inner != field.Type {
					s["type"] = []any{s["type"], "null"}
				}
			}
			properties[name] = s
		}
	}
}

// With UPDATE_SCHEMAS=1 it writes them.
func TestThePublishedSchemasMatchTheTypes(t *testing.T) {
	want := map[string]object{
		"nofudge.toml": form{"toml", true}.schema(reflect.TypeFor[config.Config]()), "probe.toml": form{"toml", true}.schema(reflect.TypeFor[probe.Settings]()),
		"loop.json": form{"json", true}.schema(reflect.TypeFor[bundle.Settings]()),
	}
	for name, forms := range outputs {
		var each []object
		for _, value := range forms {
			each = append(each, form{"json", false}.schema(reflect.TypeOf(value)))
		}
		if want[name] = each[0]; len(each) > 1 {
			want[name] = object{"anyOf": each}
		}
	}
	for name, schema := range want {
		schema["$schema"], schema["title"] = "https://json-schema.org/draft/2020-12/schema", "nofudge: "+name
		data, _ := json.MarshalIndent(schema, "", "  ")
		file := "../../schemas/" + name + ".schema.json"
		if os.Getenv("UPDATE_SCHEMAS") != "" {
			if err := os.WriteFile(file, append(data, '\n'), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if have, _ := os.ReadFile(file); string(have) != string(data)+"\n" {
			t.Errorf("%s is stale; run UPDATE_SCHEMAS=1 go test ./internal/cli", filepath.Base(file))
		}
	}
	if files, _ := filepath.Glob("../../schemas/*.json"); len(files) != len(want) {
		t.Errorf("there are %d schemas, for %d types", len(files), len(want))
	}
	eachCommand(func(cmd *cobra.Command) {
		if name := strings.Join(strings.Fields(cmd.CommandPath())[1:], "-"); !cmd.HasSubCommands() && !slices.Contains([]string{"hook", "help", "completion"}, name) && outputs[name] == nil {
			t.Errorf("%s has no schema", name)
		}
	})
}
