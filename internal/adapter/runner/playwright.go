package runner

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// playwrightValued are the options that shape how tests run, and take a value.
const playwrightValued = "c config browser timeout tsconfig trace"

func pickPlaywright(s *Suite, picked []result.Test) []string {
	options, _ := splitArgs(s.Args, playwrightValued)
	args := append([]string{"test"}, only(options, playwrightValued+" ignore-snapshots")...)
	if slices.ContainsFunc(picked, func(t result.Test) bool { return t.Selector == "" && (t.File == "" || t.Fault) }) {
		return args
	}
	// A file is a regular expression on the absolute path, so it is anchored at both ends.
	args = append(args, distinct(picked, func(t result.Test) string {
		file := cmp.Or(t.Selector, s.relative(t.File))
		for strings.HasPrefix(file, "../") {
			file = file[3:]
		}
		if pattern := "/" + escapeJS(file) + "$"; len(picked) > 1 || t.Fault || !s.separates(t, labelPlaywright) {
			return pattern
		}
		return "/" + escapeJS(file) + "$:" + strconv.Itoa(t.Line)
	})...)
	if hasFault(picked) { // whole files
		return args
	}
	if projects := distinct(picked, func(t result.Test) string { return t.Project }); !slices.Contains(projects, "") {
		for _, project := range projects {
			args = append(args, "--project="+project)
		}
	}
	// The slashes make the pattern case-sensitive.
	return append(args, "-g", "/"+whole(distinct(picked, grepPlaywright))+"/")
}

// grepPlaywright matches the project, the file, the suites and the title, joined by spaces. Each of
// the last three may be followed by tags, and the report does not say which.
func grepPlaywright(t result.Test) string {
	var tags []string
	for _, tag := range t.Tags {
		if tag = escapeJS(strings.TrimPrefix(tag, "@")); !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	after := ""
	if len(tags) > 0 {
		after = "( @(" + strings.Join(tags, "|") + "))*"
	}
	pattern := escapeJS(t.Project) + " " + escapeJS(t.Selector) + after
	if t.Selector == "" { // printed results do not say where the test folder starts
		pattern = cmp.Or(escapeJS(t.Project), ".*") + " .*" + escapeJS(path.Base(t.File)) + after
	}
	for _, title := range t.Title {
		pattern += " " + escapeJS(title) + after
	}
	return pattern
}

// labelPlaywright leaves out a title's final tags, which the pattern lets come and go.
func labelPlaywright(_ *Suite, t result.Test) string {
	words := strings.Split(strings.Join(t.Title, " "), " ")
	for len(words) > 1 && strings.HasPrefix(words[len(words)-1], "@") {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}
