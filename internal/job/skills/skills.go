// Package skills lints a pack of skills on disk, and writes its generated files.
package skills

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/judge/pack"
)

// Open reads the pack in a folder.
func Open(dir string) (*pack.Pack, error) {
	absolute, err := filepath.Abs(dir)
	if info, statErr := os.Stat(absolute); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name that of a skill, or one above it", dir)
	}
	p, err := pack.Open(os.DirFS(absolute), filepath.Base(absolute))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return p, nil
}

// Build brings the generated files up to date, and returns those that changed. It overwrites no edit.
func Build(dir string) (changed []string, err error) {
	p, err := Open(dir)
	switch {
	case err != nil:
		return nil, err
	case p.Name == "":
		return nil, errors.New("a plugin needs a name; write " + pack.SettingsFile + " with name, description and source")
	case len(p.Edited()) > 0:
		return nil, fmt.Errorf("%s holds changes of its own; move them into %s, and remove that file", p.Edited()[0], p.Source)
	}
	files, changed := p.Render(), []string{}
	strays, _ := p.Strays()
	for _, file := range append(slices.Sorted(maps.Keys(files)), strays...) {
		e := edit.Edit{Path: file}
		if content, wanted := files[file]; wanted {
			e.After = &content
		}
		if old, err := os.ReadFile(filepath.Join(dir, file)); err == nil && e.After != nil && pack.Digest(string(old)) == pack.Digest(*e.After) {
			continue
		} else if err := e.Apply(dir); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file, err)
		}
		changed = append(changed, file)
	}
	return changed, nil
}
