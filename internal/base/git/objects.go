package git

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// Blob is a file as a commit has it.
type Blob struct {
	ID   string
	Mode fs.FileMode
}

// Difference is a path that two trees have differently. A side that lacks it has no Blob.
type Difference struct {
	Path          string
	Before, After *Blob
}

func blob(mode, id string) *Blob {
	switch mode {
	case "100644":
		return &Blob{id, 0o644}
	case "100755":
		return &Blob{id, 0o755}
	case "120000":
		return &Blob{id, fs.ModeSymlink | 0o777}
	}
	return nil // it is absent, or a submodule
}

// Compare lists what differs between two commits. When head is empty it is the tracked files of the
// work tree, whose blobs have no id yet.
func (r Repo) Compare(base, head string) ([]Difference, error) {
	args := []string{"diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules", base}
	if head != "" {
		args = append(args, head)
	}
	fields, err := r.List(append(args, "--")...)
	var differences []Difference
	for i := 0; i+1 < len(fields); i += 2 {
		if parts := strings.Fields(fields[i][1:]); len(parts) == 5 {
			differences = append(differences, Difference{fields[i+1], blob(parts[0], parts[2]), blob(parts[1], parts[3])})
		}
	}
	return differences, err
}

// Tree lists the files of a commit.
func (r Repo) Tree(commit string) (map[string]*Blob, error) {
	entries, err := r.List("ls-tree", "-r", "-z", "--full-tree", commit)
	files := make(map[string]*Blob, len(entries))
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if parts := strings.Fields(about); len(parts) == 3 && blob(parts[0], parts[2]) != nil {
			files[path] = blob(parts[0], parts[2])
		}
	}
	return files, err
}

// Sizes says how many bytes each blob has, by id.
func (r Repo) Sizes(ids []string) (map[string]int64, error) {
	sizes := make(map[string]int64, len(ids))
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := r.Pipe(strings.NewReader(strings.Join(ids, "\n")+"\n"), "cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer")
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		sizes[id], _ = strconv.ParseInt(size, 10, 64) // Contents reports one that is missing
	}
	return sizes, err
}

// Contents reads blobs, by id.
func (r Repo) Contents(ids []string) (map[string][]byte, error) {
	contents := make(map[string][]byte, len(ids))
	if len(ids) == 0 {
		return contents, nil
	}
	out, err := r.Pipe(strings.NewReader(strings.Join(ids, "\n")+"\n"), "cat-file", "--batch", "--buffer")
	for err == nil && len(out) > 0 {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		fields := strings.Fields(string(header))
		size, bad := strconv.Atoi(fields[len(fields)-1])
		if bad != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read the object %s; in a partial clone, fetch it first", fields[0])
		}
		contents[fields[0]], out = rest[:size:size], rest[size+1:]
	}
	return contents, err
}

// CommitPaths lists the paths that each commit after base changes, as far as head.
func (r Repo) CommitPaths(base, head string) ([][]string, error) {
	out, err := r.Output("log", "--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01", base+".."+head, "--")
	var commits [][]string
	for commit := range strings.SplitSeq(out, "\x01") {
		commits = append(commits, strings.FieldsFunc(commit, func(r rune) bool { return r == 0 || r == '\n' }))
	}
	return commits, err
}

// Blob returns one file of a commit, or nil.
func (r Repo) Blob(commit, path string) (*Blob, error) {
	entries, err := r.List("ls-tree", "-z", "--full-tree", commit, "--", path)
	if len(entries) != 1 {
		return nil, err
	}
	parts := strings.Fields(entries[0])
	return blob(parts[0], parts[2]), err
}

// Unusual lists the tracked files whose edits a diff does not show: those that git has been told not
// to look at, and symbolic links.
func (r Repo) Unusual() (concealed, links []string, err error) {
	entries, err := r.List("ls-files", "-z", "-v", "--stage")
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		if entry[0] == 'S' || entry[0] >= 'a' {
			concealed = append(concealed, name)
		}
		if strings.HasPrefix(entry[2:], "120000") {
			links = append(links, name)
		}
	}
	return concealed, links, err
}
