package install

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"encoding/json"

	"github.com/tailscale/hujson"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/limit"
)

// settings is the text of a host's JSON settings, which may have comments. It is changed by
// splicing, so that every byte of the user's own stays as it is.
type settings struct {
	text string
	root hujson.Value
}

func parseSettings(text string) (*settings, error) {
	if err := limit.JSON([]byte(text)); err != nil {
		return nil, err
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	s := &settings{text, root}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	if hooks := member(&s.root, "hooks"); hooks != nil && hooks.Value.Kind() != '{' {
		return nil, errors.New(`its "hooks" is not an object`)
	}
	return s, nil
}

// items returns the members or the elements of a value, each with the offset at which it starts.
func items(v *hujson.Value) (values []*hujson.Value, starts []int) {
	if v == nil {
		return nil, nil
	}
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			values, starts = append(values, &container.Members[i].Value), append(starts, container.Members[i].Name.StartOffset)
		}
	case *hujson.Array:
		for i := range container.Elements {
			values, starts = append(values, &container.Elements[i]), append(starts, container.Elements[i].StartOffset)
		}
	}
	return values, starts
}

// member returns the last member with a name, which is the one that counts, or nil.
func member(v *hujson.Value, name string) (found *hujson.Value) {
	if v == nil {
		return nil
	}
	if object, ok := v.Value.(*hujson.Object); ok {
		for i, m := range object.Members {
			if literal, _ := m.Name.Value.(hujson.Literal); literal.String() == name { // a name is always a literal
				found = &object.Members[i].Value
			}
		}
	}
	return found
}

func (s *settings) splice(from, to int, text string) {
	s.text = s.text[:from] + text + s.text[to:]
	root, err := hujson.Parse([]byte(s.text))
	if err != nil {
		panic("a splice broke the settings: " + err.Error())
	}
	s.root = root
}

// indentAt returns the white space that starts the line of an offset, and whether only that precedes it.
func (s *settings) indentAt(offset int) (string, bool) {
	line := s.text[strings.LastIndexByte(s.text[:offset], '\n')+1 : offset]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return indent, indent == line
}

// add appends an item to an object or an array, laid out like its neighbours.
func (s *settings) add(container *hujson.Value, item string) {
	values, starts := items(container)
	closer := container.EndOffset - 1
	outer, _ := s.indentAt(container.StartOffset)
	unit := "  "
	if _, tops := items(&s.root); len(tops) > 0 {
		if indent, first := s.indentAt(tops[0]); first {
			unit = cmp.Or(indent, unit)
		}
	}
	end := len(strings.TrimRight(s.text[:closer], " \t\n")) // after any comment on the last item
	if len(values) == 0 {
		s.splice(end, closer, "\n"+outer+unit+item+"\n"+outer)
		return
	}
	last := values[len(values)-1]
	indent, ownLine := s.indentAt(starts[len(starts)-1])
	lead := " "
	if ownLine || strings.Contains(s.text[last.EndOffset:end], "//") {
		lead = "\n" + indent
	}
	if last.AfterExtra != nil { // the user ends lists with a comma
		s.splice(end, end, lead+item+",")
	} else {
		s.splice(last.EndOffset, end, ","+s.text[last.EndOffset:end]+lead+item)
	}
}

// drop takes an item out of an object or an array, with its comma and the white space before it.
func (s *settings) drop(container *hujson.Value, i int) {
	values, starts := items(container)
	from, to := len(strings.TrimRight(s.text[:starts[i]], " \t\n")), values[i].EndOffset
	kept := ""
	if i+1 < len(values) || values[i].AfterExtra != nil {
		to += len(values[i].AfterExtra) + 1
	} else if i > 0 {
		comma := values[i-1].EndOffset + len(values[i-1].AfterExtra)
		from, kept = comma, s.text[comma+1:from]
	}
	if closer := container.EndOffset - 1; len(values) == 1 && from == container.StartOffset+1 && strings.TrimSpace(s.text[to:closer]) == "" {
		to = closer
	} else if line := s.text[strings.LastIndexByte(s.text[:from], '\n')+1:from] + kept; strings.Contains(s.text[from:starts[i]], "\n") && strings.Contains(line, "//") && !strings.HasPrefix(strings.TrimLeft(s.text[to:], " \t"), "\n") {
		kept += "\n" // what follows must not end up in a comment
	}
	s.splice(from, to, kept)
}

