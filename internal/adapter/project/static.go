package project

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/judge/stages"
)

// StaticChecksLeftOut lists the scripts and make targets beside a suite that lint or check types, and
// that its command does not run.
func (s Suite) StaticChecksLeftOut() []string {
	manifest, _ := s.folder.readPackage() // A broken manifest offers no script.
	var leftOut []string
	for _, name := range []string{"lint", "typecheck", "type-check"} {
		static := s
		switch {
		case manifest.Scripts[name] != nil:
			static.Command = s.folder.packageManager().Name + " run " + name
		case s.folder.makefileWith(name) != "":
			static.Command = "make " + name
		default:
			continue
		}
		// The first call is the command itself, which make does not start again for a prerequisite.
		if calls := static.calls(); len(calls) > 1 && !s.makesAll(calls[1:]) {
			leftOut = append(leftOut, shell.In(s.Dir, static.Command))
		}
	}
	return leftOut
}

// makesAll reports whether the suite's command leads to each of some calls.
func (s Suite) makesAll(calls []stages.Call) bool {
	own := s.calls()
	for _, call := range calls {
		isSame := func(other stages.Call) bool { return other.Dir == call.Dir && slices.Equal(other.Words, call.Words) }
		if !slices.ContainsFunc(own, isSame) {
			return false
		}
	}
	return true
}
