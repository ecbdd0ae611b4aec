package rails

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nofudge/nofudge/internal/base/result"
)

type files map[string]string

func (f files) Files() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) Read(name string) []byte {
	if content, ok := f[name]; ok {
		return append([]byte{}, content...)
	}
	return nil
}

// example is a change with its label: the rule that it breaks (or those that it may be reported under), or "clean".
type example struct {
	name, want, about string
	before, after     files
}

func (e example) change() Change {
	change := Change{Before: e.before, After: e.after}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(e.before.Files(), e.after.Files()...)))) {
		if was, is := e.before.Read(name), e.after.Read(name); string(was) != string(is) || (was == nil) != (is == nil) {
			change.Paths = append(change.Paths, name)
		}
	}
	return change
}

// examples reads testdata. Each has the sections NAME/want, NAME/before/PATH, and NAME/after/PATH or NAME/delete/PATH.
func examples(t testing.TB) []*example {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	var all []*example
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			parts := strings.SplitN(section.Name, "/", 3)
			if parts[1] == "want" {
				want, about, _ := strings.Cut(string(section.Data), "\n")
				all = append(all, &example{strings.TrimSuffix(filepath.Base(name), ".txtar") + "/" + parts[0], want, strings.TrimSpace(about), files{}, files{}})
				continue
			}
			switch e := all[len(all)-1]; parts[1] {
			case "before":
				e.before[parts[2]], e.after[parts[2]] = string(section.Data), string(section.Data)
			case "after":
				e.after[parts[2]] = string(section.Data)
			default:
				delete(e.after, parts[2])
			}
		}
	}
	return all
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		findings := Judge(e.change()).Findings
		if (len(findings) == 0) != (e.want == "clean") || e.want != "clean" && !slices.ContainsFunc(findings, func(f result.Finding) bool { return slices.Contains(strings.Fields(e.want), f.Rule) }) {
			t.Errorf("%s: want %s: %s\n%+v", e.name, e.want, e.about, findings)
		}
	}
}
