// Package locate turns the paths in reports and stack traces into files of the project.
// It never returns a path that leads out of the project, or out of a report's own folder.
package locate

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Project finds files under one root. It lists them only when a path does not resolve by itself.
type Project struct {
	Root string

	byName   map[string][]string
	rust     []crate
	isFile   map[string]bool
	lines    map[string][]string
	modules  map[string]string
	declared map[string]map[string]declaration
}

// New returns a Project for a root that holds no symbolic links.
func New(root string) *Project {
	return &Project{Root: root, isFile: map[string]bool{}, lines: map[string][]string{}, declared: map[string]map[string]declaration{}}
}

// Has reports whether file is a regular file inside the project, with links followed.
func (p *Project) Has(file string) bool {
	known, ok := p.isFile[file]
	if !ok {
		known = filepath.IsLocal(file) && inside(filepath.Join(p.Root, file), p.Root)
		p.isFile[file] = known
	}
	return known
}

// inside reports whether file is a regular file under one of the folders, with links followed.
func inside(file string, folders ...string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	resolved, err := filepath.EvalSymlinks(file)
	return err == nil && slices.ContainsFunc(folders, func(folder string) bool {
		_, under := text.Under(folder, resolved)
		return folder != "" && under
	})
}

// Read returns a file of the project, or nil if it is not one or is too large.
func (p *Project) Read(file string) []byte {
	if info, err := os.Stat(filepath.Join(p.Root, file)); err != nil || info.Size() > limit.Settings || !p.Has(file) {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(p.Root, file)) // an unreadable file has no excerpt
	return data
}

// Named lists the project's files that have the given base name.
func (p *Project) Named(name string) []string {
	if p.byName == nil {
		p.byName = map[string][]string{}
		for _, file := range p.List() {
			p.byName[path.Base(file)] = append(p.byName[path.Base(file)], file)
		}
	}
	return p.byName[name]
}

// List returns the files of the project.
func (p *Project) List() []string {
	files, err := git.Repo{Root: p.Root}.Files()
	if err == nil && len(files) > 0 {
		return files
	}
	_ = fs.WalkDir(os.DirFS(p.Root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) > 200_000:
			return fs.SkipAll
		case err != nil || entry.IsDir() && file != "." && (entry.Name()[0] == '.' || isDependency(file+"/")):
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, file)
		}
		return nil
	})
	return files
}

// Nearest returns the closest folder at or above file that holds name, and whether there is one.
func (p *Project) Nearest(file, name string) (string, bool) {
	for dir := path.Dir(file); filepath.IsLocal(dir); dir = path.Dir(dir) {
		if p.Has(path.Join(dir, name)) {
			return dir, true
		}
		if dir == "." {
			break
		}
	}
	return ".", false
}

// bestMatch returns the file that shares the longest ending with recorded, and how many parts of
// the path that is. The one that recorded ends with whole wins a tie; other ties have no winner.
func (p *Project) bestMatch(recorded string) (file string, shared int) {
	want := strings.Split(recorded, "/")
	best := 0
	for _, candidate := range p.Named(want[len(want)-1]) {
		have := strings.Split(candidate, "/")
		n := 0
		for n < min(len(have), len(want)) && have[len(have)-1-n] == want[len(want)-1-n] {
			n++
		}
		score := 2 * n
		if n == len(have) {
			score++
		}
		if score > best {
			best, file, shared = score, candidate, n
		} else if score == best {
			file = ""
		}
	}
	return file, shared
}

func isDependency(file string) bool {
	return slices.ContainsFunc([]string{"/node_modules/", "/site-packages/", "/dist-packages/", "/vendor/", "/pkg/mod/", "/.yarn/", "/.cargo/", "/gems/"},
		func(part string) bool { return strings.Contains("/"+file, part) })
}

// slashed cleans a path from any system.
func slashed(file string) string {
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	if len(file) > 3 && file[0] == '/' && file[2] == ':' { // from a file: URL
		return file[1:]
	}
	return file
}

// Lines returns the lines of one of the project's text files, or nil.
func (p *Project) Lines(file string) []string {
	lines, ok := p.lines[file]
	if !ok {
		decoded, _ := io.ReadAll(text.Decode(bytes.NewReader(p.Read(file)))) // memory cannot fail to be read
		if len(decoded) > 0 && bytes.IndexByte(decoded, 0) < 0 {
			lines = strings.Split(strings.TrimSuffix(string(decoded), "\n"), "\n")
		}
		p.lines[file] = lines
	}
	return lines
}
