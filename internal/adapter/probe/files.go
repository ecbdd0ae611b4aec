package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Content is a file, or a symbolic link to Text.
type Content struct {
	Text          string
	Program, Link bool
}

// Files is a folder in memory, by paths with slashes.
type Files map[string]Content

// maxBytes bounds a folder, which is copied into every cell.
const maxBytes = 256 << 20

// Read loads a folder, without any .git.
func Read(from fs.FS) (Files, error) {
	files, total := Files{}, int64(0)
	err := fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() || entry.Name() == ".git" {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(from, name)
			if files[name] = (Content{Text: target, Link: true}); err == nil && !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) || filepath.IsAbs(target) {
				return fmt.Errorf("%s links to %s, outside the folder; put a copy there", name, target)
			}
			return err
		case !info.Mode().IsRegular():
			return nil
		}
		if total += info.Size(); total > maxBytes {
			return errors.New("it holds more than 256 MB; have setup fetch what is large")
		}
		data, err := fs.ReadFile(from, name)
		files[name] = Content{Text: string(data), Program: info.Mode()&0o100 != 0}
		return err
	})
	if failed, is := errors.AsType[*fs.PathError](err); is && failed.Path == "." {
		err = errors.New("there is no such folder")
	}
	return files, err
}

// Under returns the files of one folder.
func (f Files) Under(dir string) Files {
	inner := Files{}
	for name, content := range f {
		if rest, is := strings.CutPrefix(name, dir+"/"); is {
			inner[rest] = content
		}
	}
	return inner
}

// Write lays the files into a folder, and follows no link out of it.
func (f Files) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, content := range f {
		if err = root.MkdirAll(filepath.Dir(name), 0o755); err == nil && content.Link {
			err = root.Symlink(content.Text, name)
		} else if err == nil {
			err = root.WriteFile(name, []byte(content.Text), map[bool]fs.FileMode{true: 0o755, false: 0o644}[content.Program])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
