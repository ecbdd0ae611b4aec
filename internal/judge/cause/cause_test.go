package cause

import (
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

// get is a request for data that starts at 110 ms, while the test navigates.
func get(path string, status int, end float64, body string) result.Request {
	return result.Request{
		Method: "GET", URL: "http://app" + path, Status: status, Start: 110, End: end, Body: body, Data: true,
	}
}

func TestACauseNeedsItsEvidence(t *testing.T) {
	const noCause = ""
	steps := []result.Action{
		{Title: "Navigate to /", Start: 100, End: 150},
		{Title: "Expect toHaveCount", Start: 150, End: 1000, Failed: true},
	}
	for name, c := range map[string]struct {
		message  string
		requests []result.Request
		want     result.Cause
	}{
		"no evidence": {
			message: "Timeout 5000ms exceeded",
			want:    noCause,
		},
		"two matches": {
			message: "Error: strict mode violation: getByText('Save') resolved to 2 elements:",
			want:    result.AmbiguousLocator,
		},
		"refused": {
			requests: []result.Request{get("/me", 401, 120, "")},
			want:     result.ConfigAuth,
		},
		"refused, then served": {
			requests: []result.Request{get("/me", 401, 120, ""), get("/me", 200, 130, "")},
			want:     noCause,
		},
		"refused on purpose": {
			message:  "Expected: 401\nReceived: 200",
			requests: []result.Request{get("/me", 401, 120, "")},
			want:     noCause,
		},
		"a public page with a typo": {
			message:  "Expected: \"Total\"\nReceived: \"Totl\"",
			requests: []result.Request{get("/api/me", 401, 120, "")},
			want:     noCause,
		},
		"signed out": {
			message:  "Expected: \"Hello\"\nReceived: \"Sign in\"",
			requests: []result.Request{get("/api/me", 401, 120, "")},
			want:     result.ConfigAuth,
		},
		"late": {
			requests: []result.Request{get("/cart", 200, 2000, "")},
			want:     result.TimingRace,
		},
		"late, with a crash": {
			requests: []result.Request{get("/cart", 200, 2000, ""), get("/tax", 500, 120, "")},
			want:     noCause,
		},
		"a stream never ends": {
			requests: []result.Request{get("/events", 200, 2000, "")},
			want:     noCause,
		},
		"data that it never made": {
			message:  "Expected: 0\nReceived: 2",
			requests: []result.Request{get("/cart", 200, 120, "[1,2]")},
			want:     result.LeakedState,
		},
		"data that is merely wrong": {
			message:  "Expected: 3\nReceived: 2",
			requests: []result.Request{get("/cart", 200, 120, "[1,2]")},
			want:     noCause,
		},
	} {
		got := Of(Evidence{Failure: result.Failure{Message: c.message},
			Trace: &result.Trace{Requests: c.requests, Actions: steps}})
		if got.Cause != c.want || (got.Evidence == "") != (c.want == noCause) {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestOnlyASignOutMayLeadToTheSignInPage(t *testing.T) {
	steps := []result.Action{
		{Title: "Navigate to /", Start: 100, End: 150},
		{Title: "Expect toHaveCount", Start: 150, End: 1000, Failed: true},
	}
	for path, isUnwanted := range map[string]bool{
		"/checkout": true, "/about": true, "/routes?layout=wide": true, "/catalog/outdoor": true,
		"/logout": false, "/users/sign_out": false, "/api/signOut": false, "/?action=log-out": false,
		"/logged-out": false, "/auth/out": false,
	} {
		request := get(path, 302, 120, "")
		request.Redirect = "http://app/login"
		got := Of(Evidence{Trace: &result.Trace{Requests: []result.Request{request}, Actions: steps}})
		if (got.Cause == result.ConfigAuth) != isUnwanted {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}
