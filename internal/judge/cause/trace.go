package cause

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the questions that the rules ask about one step or one request of a trace.

// startsWithVerb reports whether a step's title starts with one of some words in lower case.
func startsWithVerb(step result.Action, verbs ...string) bool {
	// Older versions of Playwright write "locator.click" and "page.goto".
	title := strings.TrimPrefix(strings.ToLower(step.Title), "locator.")
	title = strings.TrimPrefix(title, "page.")
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(title, verb) })
}

// isInput reports whether a step uses the mouse or the keyboard.
func isInput(step result.Action) bool {
	return startsWithVerb(step,
		"click", "double click", "dblclick", "tap", "press", "check", "uncheck", "select", "fill", "type", "drag")
}

// isTyping reports whether a step enters a value.
func isTyping(step result.Action) bool {
	return startsWithVerb(step, "fill", "type", "press sequentially", "presssequentially", "select", "check", "uncheck")
}

func isNavigation(step result.Action) bool {
	return startsWithVerb(step, "navigate", "goto", "reload", "go back", "goback")
}

func isSleep(step result.Action) bool {
	return startsWithVerb(step, "wait for timeout", "waitfortimeout")
}

// firstText captures the first text of an element's HTML. It passes over empty elements, such as the icon
// in <button><i></i>Save</button>.
var firstText = newPattern(`>([^<>]+)</`)

func elementText(html string) string { return strings.TrimSpace(firstText.group(html)) }

// isInteraction reports whether a step does something to the product: input, navigation or a call to its API.
func isInteraction(step result.Action) bool {
	return isInput(step) || isNavigation(step) ||
		startsWithVerb(step, "get /", `get "`, "post ", "put ", "patch ", "delete ", "apirequestcontext.")
}

// endpointOf writes a request as its method and its path, as in "GET /cart".
func endpointOf(request result.Request) string { return request.Method + " " + pathOf(request.URL) }

func pathOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		address = parsed.Path
	}
	return text.Line(address, 100)
}

// indexOfEndpoint finds the first of some requests that has the method and the path of another, or returns -1.
func indexOfEndpoint(requests []result.Request, like result.Request) int {
	endpoint := endpointOf(like)
	return slices.IndexFunc(requests, func(request result.Request) bool { return endpointOf(request) == endpoint })
}

func isFavicon(request result.Request) bool { return strings.HasSuffix(request.URL, "/favicon.ico") }

// isScript leaves the dot out of the ending, so that it matches .js, .mjs and .cjs.
func isScript(request result.Request) bool { return strings.HasSuffix(pathOf(request.URL), "js") }

func isWrite(request result.Request) bool { return !text.OneOf(request.Method, "GET HEAD OPTIONS") }

func isServerError(request result.Request) bool { return request.Status >= 500 }

func isUncaught(line result.ConsoleLine) bool { return line.Level == "uncaught" }

var backgroundTraffic = newPattern(
	`(?i)/(?:events|stream|sse)/?$|poll|socket|collect|analytics|telemetry|beacon|heartbeat|` +
		`/(?:track|ping|metrics|logs?)\b`)

// isBackground reports whether a request is one that no page waits for.
func isBackground(request result.Request) bool { return backgroundTraffic.in(pathOf(request.URL)) }

func tookOf(request result.Request) float64 { return request.End - request.Start }

func hasResponse(request result.Request) bool { return request.Status > 0 }

// listLength returns the length of a JSON list, or of the longest list in a JSON object, or else 0.
func listLength(body string) int {
	var list []any
	listErr := json.Unmarshal([]byte(body), &list)
	if listErr == nil || len(list) > 0 { // A list with a number out of range is decoded, and gives an error.
		return len(list)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(body), &object) != nil {
		return 0
	}
	longest := 0
	for _, value := range object {
		var inner []any
		if json.Unmarshal(value, &inner) == nil {
			longest = max(longest, len(inner))
		}
	}
	return longest
}
