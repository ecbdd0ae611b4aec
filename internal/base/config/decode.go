package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nofudge/nofudge/internal/base/text"
)

// Decode reads a TOML file into a struct. It refuses a key that the struct lacks, and says where.
func Decode[T any](file string, data []byte, into *T) error {
	err := toml.NewDecoder(text.Decode(bytes.NewReader(data))).DisallowUnknownFields().Decode(into)
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		known := keysAt(reflect.TypeFor[T](), key[:len(key)-1])
		hint := "the settings here are " + strings.Join(known, ", ")
		if near := text.Nearest(key[len(key)-1], known); near != "" {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		return fmt.Errorf("%s:%d: there is no setting %q; %s", file, line, text.Cut(strings.Join(key, "."), 100), hint)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		said := strings.TrimPrefix(bad.Error(), "toml: ")
		if strings.Contains(said, "struct field") {
			said = "this value has the wrong type; text needs quotes, a number has none, and a list needs brackets"
		}
		return fmt.Errorf("%s:%d: %s", file, line, said)
	}
	return fmt.Errorf("%s: %w", file, err)
}

// keysAt lists the settings of the table that the keys lead to.
func keysAt(table reflect.Type, keys []string) []string {
	var names []string
	for field := range table.Fields() {
		name, inner := field.Tag.Get("toml"), field.Type
		if inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if len(keys) > 0 && name == keys[0] && inner.Kind() == reflect.Struct {
			return keysAt(inner, keys[1:])
		}
		if name, _, _ = strings.Cut(name, ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}
