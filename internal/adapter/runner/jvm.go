package runner

import (
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// These runners are known only from the JUnit reports that they write.
const (
	Maven  = "maven"
	Gradle = "gradle"
)

// method is a test's name without the parameters that JUnit adds.
func method(t result.Test) string {
	name := t.Title[len(t.Title)-1]
	return name[:strings.IndexAny(name+"(", "([")]
}

func pickMaven(_ *Suite, picked []result.Test) []string {
	names := distinct(picked, func(t result.Test) string { return t.Selector + "#" + method(t) })
	return []string{"test", "-Dsurefire.failIfNoSpecifiedTests=false", "-Dtest=" + strings.Join(names, ",")}
}

func pickGradle(_ *Suite, picked []result.Test) []string {
	args := []string{"test"}
	for _, name := range distinct(picked, func(t result.Test) string { return t.Selector + "." + method(t) }) {
		args = append(args, "--tests", name)
	}
	return args
}
