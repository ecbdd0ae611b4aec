// Package reach decides which tests a change can affect, from records of what each unit of tests has loaded,
// run and read. Wherever the whole suite would fail, the selection must fail too, so in doubt it selects more.
//
// Start with Select in this file. functions.go compares two versions of a source file, record.go asks a
// record about that difference, and files.go tells prose and settings from other files.
package reach

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
)

// Change is a file that differs. Before or After is nil where the file is absent.
type Change struct {
	Path          string
	Before, After []byte
	// Opaque is true when Before and After show only whether the file was there, and not what it held.
	Opaque bool
}

func (c Change) addsOrDeletes() bool { return c.Before == nil || c.After == nil }

// Unit is what can be selected: a test file, or a package where the runner allows no finer.
type Unit struct {
	Name string `json:"name"`
	// Tests is the number of its tests, and Skipped that of the skipped ones among them.
	Tests   int `json:"tests"`
	Skipped int `json:"skipped,omitempty"`
	// Due is true when the unit failed or did not finish, so that it has to run whatever has changed.
	Due bool `json:"due,omitempty"`
	// Record is nil if it is not known what the unit reaches.
	Record *result.Reach `json:"record,omitempty"`
}

// Group is the units of one call of a test runner.
type Group struct {
	Units []*Unit `json:"units"`
	// Shared is what ran outside any unit, in a process that the units share. It may be nil.
	Shared *result.Reach `json:"shared,omitempty"`
}

// Selection is the units that have to run.
type Selection struct {
	// Everything is true when the change cannot be narrowed. Units is then empty.
	Everything bool
	Units      map[*Unit]bool
	// Why holds the reasons, each as a short phrase.
	Why []string
}

// Select finds the units that some changes can affect. The records may be from before or after the changes.
func Select(groups []*Group, changes []Change) Selection {
	s := Selection{Units: map[*Unit]bool{}}
	onlyProse := true
	for _, change := range changes {
		if isUnreadProse(groups, change) {
			continue
		}
		onlyProse = false
		if why := whyEverything(groups, change); why != "" {
			return Selection{Everything: true, Why: []string{why}}
		}
		edit := compare(change)
		for _, group := range groups {
			s.add(edit.reachedIn(group), edit.describe())
		}
	}
	for _, group := range groups {
		s.add(group.unitsWhere(func(u *Unit) bool { return u.Due }), "some tests did not pass last time")
		if len(changes) > 0 {
			unrecorded := group.unitsWhere(func(u *Unit) bool { return u.Record == nil })
			s.add(unrecorded, "nofudge has no record of what the tests of "+namesOf(unrecorded)+" run")
		}
		if !onlyProse {
			s.addWide(group)
		}
	}
	return s
}

// OnlyProse reports whether some changes are all to prose or pictures that no unit is known to read.
func OnlyProse(groups []*Group, changes []Change) bool {
	return FirstThatMatters(groups, changes) == ""
}

// FirstThatMatters returns the path of the first change that is more than unread prose, or "".
func FirstThatMatters(groups []*Group, changes []Change) string {
	for _, change := range changes {
		if !isUnreadProse(groups, change) {
			return change.Path
		}
	}
	return ""
}

// add selects some units, and gives the reason if there are any.
func (s *Selection) add(units []*Unit, why string) {
	for _, unit := range units {
		s.Units[unit] = true
	}
	if len(units) > 0 && !slices.Contains(s.Why, why) {
		s.Why = append(s.Why, why)
	}
}

// addWide selects the units whose records are known to be incomplete.
func (s *Selection) addWide(group *Group) {
	if group.Shared != nil && group.Shared.Wide != "" {
		s.add(group.Units, "code that the tests share "+group.Shared.Wide)
	}
	for _, unit := range group.Units {
		if unit.Record != nil && unit.Record.Wide != "" && !s.Units[unit] {
			s.add([]*Unit{unit}, unit.Name+" "+unit.Record.Wide)
		}
	}
}

func (g *Group) unitsWhere(holds func(*Unit) bool) []*Unit {
	return slices.DeleteFunc(slices.Clone(g.Units), func(u *Unit) bool { return !holds(u) })
}

// namesOf lists the first few of some units.
func namesOf(units []*Unit) string {
	var names []string
	for _, unit := range units {
		names = append(names, unit.Name)
	}
	return text.ListFirstFew(names)
}

// LeavesState reports whether a unit is known to leave something behind that later units may use. What such a
// unit runs, which includes its own tests, is in the shared record.
func (g *Group) LeavesState(unit *Unit) bool {
	isNamed := func(function string) bool { return function != "" }
	return g.Shared != nil && slices.ContainsFunc(g.Shared.Ran[unit.Name], isNamed)
}

// Records lists the shared record and those of the units, as far as they are there.
func (g *Group) Records() []*result.Reach {
	var records []*result.Reach
	if g.Shared != nil {
		records = append(records, g.Shared)
	}
	for _, unit := range g.Units {
		if unit.Record != nil {
			records = append(records, unit.Record)
		}
	}
	return records
}

func anyRecord(groups []*Group, holds func(*result.Reach) bool) bool {
	return slices.ContainsFunc(groups, func(g *Group) bool { return slices.ContainsFunc(g.Records(), holds) })
}

func anyUnit(groups []*Group, holds func(*Unit) bool) bool {
	return slices.ContainsFunc(groups, func(g *Group) bool { return slices.ContainsFunc(g.Units, holds) })
}

// whyEverything says why a change may affect any test, or returns "" if the records show which.
func whyEverything(groups []*Group, change Change) string {
	file := change.Path
	isUnit := anyUnit(groups, func(u *Unit) bool { return u.Name == file })
	isSource := isUnit || anyRecord(groups, func(r *result.Reach) bool { return loads(r, file) })
	// Source that a test merely reads may also be a new test, or a part of the runner's own set-up.
	isData := !lang.IsCode(file) && anyRecord(groups, func(r *result.Reach) bool { return reads(r, file) })
	switch {
	case IsSettings(file):
		return file + " changed, and holds settings"
	case change.After == nil && (isSource || lang.IsCode(file)):
		return file + " was deleted"
	case isSource, isData, isProse(file) && !mayBeNewUnit(groups, change):
		return ""
	case change.Before == nil:
		return file + " is new"
	}
	return file + " changed, and it is not known what uses it"
}
