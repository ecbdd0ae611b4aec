package cause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// This file holds the rules for a mock or a setting that an earlier test left in place.

// findLeftoverMock finds a request that was answered by a route which only an earlier test sets.
func (run failedRun) findLeftoverMock() string {
	at := slices.IndexFunc(run.requests, func(request result.Request) bool { return request.Mocked })
	if at < 0 || run.Own.does(Mock) {
		return ""
	}
	for script, change := range run.earlierChanges(Mock) {
		if run.sharesPage(script) && overlap(topicsOf(change.Target), topicsOf(pathOf(run.requests[at].URL))) {
			return fmt.Sprintf("%s was answered by the route of %s", endpointOf(run.requests[at]), describeTest(script))
		}
	}
	return ""
}

// findChangedSetting finds a setting that an earlier test changed, and whose new value this test was sent.
func (run failedRun) findChangedSetting() string {
	if run.hasWritten() || run.passedOnRetry() {
		return ""
	}
	settings, own := run.receivedSettings(), haystackOf(run.Own.Texts...)
	for script, change := range run.earlierChanges(Choose, Send) {
		if !settingsPage.in(strings.Join(script.Pages, " ") + " " + change.Target) {
			continue
		}
		target := topicsOf(change.Target)
		// A change without a value ticks a box.
		values := []haystack{haystackOf("true")}
		if len(change.Values) > 0 {
			values = nil
		}
		for _, value := range change.Values {
			values = append(values, haystackOf(value))
		}
		for _, setting := range settings {
			isSetByIt := change.Verb == Send && len(change.Values) > 0 || overlap(setting.topics, target)
			if isSetByIt && slices.Contains(values, setting.value) && !own.has(setting.pair) {
				return fmt.Sprintf("%s returned %s, which %s sets",
					setting.endpoint, setting.pair, describeTest(script))
			}
		}
	}
	return ""
}

// A setting is a pair in a JSON response, such as "currency":"EUR".
type setting struct {
	endpoint, pair string
	// topics are the words of its key.
	topics []string
	value  haystack
}

// jsonPair captures a pair whose value is true or a short text. A longer one is no setting, and may be a secret.
var jsonPair = newPattern(`("\w+": ?(?:true|"[^"]{1,12}"))`)

// receivedSettings returns the first pairs that the test was sent.
func (run failedRun) receivedSettings() []setting {
	const maxSettings = 200
	var settings []setting
	for _, request := range run.requests {
		for _, pair := range jsonPair.groups(request.Body) {
			if len(settings) == maxSettings {
				return settings
			}
			key, value, _ := strings.Cut(pair, ":")
			settings = append(settings, setting{endpointOf(request), pair, topicsOf(key), haystackOf(value)})
		}
	}
	return settings
}