// isOurs reports whether an entry holds a command that nofudge installed, and no other.
func isOurs(entry *hujson.Value) bool {
	if command := member(entry, "command"); command != nil {
		literal, ok := command.Value.(hujson.Literal)
		before, _, found := strings.Cut(literal.String(), host.Marker)
		return ok && found && !strings.ContainsAny(before, "&;|")
	}
	inner, _ := items(member(entry, "hooks"))
	return len(inner) > 0 && !slices.ContainsFunc(inner, func(v *hujson.Value) bool { return !isOurs(v) })
}

// sameJSON reports whether a value is what nofudge would write, but for its layout and for what a user
// may well adjust: a timeout, and the way that the program is started.
func sameJSON(v *hujson.Value, text string) bool {
	standard := v.Clone()
	standard.Standardize()
	var a, b any
	return json.Unmarshal(standard.Pack(), &a) == nil && json.Unmarshal([]byte(text), &b) == nil && reflect.DeepEqual(essence(a), essence(b))
}

func essence(value any) any {
	switch v := value.(type) {
	case string:
		return v[max(0, strings.Index(v, host.Marker)):]
	case []any:
		for i := range v {
			v[i] = essence(v[i])
		}
	case map[string]any:
		for key := range v {
			if v[key] = essence(v[key]); strings.HasPrefix(key, "timeout") {
				delete(v, key)
			}
		}
	}
	return value
}

// keepOnly makes nofudge's entries exactly the given ones.
func (s *settings) keepOnly(entries []host.Entry) error {
	for _, entry := range entries {
		if member(&s.root, "hooks") == nil {
			s.add(&s.root, `"hooks": {}`)
		}
		if member(member(&s.root, "hooks"), entry.Event) == nil {
			s.add(member(&s.root, "hooks"), fmt.Sprintf("%q: []", entry.Event))
		}
		list := member(member(&s.root, "hooks"), entry.Event)
		if list.Value.Kind() != '[' {
			return fmt.Errorf("its hooks for %s are not a list", entry.Event)
		}
		if present, _ := items(list); !slices.ContainsFunc(present, func(v *hujson.Value) bool { return sameJSON(v, entry.JSON) }) {
			s.add(list, entry.JSON)
		}
	}
	for s.dropOneStray(entries) {
	}
	return nil
}

// dropOneStray removes one command of nofudge's that is not wanted, with whatever held only that.
func (s *settings) dropOneStray(wanted []host.Entry) bool {
	hooks := member(&s.root, "hooks")
	lists, _ := items(hooks)
	for l, list := range lists {
		entries, _ := items(list)
		seen := false
		for e, entry := range entries {
			inner, _ := items(member(entry, "hooks"))
			switch shared := slices.IndexFunc(inner, isOurs); {
			case !seen && slices.ContainsFunc(wanted, func(w host.Entry) bool { return member(hooks, w.Event) == list && sameJSON(entry, w.JSON) }):
				seen = true
				continue
			case !isOurs(entry) && shared >= 0:
				s.drop(member(entry, "hooks"), shared)
			case !isOurs(entry):
				continue
			case len(entries) > 1 || s.hasComment(list):
				s.drop(list, e)
			case len(lists) > 1 || s.hasComment(hooks):
				s.drop(hooks, l)
			default:
				tops, _ := items(&s.root)
				s.drop(&s.root, slices.Index(tops, hooks))
			}
			return true
		}
	}
	return false
}

func (s *settings) hasComment(v *hujson.Value) bool {
	inner := hujson.Value{Value: v.Value}
	return !inner.IsStandard()
}
