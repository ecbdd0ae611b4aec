package dossier

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	// fewFailures can each be shown with a line for its place and the whole path of its dossier.
	fewFailures = 8
	// summaryBudget is the size in bytes after which groups are only counted.
	summaryBudget = 3300
	// listedInGroup failures of a group are shown by title, and namedInGroup by dossier.
	listedInGroup, namedInGroup = 2, 24
)

// Style colours a summary. The zero value leaves it plain.
type Style struct{ Strong, Faint func(string) string }

func apply(style func(string) string, s string) string {
	if style == nil {
		return s
	}
	return style(s)
}

// Tally writes counts as "2 failed, 5 passed". It is empty when there are none.
func Tally(c result.Counts) string {
	var parts []string
	for _, part := range []struct {
		n    int
		word string
	}{{c.Failed, "failed"}, {c.Flaky, "flaky"}, {c.Passed, "passed"}, {c.Skipped, "skipped"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.word))
		}
	}
	return strings.Join(parts, ", ")
}

// Summary is the short account of a run's failures: grouped by cause, each with its dossier.
func Summary(failures []result.Failure, style Style) string {
	if len(failures) > fewFailures {
		return summaryOfMany(failures, style)
	}
	var b strings.Builder
	for _, group := range Groups(failures) {
		b.WriteString(apply(style.Strong, text.Cut(group.Headline, 200)) + "\n")
		for _, f := range group.Failures {
			fmt.Fprintf(&b, "  %s\n  %s\n", strings.TrimSpace(f.Where()+"  "+label(f, failures, 120)), apply(style.Faint, f.Dossier))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// summaryOfMany names each folder once, and puts the largest groups first.
func summaryOfMany(failures []result.Failure, style Style) string {
	var folders []string
	for _, f := range failures {
		if dir := path.Dir(f.Dossier) + "/"; !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	folder := folders[0]
	if len(folders) > 1 {
		folder = path.Dir(path.Clean(folder)) + "/"
	}
	name := func(f result.Failure) string { return strings.TrimPrefix(f.Dossier, folder) }
	groups := Groups(failures)
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Failures) - len(a.Failures) })

	var b strings.Builder
	fmt.Fprintf(&b, "%s in %s\n\n", text.Plural(len(failures), "dossier"), folder)
	size := 0
	write := func(style func(string) string, line string) {
		size += len(line) + 1
		b.WriteString(apply(style, line) + "\n")
	}
	others := func(indent string, rest []result.Failure) {
		var names []string
		for _, f := range rest[:min(len(rest), namedInGroup)] {
			names = append(names, name(f))
		}
		if len(rest) > namedInGroup {
			names = append(names, "…")
		}
		if len(rest) > 0 {
			write(style.Faint, fmt.Sprintf("%sand %d more:", indent, len(rest)))
		}
		for row := range slices.Chunk(names, max(1, 76/(len(name(failures[0]))+1))) {
			write(style.Faint, "  "+strings.Join(row, " "))
		}
	}
	for i, group := range groups {
		if size > summaryBudget {
			var rest []result.Failure
			for _, later := range groups[i:] {
				rest = append(rest, later.Failures...)
			}
			others("", rest)
			break
		}
		write(style.Strong, text.Cut(group.Headline, 64))
		listed := listedInGroup
		if len(group.Failures) <= listed+1 { // one more takes no more room than saying so
			listed = len(group.Failures)
		}
		for _, f := range group.Failures[:listed] {
			write(nil, "  "+name(f)+" "+label(f, failures, 60))
		}
		others("  ", group.Failures[listed:])
	}
	return b.String() + "\n"
}

// label names a failure, with its project when another one has the same title.
func label(f result.Failure, all []result.Failure, limit int) string {
	name := text.Line(f.Name(), limit)
	if f.Kind == result.BuildError && f.File != "" && len(all) > fewFailures {
		return text.Line(f.Where(), 200)
	}
	if slices.ContainsFunc(all, func(other result.Failure) bool {
		return other.Project != f.Project && slices.Equal(other.Title, f.Title)
	}) {
		name += " [" + text.Line(f.Project, 40) + "]"
	}
	if f.Kind == result.FlakeSuspect {
		name += " (flaky)"
	}
	if f.Origin != "" {
		name += " (" + string(f.Origin) + ")"
	}
	return name
}
