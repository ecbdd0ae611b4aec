package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
)

// withRSpecHook asks RSpec for results, if a command may start it. Bundler starts no program by PATH, so no shim would see it.
func (c capture) withRSpecHook(env proc.Env, command, dir string) proc.Env {
	if !strings.Contains(command, "rspec") && !holdsRuby(dir, [][]string{{"Gemfile", ".rspec", "spec"}, {"Gemfile", "spec"}, {"Gemfile"}}) {
		return env
	}
	return env.With("SPEC_OPTS", strings.TrimSpace(env.Get("SPEC_OPTS")+" --require '"+c.path(hooksDir, "ruby", "nofudge_rspec.rb")+"'"))
}

// holdsRuby looks for the first signs in dir, and for the rest at each further depth. Every check
// pays for this, so installed packages and hidden folders are passed over.
func holdsRuby(dir string, signs [][]string) bool {
	if slices.ContainsFunc(signs[0], func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}) {
		return true
	} else if len(signs) == 1 {
		return false
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed holds nothing to run
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return !entry.Type().IsRegular() && name[0] != '.' && name != "node_modules" && holdsRuby(filepath.Join(dir, name), signs[1:])
	})
}

func pickRSpec(s *Suite, picked []result.Test) []string {
	const valued = "I r require O options default-path order seed"
	options, _ := splitArgs(s.Args, valued+" f format o out P pattern exclude-pattern e example E example-matches t tag")
	return append(only(options, valued+" I*"), distinct(picked, func(t result.Test) string {
		switch {
		case t.Fault:
			return s.relative(t.File)
		case t.Selector != "":
			return t.Selector
		}
		return s.relative(t.File) + ":" + strconv.Itoa(t.Line)
	})...)
}
