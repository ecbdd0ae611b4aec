package runner

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// vitestValued are the options that shape how tests run, and take a value.
const vitestValued = "c config r root dir mode environment pool workspace testTimeout hookTimeout configLoader retry"

func pickVitest(s *Suite, picked []result.Test) []string {
	options, _ := splitArgs(s.Args, vitestValued)
	args := append([]string{"run"}, only(options, vitestValued+" globals dom browser* typecheck* no-isolate no-file-parallelism")...)
	for _, project := range distinct(picked, func(t result.Test) string { return t.Project }) {
		if project != "" {
			args = append(args, "--project="+project)
		}
	}
	files := s.files(picked)
	if len(picked) == 1 && len(files) == 1 && s.separates(picked[0], labelVitest) {
		args = append(args, files[0]+":"+strconv.Itoa(picked[0].Line))
	} else {
		args = append(args, files...)
	}
	for _, other := range alsoSelected(s, files) {
		args = append(args, "--exclude="+regexp.MustCompile(`[\[\]*?(){}!]`).ReplaceAllString(other, `\$0`))
	}
	if !hasFault(picked) {
		// Versions differ in what stands between a suite and its test, and before the first name.
		lead, between := " ?", "( >)? "
		if version := major(s.Version); version >= 2 && version <= 4 {
			lead, between = "", " "
		}
		args = append(args, "-t", whole(distinct(picked, func(t result.Test) string {
			names := make([]string, len(t.Title))
			for i, name := range t.Title {
				names[i] = escapeJS(name)
			}
			return lead + strings.Join(names, between)
		})))
	}
	return args
}

func labelVitest(_ *Suite, t result.Test) string { return strings.Join(t.Title, " ") }

// alsoSelected lists the other test files that these names select. To Vitest a file's name is a
// filter for every path that contains it, in any case.
func alsoSelected(s *Suite, files []string) []string {
	if s.lowerFiles == nil {
		s.lowerFiles = map[string]string{}
		for _, t := range s.Tests {
			file := s.relative(t.File)
			s.lowerFiles[file] = strings.ToLower(file)
		}
	}
	var others []string
	for other, lower := range s.lowerFiles {
		if !slices.Contains(files, other) && slices.ContainsFunc(files, func(file string) bool { return strings.Contains(lower, s.lowerFiles[file]) }) {
			others = append(others, other)
		}
	}
	slices.Sort(others)
	return others
}
