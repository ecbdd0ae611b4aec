package cause

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for a session, an account or a setting that is not what the test needs.

var (
	signInPage          = newPattern(`(?i)/(log-?in|sign[-_]?in|sso|auth|authorize|sessions?/new)\b`)
	signOut             = newPattern(`(?i)(?:log|sign)(?:ged|ed)?[-_ ]?out|/out(?:$|[/?#])`)
	currentUserEndpoint = newPattern(`/(?:me|whoami|session|user|current[-_]?user)/?$`)
	// signedOutText matches what a page shows to nobody in particular, or when it got no answer.
	signedOutText = newPattern(`(?i)(?:sign|log)\w*[-_ ]?(?:in|out)|guest|anonymous|stranger|` +
		`auth|denied|forbidden|undefined|null|error|40[13]|loading`)
	// refusalText matches what a test expects when it means to be turned down.
	refusalText = newPattern(`(?i)invalid|wrong|incorrect|denied|forbidden|unauthori|not allowed|no access|` +
		`not found|locked|too many|already|taken|expired`)
	// badCredential matches a reply that blames the caller's set-up.
	badCredential = newPattern(`(?i)[cx]srf|api.?key|tenant|\btoken\b|\bscope\b|\bx-\w+|\bheader\b|` +
		`(?:feature|flag)\b.*\b(?:disabled|off|not enabled)|not configured`)
	missingSetting = newPattern(`(Error reading storage state|Cannot navigate to invalid URL|` +
		`value: expected string, got undefined)`)
)

// findMissingSetting finds a stored session, a base address or a variable that is not there.
func (run failedRun) findMissingSetting() string {
	switch said := missingSetting.group(run.Message); {
	case strings.Contains(said, "storage state"):
		return "the stored session could not be read"
	case strings.Contains(said, "invalid URL"):
		return "the address is not whole, so the project has no baseURL"
	case said != "" && run.Own.ReadsEnvironment:
		return "a value is undefined, and the test takes one from the environment"
	}
	return ""
}

// expectsRefusal reports whether the test meant to be turned down, and only differs about the answer.
func (run failedRun) expectsRefusal(request result.Request) bool {
	expected := run.expected()
	wantsError := len(expected) == 3 && expected[0] == '4' && isNumber(expected)
	if request.Status == 401 || request.Status == 403 {
		// A test that expects 404 or 422 never got as far as that.
		wantsError = text.OneOf(expected, "401 403")
	}
	return wantsError || expected == strconv.Itoa(request.Status) || refusalText.in(run.wanted())
}

// findRefusal finds a request that the server would not serve to this user, and never served afterwards.
func (run failedRun) findRefusal() string {
	since := run.lastInteraction()
	for i, request := range slices.Backward(run.requests) {
		if wasServedLater(request, run.requests[i+1:]) || run.onlyAsksWhoIsSignedIn(request) || isBackground(request) {
			continue
		}
		// An older refusal matters only if it was a step of the test: a set-up call whose answer it did not check.
		if request.Start < since && !request.FromTest {
			continue
		}
		if run.productIsAtFault(request, run.requests[:i]) {
			return ""
		}
		// 419 and 440 are what some frameworks answer to a session that has run out.
		isRefused := slices.Contains([]int{401, 403, 419, 440}, request.Status)
		blamesSetUp := request.Status/100 == 4 && request.Data && badCredential.in(request.Body)
		if (isRefused || blamesSetUp) && !run.expectsRefusal(request) {
			return fmt.Sprintf("%s was refused with %d", endpointOf(request), request.Status)
		}
		if run.isUnwantedSignIn(request) {
			return fmt.Sprintf("%s was sent on to %s", endpointOf(request), pathOf(request.Redirect))
		}
	}
	return ""
}

var (
	adminProject  = newPattern(`(?i)admin|owner|superuser`)
	refusalReason = newPattern(`(?i)role|scope|permission|admin|only|require|plan|token|member|viewer`)
)

// productIsAtFault recognises two refusals that no set-up explains. One is of an administrator, with no
// reason given. The other is of a session that the product dropped when the test saved something.
func (run failedRun) productIsAtFault(request result.Request, before []result.Request) bool {
	if run.passedOnRetry() {
		return false
	}
	if request.Status == 403 {
		return adminProject.in(run.Project) && !refusalReason.in(request.Body)
	}
	isTurnedAway := request.Status == 401 || signInPage.in(request.Redirect)
	if !isTurnedAway || len(before) == 0 || len(request.Credentials) > 0 || request.FromTest {
		return false
	}
	last := before[len(before)-1]
	return isWrite(last) && last.Status/100 == 2 && len(last.Credentials) > 0
}

// wasServedLater reports whether the same request succeeded later, or a form was sent after its redirect.
func wasServedLater(request result.Request, later []result.Request) bool {
	return slices.ContainsFunc(later, func(next result.Request) bool {
		succeeded := next.Status/100 == 2
		signedIn := request.Redirect != "" && next.Method == "POST"
		return succeeded && (signedIn || endpointOf(next) == endpointOf(request))
	})
}

