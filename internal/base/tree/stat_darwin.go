package tree

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when a file last changed in any way. Unlike the modification time, it cannot be set.
func changeTime(info fs.FileInfo) (changed time.Time, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctimespec.Unix()), stat.Ino
}

// birthTime is when a file was made, or zero if that is unknown.
func birthTime(_ string, info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}
