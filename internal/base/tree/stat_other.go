//go:build !linux && !darwin

package tree

import (
	"io/fs"
	"time"
)

// changeTime falls back on the modification time.
func changeTime(info fs.FileInfo) (changed time.Time, inode uint64) { return info.ModTime(), 0 }

// birthTime is unknown here.
func birthTime(string, fs.FileInfo) time.Time { return time.Time{} }
