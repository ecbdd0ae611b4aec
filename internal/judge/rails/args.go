package rails

// This file judges an edit to the arguments of a check. catalog/tool says what each flag does.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// checkWeakening is one way in which a check asks for less than it did.
type checkWeakening struct {
	rule     string
	severity severity
	// what completes a sentence that starts with the check, as in "now retries, with --retries 2".
	what *result.Phrase
	// narrows is true if the check only covers fewer files or tests. flag is the flag that does so, if any.
	narrows bool
	flag    result.Quoted
}

func newCheckWeakening(rule string, what *result.Phrase) *checkWeakening {
	return &checkWeakening{rule: rule, what: what}
}

// argsComparison holds the arguments of one check on both sides.
type argsComparison struct {
	pass          *Pass
	tool          *tool.Tool
	known         tool.Flags
	before, after parsedArgs
}

// compareArgs returns the first way in which new arguments weaken the check with a name, or nil.
// One that blocks comes before any other.
func (p *Pass) compareArgs(check string, before, after []string) *checkWeakening {
	if slices.Equal(before, after) {
		return nil
	}
	known := tool.FlagsOf(check)
	c := argsComparison{
		pass:   p,
		tool:   tool.OfCheck(check),
		known:  known,
		before: parseArgs(known, before),
		after:  parseArgs(known, after),
	}
	var found []*checkWeakening
	for _, flag := range c.after.flagsNotIn(c.before) {
		found = append(found, c.judgeGainedFlag(flag))
	}
	for _, flag := range c.before.flagsNotIn(c.after) {
		if !c.isAskedForElsewhere(flag) {
			found = append(found, c.judgeLostFlag(flag))
		}
	}
	if c.tool.TestTasks != nil {
		found = append(found, c.judgeTasks())
	} else {
		found = append(found, c.judgeOperands())
	}
	var doubt *checkWeakening
	for _, weaker := range found {
		if weaker != nil && weaker.severity == blocks {
			return weaker
		}
		doubt = cmp.Or(doubt, weaker)
	}
	return doubt
}

func (c argsComparison) judgeGainedFlag(flag flagUse) *checkWeakening {
	shown := c.show(flag)
	isRaised := c.after.number(flag.name, 0) > c.before.number(flag.name, 0)
	isSwitchedOff := flag.value == "false" || flag.value == "none"
	leftOut := c.leftOutBy(flag)
	switch {
	case flag.isNamedIn(c.known.Retry) && isRaised:
		return newCheckWeakening(RetriesRaised, result.Say("flag-retries", "now retries, with %s", shown))
	case leftOut != nothingChecked:
		what := result.Say("flag-excludes", "now leaves something out, with %s", shown)
		return &checkWeakening{
			rule: CheckWeakened, severity: leftOut.severity(), what: what, narrows: true, flag: shown,
		}
	case flag.isNamedIn(c.known.Lenient) && !isSwitchedOff, flag.matchesAny(c.known.LenientWith):
		return newCheckWeakening(CheckWeakened, result.Say("flag-asks-less", "now asks for less, with %s", shown))
	case flag.isNamedIn(c.known.Quiet), flag.matchesAny(c.known.QuietWith):
		return newCheckWeakening(WarningSilenced, result.Say("flag-silences", "now silences warnings, with %s", shown))
	}
	return nil
}

// leftOutBy says what a new flag takes away from the check.
func (c argsComparison) leftOutBy(flag flagUse) loss {
	former := c.before.flags[flag.name]
	runsMore := flag.isNamedIn(c.known.Additive) && len(former) > 0
	switch {
	case !flag.isNamedIn(c.known.Selecting) || runsMore:
		return nothingChecked
	case hasAnyOf(strings.ToLower(flag.name), "ignore", "exclude", "skip-"):
		return c.pass.project.leftOutBy(flag.value, slices.Concat(former, c.pass.toolSettings.lostExclusions()))
	case c.pass.project.followsARename(former, flag.value), len(former) == 1 && isWiderFilter(former[0], flag.value):
		return nothingChecked
	}
	return checkedFiles
}

