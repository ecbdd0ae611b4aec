package rails

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/tool"
	"github.com/nofudge/nofudge/internal/judge/settings"
)

// judgeGained judges a value that a setting did not have. was holds the values that it had.
// The first case that fits decides.
func (c *settingsComparison) judgeGained(now settings.Setting, was []string) {
	name, value := shownSettingName(now), result.Quoted(now.Value)
	isRaised := highestNumber(now.Value) > highestNumber(was...)
	switch {
	case isRetryCount(now):
		if isRaised && !now.Is(tool.Download) {
			c.report(RetriesRaised, now, was, result.Say("setting-raised", "%s was raised to %s", name, now.Value))
		}
	case now.Is(tool.WarningLevel):
		if lowersWarningLevel(now, was) {
			c.report(WarningSilenced, now, was, result.Say("setting-lowered", "%s was lowered to %s", name, now.Value))
		}
	case now.Is(tool.Allowance) && (len(was) > 0 || !now.Is(tool.UnknownDefault)):
		if isRaised {
			c.report(CheckWeakened, now, was, result.Say("setting-raised", "%s was raised to %s", name, now.Value))
		}
	case turnsStrictnessOff(now, was), now.Is(tool.QuietSwitch):
		c.report(WarningSilenced, now, was, result.Say("setting-switched", "%s is now %s", name, now.Value))
	case now.Is(tool.Safeguard) && now.Value == "false", now.Is(tool.LenientSwitch):
		c.report(CheckWeakened, now, was, result.Say("setting-switched", "%s is now %s", name, now.Value))
	case lintLevelOf(now, now.Value) != noLintLevel:
		c.judgeLintLevel(now, was)
	case namesSilencedWarning(now) && !c.pass.project.isIgnoredByGit(now.Value):
		claim := result.Say("setting-silences", "%s now silences %s", name, value)
		c.reportLoss(c.lossOfRule(now), WarningSilenced, now, nil, claim)
	case leavesFilesOut(now):
		claim := result.Say("setting-excludes", "%s now leaves out %s", name, value)
		c.reportLoss(c.lossOfFiles(now, was), CheckWeakened, now, nil, claim)
	case len(was) == 0 && c.selectsSomeTests(now):
		c.report(CheckWeakened, now, nil, result.Say("setting-selects", "%s now selects only %s", name, value))
	case now.Is(tool.Options):
		c.judgeOptions(now, was, c.after.valuesOf(now))
	}
}

// shownSettingName adds the key above a name that says little by itself, as in "retries.count".
func shownSettingName(s settings.Setting) result.Quoted {
	if text.OneOf(s.Key(), "enabled severity level max count") && len(s.Keys) > 1 {
		return result.Quoted(s.Parent().Key() + "." + s.Name)
	}
	return result.Quoted(s.Name)
}

// isRetryCount accepts both "retries = 2" and "retries = { count = 2 }".
func isRetryCount(s settings.Setting) bool {
	return s.Is(tool.RetryCount) || text.OneOf(s.Key(), "count max") && s.Parent().Is(tool.RetryCount)
}

func lowersWarningLevel(now settings.Setting, was []string) bool {
	const belowAnyDefault = "0 1 2"
	if len(was) == 0 {
		return text.OneOf(now.Value, belowAnyDefault)
	}
	return highestNumber(now.Value) < highestNumber(was...)
}

func turnsStrictnessOff(now settings.Setting, was []string) bool {
	return now.Value == "false" && now.Is(tool.Strictness) && (len(was) > 0 || now.Is(tool.OnByDefault))
}

func namesSilencedWarning(s settings.Setting) bool {
	// In <NoWarn>$(NoWarn);1591</NoWarn>, the first item only keeps what was silenced before.
	if s.Is(tool.SilencedWarning) && s.Value != "" && s.Value[0] != '$' {
		return true
	}
	// A linter's "ignore" may list rules, such as E501, as well as files.
	looksLikePath := strings.ContainsAny(s.Value, "/*.")
	return !looksLikePath && s.Is(tool.Exclusion) && s.Is(tool.Linter)
}

func leavesFilesOut(s settings.Setting) bool {
	if s.Is(tool.Exclusion) || s.Is(tool.ExcludedFile) {
		return !isPackagingSetting(s)
	}
	return s.Is(tool.Inclusion) && strings.HasPrefix(s.Value, "!")
}

// lossOfFiles says what a new item in a list of ignored files takes away. was holds the list's old items.
func (c *settingsComparison) lossOfFiles(now settings.Setting, was []string) loss {
	former := c.lostExclusions()
	if !now.Is(tool.Inclusion) {
		former = append(former, was...)
	}
	pattern, isNegated := strings.CutPrefix(now.Value, "!")
	if isNegated && !now.Is(tool.Inclusion) { // The item takes files out of the list.
		return nothingChecked
	}
	if sample := samplePaths(pattern)[0]; now.Is(tool.ForShipping) && (IsTestCode(sample) || IsTestCode(sample+"/")) {
		return nothingChecked
	}
	return c.pass.project.leftOutBy(pattern, former)
}

// selectsSomeTests reports whether a new setting filters the tests, or lists only single files of them.
func (c *settingsComparison) selectsSomeTests(s settings.Setting) bool {
	if s.Is(tool.TestFilter) {
		return true
	}
	isGlobOrFolder := func(value string) bool { return strings.Contains(value, "*") || path.Ext(value) == "" }
	return s.Is(tool.TestFiles) && !slices.ContainsFunc(c.after.valuesOf(s), isGlobOrFolder)
}