// onlyAsksWhoIsSignedIn recognises a request such as GET /me, which public pages make too. Its refusal
// is harmless if the wrong text on the page has nothing to do with being signed out.
func (run failedRun) onlyAsksWhoIsSignedIn(request result.Request) bool {
	if !request.Data || !currentUserEndpoint.in(pathOf(request.URL)) {
		return false
	}
	shown := run.received()
	return strings.HasPrefix(shown, `"`) && shown != `""` && !signedOutText.in(shown)
}

// isUnwantedSignIn reports whether a request was redirected to a sign-in page that the test did not ask for.
func (run failedRun) isUnwantedSignIn(request result.Request) bool {
	return signInPage.in(request.Redirect) && !signOut.in(request.URL) && !signInPage.in(run.expected())
}

var (
	lesserRole = newPattern(`(?i)("(?:role|plan|tier)": ?"(?:viewer|guest|read-?only|reader|trainee|anonymous|free)")`)
	switchOff  = newPattern(`("[\w-]+": ?false)`)
	switchList = newPattern(`(?i)flag|feature|config|permission|entitlement|capabilit`)
)

// findLesserAccount finds a control that is missing or disabled, after the server had said that this account
// may do little, or that a feature of that name is off.
func (run failedRun) findLesserAccount() string {
	isDisabled := strings.Contains(run.Message, "element is not enabled") || run.received() == "disabled"
	if !run.foundNothing() && !isDisabled && run.received() != "hidden" &&
		!strings.Contains(run.Message, "not visible") {
		return ""
	}
	wanted := topicsOf(run.failedStep.Title, run.wanted())
	for _, request := range run.requests {
		if role := lesserRole.group(request.Body); role != "" && listLength(request.Body) == 0 {
			return fmt.Sprintf("%s returned %s", endpointOf(request), role)
		}
		if !switchList.in(pathOf(request.URL) + request.Body) {
			continue
		}
		for _, off := range switchOff.groups(request.Body) {
			if overlap(topicsOf(off), wanted) {
				return fmt.Sprintf("%s returned %s", endpointOf(request), off)
			}
		}
	}
	return ""
}

var otherBrowser = newPattern(`(?i)webkit|safari|firefox`)

// findOtherProject finds a test that fails in this project's settings and passes in another's. A difference
// between two browsers is left out, since that is usually a bug in the product.
func (run failedRun) findOtherProject() string {
	if run.PassedIn == "" || run.passedOnRetry() || otherBrowser.in(run.Project+" "+run.PassedIn) {
		return ""
	}
	return fmt.Sprintf("the same test passes in the project %q", text.Line(run.PassedIn, 60))
}

var (
	dateOrTime = newPattern(`(?i)\d:\d\d|\d[-/.]\d\d?[-/.]\d|` +
		`\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\b.*\d`)
	foldedMenu = newPattern(`(?i)button "[^"]*(?:menu|navigation|☰)`)
	ownHeader  = newPattern(`(?i)^x-`)
)

// findBrowserSetting finds a setting of the project that explains the very way in which the test failed.
func (run failedRun) findBrowserSetting() string {
	if run.passedOnRetry() {
		return ""
	}
	setting, expected, received := run.Setting, run.expected(), run.received()
	digitsOf := func(s string) []string {
		return slices.Sorted(slices.Values(strings.Split(strings.Join(number.groups(s), ""), "")))
	}
	hasSameDigits := number.in(expected) && slices.Equal(digitsOf(expected), digitsOf(received))
	const narrowScreen = 768
	isNarrow := setting.ViewportWidth > 0 && setting.ViewportWidth < narrowScreen
	isOutOfSight := run.foundNothing() || cannotBeUsed.in(run.Message)
	switch {
	case setting.Locale != "" && setting.Locale != "en-US" && hasSameDigits:
		return fmt.Sprintf("the same number is written in another way, and the project's locale is %s", setting.Locale)
	case setting.Timezone != "" && setting.Timezone != "UTC" && dateOrTime.in(expected) && dateOrTime.in(received):
		return fmt.Sprintf("a time differs, and the project's time zone is %s", setting.Timezone)
	case isNarrow && isOutOfSight && foldedMenu.in(run.Page):
		return fmt.Sprintf("the project's screen is %d pixels wide, and the page folds its menu away",
			setting.ViewportWidth)
	}
	header := slices.IndexFunc(setting.Headers, ownHeader.in)
	missing := slices.IndexFunc(run.requests, func(request result.Request) bool { return request.Status == 404 })
	if header >= 0 && missing >= 0 && !run.hasWritten() {
		return fmt.Sprintf("%s got 404, and the project sends its own %s",
			endpointOf(run.requests[missing]), setting.Headers[header])
	}
	return ""
}