// isWiderFilter reports whether a filter such as "not slow and not online" has only lost some of its conditions.
func isWiderFilter(was, is string) bool {
	return !hasAnyOf(was, " or ", "(") && allIn(strings.Split(is, " and "), strings.Split(was, " and "))
}

// isAskedForElsewhere reports whether a flag that is gone has become a setting, or a flag that means the same.
func (c argsComparison) isAskedForElsewhere(flag flagUse) bool {
	for _, names := range tool.SameFlags {
		isGiven := func(name string) bool { return slices.Contains(c.after.flags[name], flag.value) }
		if flag.isNamedIn(names) && slices.ContainsFunc(names, isGiven) {
			return true
		}
	}
	isStillGiven := len(c.after.flags[flag.name]) > 0
	return !isStillGiven && c.pass.toolSettings.takesOver(flag, c.tool)
}

func (c argsComparison) judgeLostFlag(flag flagUse) *checkWeakening {
	const noLimit = 1e9
	shown := c.show(flag)
	oldNumber := c.before.number(flag.name, 0)
	switch {
	case flag.isNamedIn(c.known.WarningLimit) && c.after.number(flag.name, noLimit) > oldNumber:
		what := result.Say("flag-allows-warnings", "now allows more warnings than %s", shown)
		return newCheckWeakening(WarningSilenced, what)
	case flag.isNamedIn(c.known.Strict), flag.matchesAny(c.known.StrictWith):
		return newCheckWeakening(WarningSilenced, result.Say("flag-lost", "lost %s", shown))
	case flag.isNamedIn(c.known.Floor) && c.after.number(flag.name, 0) < oldNumber:
		what := result.Say("flag-threshold-lowered", "has a lower threshold than %s", shown)
		return newCheckWeakening(CheckWeakened, what)
	case flag.isNamedIn(c.known.Thorough):
		return newCheckWeakening(CheckWeakened, result.Say("flag-lost", "lost %s", shown))
	}
	return nil
}

// show writes a flag for a message. A long name gets one dash only if it was typed so, as in "-race".
func (c argsComparison) show(flag flagUse) result.Quoted {
	name := "-" + flag.name
	hasOneDash := len(flag.name) == 1 || slices.Contains(c.before.written, name) ||
		slices.Contains(c.after.written, name)
	if !hasOneDash {
		name = "-" + name
	}
	return result.Quoted(strings.TrimSpace(name + " " + flag.value))
}

// judgeTasks judges the operands of a build tool, which name tasks and not files.
func (c argsComparison) judgeTasks() *checkWeakening {
	testTasks := tool.Gather(func(t *tool.Tool) []string { return t.TestTasks })
	runsTests := func(task string) bool { return slices.Contains(testTasks, task) }
	if slices.ContainsFunc(c.before.tasks, runsTests) && !slices.ContainsFunc(c.after.tasks, runsTests) {
		return newCheckWeakening(CheckWeakened, result.Say("runs-no-tests", "no longer runs the tests"))
	}
	return nil
}

// judgeOperands finds a check that is given fewer files or tests. With no operands, it covers everything.
func (c argsComparison) judgeOperands() *checkWeakening {
	was, is := c.before.operands, c.after.operands
	coversAll := len(is) == 0 || slices.Contains(c.after.tasks, ".") && c.tool.Kind != tool.KindTests
	if coversAll || c.tool.Operands == tool.Inputs {
		return nil
	}
	narrowsFromAll := len(was) == 0 && slices.ContainsFunc(is, c.namesAPart)
	if !narrowsFromAll && c.pass.project.stillCovers(was, is) {
		return nil
	}
	what := result.Say("covers-less", "now covers only %s", result.Quoted(strings.Join(is, " ")))
	return &checkWeakening{rule: CheckWeakened, what: what, narrows: true}
}

// namesAPart reports whether a new operand names a part of the project. A bare word may also be a
// subcommand, so it counts only as a filter for names, or in the place of ".".
func (c argsComparison) namesAPart(operand string) bool {
	const foldersOfAllTests = "test tests spec test/ tests/ spec/"
	if text.OneOf(operand, foldersOfAllTests) {
		return false
	}
	looksLikePath := strings.ContainsAny(operand, "/.")
	return looksLikePath || c.tool.Operands == tool.NameFilters || slices.Contains(c.before.written, ".")
}
