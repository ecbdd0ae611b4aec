package runner

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// mochaValued are the options that shape how tests run, and take a value.
const mochaValued = "r require config package file t timeout u ui loader import n node-option extension retries"

func pickMocha(s *Suite, picked []result.Test) []string {
	options, _ := splitArgs(s.Args, mochaValued+" R reporter O reporter-option* g grep f fgrep spec ignore exclude s slow j jobs")
	args := slices.Concat(only(options, mochaValued+" exit no-config no-package experimental-* check-leaks"), s.files(picked))
	if !hasFault(picked) {
		args = append(args, "--grep", whole(distinct(picked, func(t result.Test) string { return escapeJS(labelMocha(s, t)) })))
	}
	return args
}

func labelMocha(_ *Suite, t result.Test) string { return strings.Join(t.Title, " ") }
