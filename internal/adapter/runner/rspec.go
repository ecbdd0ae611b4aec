package runner

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
)

// withRSpecHook asks RSpec for results, if a command may start it. Bundler starts no program by PATH, so no shim would see it.
func (c capture) withRSpecHook(env proc.Env, command, dir string) proc.Env {
	if !strings.Contains(command, "rspec") && !slices.ContainsFunc([]string{"Gemfile", ".rspec", "spec", "*/Gemfile", "*/spec", "*/*/Gemfile"}, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(found) > 0
	}) {
		return env
	}
	return env.With("SPEC_OPTS", strings.TrimSpace(env.Get("SPEC_OPTS")+" --require '"+c.path(hooksDir, "ruby", "nofudge_rspec.rb")+"'"))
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
