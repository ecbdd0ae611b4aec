package proc

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// Env is a list of NAME=value entries. Its methods never change the receiver.
type Env []string

func defines(entry, name string) bool {
	key, _, _ := strings.Cut(entry, "=")
	return key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)
}

// Get returns the value of name, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if defines(entry, name) {
			return entry[min(len(name)+1, len(entry)):]
		}
	}
	return ""
}

// With sets name to value. An empty value unsets it.
func (e Env) With(name, value string) Env {
	out := slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return defines(entry, name) })
	if value == "" {
		return out
	}
	return append(out, name+"="+value)
}

// InWorker reports whether this process runs under a worker of nofudge's own.
func InWorker() bool { return os.Getenv("NOFUDGE_ROLE") != "" }

// OnPath reports whether a program can be started by its name.
func OnPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// Link gives a program another name: by a link where the system allows one, and else by a copy.
func Link(target, name string) error {
	if os.Symlink(target, name) == nil || os.Link(target, name) == nil {
		return nil
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o700)
}

// ExeSuffix is how the name of a program ends on this system.
func ExeSuffix() string { return map[bool]string{true: ".exe"}[runtime.GOOS == "windows"] }
