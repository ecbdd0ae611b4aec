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
	// fewFailures is the most failures that are each shown with their place and the whole path of their dossier.
	fewFailures = 8
	// summaryBudget is the size in bytes after which the remaining groups are only counted.
	summaryBudget = 3300
	// titledInGroup failures of a group are shown with their title. Of the rest, namedInGroup get their dossier named.
	titledInGroup = 2
	namedInGroup  = 24
	// rowWidth is the room for a row of dossiers' names.
	rowWidth = 76
)

// Style colours a summary. The zero value leaves it plain.
type Style struct{ Strong, Faint func(string) string }

// paint colours a text, unless colour is nil.
func paint(colour func(string) string, s string) string {
	if colour == nil {
		return s
	}
	return colour(s)
}

// FormatCounts writes counts as "2 failed, 5 passed". It is empty when there are none.
func FormatCounts(counts result.Counts) string {
	var parts []string
	add := func(count int, word string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, word))
		}
	}
	add(counts.Failed, "failed")
	add(counts.Flaky, "flaky")
	add(counts.Passed, "passed")
	add(counts.Skipped, "skipped")
	return strings.Join(parts, ", ")
}

// Summary is the short account of a run's failures: grouped by cause, each with its dossier. Those that
// the change did not bring are only named, and come first, so that the others are nearest to the verdict.
func Summary(failures []result.Failure, style Style) string {
	var inherited, others []result.Failure
	for _, failure := range failures {
		if failure.Origin == result.Inherited {
			inherited = append(inherited, failure)
		} else {
			others = append(others, failure)
		}
	}
	return listInherited(inherited, style) + describeFailures(others, style)
}

func listInherited(failures []result.Failure, style Style) string {
	if len(failures) == 0 {
		return ""
	}
	list := compactSummary{failures: failures, style: style, folder: commonFolder(failures)}
	list.writeLine(style.Strong, "Failing before this change too, with dossiers in "+list.folder)
	titled := min(len(failures), fewFailures)
	for _, failure := range failures[:titled] {
		list.writeLine(nil, "  "+list.dossierName(failure)+" "+label(failure, failures, 80))
	}
	list.writeRest("  ", failures[titled:])
	return list.out.String() + "\n"
}

func describeFailures(failures []result.Failure, style Style) string {
	if len(failures) > fewFailures {
		summary := compactSummary{failures: failures, style: style, folder: commonFolder(failures)}
		return summary.render()
	}
	var out strings.Builder
	for _, group := range Groups(failures) {
		out.WriteString(paint(style.Strong, text.Cut(group.Headline, 200)) + "\n")
		for _, failure := range group.Failures {
			placeAndName := strings.TrimSpace(failure.Where() + "  " + label(failure, failures, 120))
			fmt.Fprintf(&out, "  %s\n  %s\n", placeAndName, paint(style.Faint, failure.Dossier))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// commonFolder returns the folder of the dossiers, or the folder above if they lie in several.
func commonFolder(failures []result.Failure) string {
	folder := path.Dir(failures[0].Dossier)
	if slices.ContainsFunc(failures, func(f result.Failure) bool { return path.Dir(f.Dossier) != folder }) {
		folder = path.Dir(folder)
	}
	return folder + "/"
}

// compactSummary is the summary of many failures. It names their folder once, and puts the largest groups first.
type compactSummary struct {
	failures []result.Failure
	style    Style
	folder   string

	out strings.Builder
	// size counts the bytes below the heading, without colour codes.
	size int
}

func (s *compactSummary) render() string {
	groups := Groups(s.failures)
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Failures) - len(a.Failures) })
	fmt.Fprintf(&s.out, "%s in %s\n\n", text.Plural(len(s.failures), "dossier"), s.folder)
	var overBudget []result.Failure
	for _, group := range groups {
		if s.size > summaryBudget {
			overBudget = append(overBudget, group.Failures...)
		} else {
			s.writeGroup(group)
		}
	}
	s.writeRest("", overBudget)
	return s.out.String() + "\n"
}

func (s *compactSummary) writeGroup(group Group) {
	s.writeLine(s.style.Strong, text.Cut(group.Headline, 64))
	titled := titledInGroup
	if len(group.Failures) <= titled+1 { // One more title takes no more room than "and 1 more".
		titled = len(group.Failures)
	}
	for _, failure := range group.Failures[:titled] {
		s.writeLine(nil, "  "+s.dossierName(failure)+" "+label(failure, s.failures, 60))
	}
	s.writeRest("  ", group.Failures[titled:])
}

// writeRest counts the failures that get no line of their own, and lists their dossiers in rows.
func (s *compactSummary) writeRest(indent string, rest []result.Failure) {
	if len(rest) == 0 {
		return
	}
	s.writeLine(s.style.Faint, fmt.Sprintf("%sand %d more:", indent, len(rest)))
	var names []string
	for _, failure := range rest[:min(len(rest), namedInGroup)] {
		names = append(names, s.dossierName(failure))
	}
	if len(rest) > namedInGroup {
		names = append(names, "…")
	}
	columnWidth := len(s.dossierName(s.failures[0])) + 1
	for row := range slices.Chunk(names, max(1, rowWidth/columnWidth)) {
		s.writeLine(s.style.Faint, "  "+strings.Join(row, " "))
	}
}

func (s *compactSummary) writeLine(colour func(string) string, line string) {
	s.size += len(line) + 1
	s.out.WriteString(paint(colour, line) + "\n")
}

func (s *compactSummary) dossierName(f result.Failure) string {
	return strings.TrimPrefix(f.Dossier, s.folder)
}

// label names a failure, with its project when a failure in another project has the same title.
func label(f result.Failure, all []result.Failure, maxName int) string {
	// A compact summary shows no places, but the place is all that tells build errors apart.
	if f.Kind == result.BuildError && f.File != "" && len(all) > fewFailures {
		return text.Line(f.Where(), 200)
	}
	name := text.Line(f.Name(), maxName)
	failsInOtherProject := slices.ContainsFunc(all, func(other result.Failure) bool {
		return other.Project != f.Project && slices.Equal(other.Title, f.Title)
	})
	if failsInOtherProject {
		name += " [" + text.Line(f.Project, 40) + "]"
	}
	if f.Kind == result.FlakeSuspect {
		name += " (flaky)"
	}
	if f.Origin == result.New {
		name += " (" + string(f.Origin) + ")"
	}
	return name
}
