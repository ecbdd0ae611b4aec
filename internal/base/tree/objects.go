package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// objects is a folder of file contents, each named by its SHA-256.
type objects string

func (o objects) path(hash string) string { return filepath.Join(string(o), hash[:2], hash[2:]) }

// add stores a file's content, unless it is there already.
func (o objects) add(path string, info fs.FileInfo) (string, error) {
	var content io.ReadSeeker
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		content = strings.NewReader(target)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		content = file
	}
	hash, size, err := digest(io.Discard, content)
	if err != nil {
		return "", err
	}
	if stored, err := os.Stat(o.path(hash)); err == nil && stored.Size() == size {
		return hash, nil
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return o.write(content)
}

// write names the copy by what was really read, in case the file changed in between.
func (o objects) write(content io.Reader) (string, error) {
	if err := os.MkdirAll(string(o), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(o), "new-")
	if err != nil {
		return "", err
	}
	hash, _, err := digest(file, content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.MkdirAll(filepath.Dir(o.path(hash)), 0o700)
	}
	if err == nil {
		err = os.Rename(file.Name(), o.path(hash))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return hash, err
}

func digest(to io.Writer, from io.Reader) (hash string, size int64, err error) {
	sum := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, sum), from)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

// keepOnly removes every object that is not wanted.
func (o objects) keepOnly(wanted map[string]bool) {
	_ = filepath.WalkDir(string(o), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !wanted[filepath.Base(filepath.Dir(path))+entry.Name()] {
			_ = os.Remove(path) // the next pruning tries again
		}
		return nil
	})
}
