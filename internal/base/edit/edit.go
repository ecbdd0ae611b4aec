// Package edit plans a change to a user's text file, shows it as a diff, and makes it. The file keeps
// its line ends, its byte order mark and its mode.
package edit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Edit is the change to one file.
type Edit struct {
	// Path is relative to the root, with its links followed.
	Path string `json:"path"`
	// How is "added", "changed" or "deleted".
	How  string `json:"how"`
	Diff string `json:"diff"`
	// Before and After are nil for a file that is absent.
	Before *string `json:"-"`
	After  *string `json:"-"`
}

// Plan works out an edit, whose How is "" if nothing would change. change sees the text without its
// byte order mark, and with Unix line ends. Empty text is no file.
func Plan(root, name string, change func(string) (string, error)) (Edit, error) {
	rel, inside := text.Under(root, locate.Resolve(filepath.Join(root, name)))
	if !inside {
		return Edit{}, errors.New("a link leads it out of the project, and nofudge changes no settings there")
	}
	e := Edit{Path: rel}
	data, err := limit.ReadFile(filepath.Join(root, rel), limit.Settings)
	old := string(data)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return e, errors.Unwrap(err)
	case strings.Contains(old, "\x00") || !utf8.Valid(data) && filepath.Ext(name) != ".md":
		return e, errors.New("it is not UTF-8 text")
	default:
		e.Before = &old
	}
	body, marked := strings.CutPrefix(old, "\ufeff")
	crlf := strings.Contains(body, "\r\n") && strings.Count(body, "\r\n") == strings.Count(body, "\n")
	if crlf {
		body = strings.ReplaceAll(body, "\r\n", "\n")
	}
	text, err := change(body)
	switch {
	case err != nil || text == body:
		return e, err
	case text == "":
		return e.To(nil), nil
	case crlf:
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return e.To(new(map[bool]string{true: "\ufeff"}[marked] + text)), nil
}

// To returns the edit with another outcome.
func (e Edit) To(after *string) Edit {
	var was, is string
	if e.How, e.After = "added", after; e.Before != nil {
		e.How, was = "changed", *e.Before
	}
	if after == nil {
		e.How = "deleted"
	} else {
		is = *after
	}
	e.Diff = udiff.Unified("a/"+e.Path, "b/"+e.Path, was, is)
	return e
}

// Apply makes the edit. A new script becomes executable.
func (e Edit) Apply(root string) error {
	file := filepath.Join(root, e.Path)
	if e.After == nil {
		err := os.Remove(file)
		for dir := filepath.Dir(file); dir != root && os.Remove(dir) == nil; { // only an empty folder can be removed
			dir = filepath.Dir(dir)
		}
		return err
	}
	if err := store.Replace(file, []byte(*e.After)); err != nil || e.Before != nil || !strings.HasPrefix(*e.After, "#!") {
		return err
	}
	return os.Chmod(file, 0o755)
}

// Appended returns some text with a paragraph after it.
func Appended(text, paragraph string) string {
	if text == "" {
		return paragraph
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + paragraph
}
