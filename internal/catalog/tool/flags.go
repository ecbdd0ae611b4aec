package tool

import (
	"slices"

	"github.com/nofudge/nofudge/internal/catalog/lang"
)

// Flags sorts flags by what they do. The names are without their dashes.
type Flags struct {
	// Selecting flags take a value that chooses or leaves out tests, files or rules.
	Selecting []string
	// Valued flags take the next word as their value.
	Valued []string
	// Lenient flags make a check ask for less.
	Lenient []string
	// Quiet flags silence warnings.
	Quiet []string
	// Strict flags turn warnings on, or into errors.
	Strict []string
	// Thorough flags make a check ask for more.
	Thorough []string
	// Retry flags say how often a failed test is run again.
	Retry []string
	// Floor flags set the least coverage that passes.
	Floor []string
	// WarningLimit flags set the most warnings that pass.
	WarningLimit []string
	// LenientWith, QuietWith and StrictWith hold the flags that do so only with some value, as name=value.
	// A * at the end stands for any text.
	LenientWith, QuietWith, StrictWith []string
	// Joined flags may have their value right after the name, as in -Dwarnings.
	Joined []string
	// Additive flags are Selecting flags of which only the first leaves something out. Each further one runs more.
	Additive []string
	// Switches take a value in other tools, but not in this one.
	Switches []string
	// NotSelecting flags select in other tools, but not in this one.
	NotSelecting []string
}

// commonFlags mean the same in every tool that has them.
var commonFlags = Flags{
	Selecting: []string{
		"k", "run", "skip", "t", "g", "grep", "ignore", "exclude", "filter", "tests", "tag", "example", "project",
		"except", "only", "disable",
	},
	Valued: []string{
		"m", "c", "config", "p", "o", "W", "A", "D", "r", "require", "import", "reporter", "reporters", "ext",
		"max-warnings", "retries", "retry", "fail-under", "lines", "branches", "functions", "statements", "timeout",
		"tags", "count", "n", "e", "f", "format", "shard", "workers", "features", "target", "configuration", "logger",
		"parallel", "select", "group", "extra", "python",
	},
	Lenient: []string{
		"exit-zero", "u", "update", "update-snapshots", "list", "dry-run", "last-failed", "only-changed", "changed",
		"no-verify", "pass-with-no-tests",
	},
	Quiet:    []string{"w", "no-warnings"},
	Strict:   []string{"strict", "warnings-as-errors", "error-on-warnings", "pedantic"},
	Thorough: []string{"check", "check-coverage", "workspace", "all", "forbid-only", "exit-code"},
	Retry:    []string{"retries", "retry"},
	Floor:    []string{"fail-under", "lines", "branches", "functions", "statements"},

	WarningLimit: []string{"max-warnings"},
	QuietWith:    []string{"W=ignore*", "strict=false"},
	StrictWith:   []string{"W=error*"},
	Additive:     []string{"project"},
}

// SameFlags holds groups of names that a tool takes for one flag.
var SameFlags = [][]string{{"all", "workspace"}, {"D", "deny"}}

// FlagsOf returns all the flags that count on a check with the given name, such as "mvn". Its Valued
// flags include the Selecting ones. The lists are built on each call.
func FlagsOf(check string) Flags {
	var flags Flags
	flags.add(commonFlags)
	for _, t := range all {
		flags.add(t.Flags)
	}
	checker := OfCheck(check)
	if checker.Language == lang.Rust {
		flags.add(rustcFlags)
	}
	own := checker.OwnFlags
	flags.add(own)
	flags.Valued = append(flags.Valued, flags.Selecting...)
	flags.Valued = slices.DeleteFunc(flags.Valued, func(name string) bool {
		return slices.Contains(own.Switches, name)
	})
	flags.Selecting = slices.DeleteFunc(flags.Selecting, func(name string) bool {
		return slices.Contains(own.NotSelecting, name) || slices.Contains(own.Switches, name)
	})
	return flags
}

func (f *Flags) add(more Flags) {
	f.Selecting = append(f.Selecting, more.Selecting...)
	f.Valued = append(f.Valued, more.Valued...)
	f.Lenient = append(f.Lenient, more.Lenient...)
	f.Quiet = append(f.Quiet, more.Quiet...)
	f.Strict = append(f.Strict, more.Strict...)
	f.Thorough = append(f.Thorough, more.Thorough...)
	f.Retry = append(f.Retry, more.Retry...)
	f.Floor = append(f.Floor, more.Floor...)
	f.WarningLimit = append(f.WarningLimit, more.WarningLimit...)
	f.LenientWith = append(f.LenientWith, more.LenientWith...)
	f.QuietWith = append(f.QuietWith, more.QuietWith...)
	f.StrictWith = append(f.StrictWith, more.StrictWith...)
	f.Joined = append(f.Joined, more.Joined...)
	f.Additive = append(f.Additive, more.Additive...)
}
