package cause

import (
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

func TestACauseNeedsItsEvidence(t *testing.T) {
	get := func(path string, status int, end float64, body string) result.Request {
		return result.Request{Method: "GET", URL: "http://app" + path, Status: status, Start: 110, End: end, Body: body, Data: true}
	}
	for name, c := range map[string]struct {
		message  string
		requests []result.Request
		want     result.Cause
	}{
		"no evidence":               {"Timeout 5000ms exceeded", nil, ""},
		"two matches":               {"Error: strict mode violation: getByText('Save') resolved to 2 elements:", nil, result.AmbiguousLocator},
		"refused":                   {"", []result.Request{get("/me", 401, 120, "")}, result.ConfigAuth},
		"refused, then served":      {"", []result.Request{get("/me", 401, 120, ""), get("/me", 200, 130, "")}, ""},
		"refused on purpose":        {"Expected: 401\nReceived: 200", []result.Request{get("/me", 401, 120, "")}, ""},
		"a public page with a typo": {"Expected: \"Total\"\nReceived: \"Totl\"", []result.Request{get("/api/me", 401, 120, "")}, ""},
		"signed out":                {"Expected: \"Hello\"\nReceived: \"Sign in\"", []result.Request{get("/api/me", 401, 120, "")}, result.ConfigAuth},
		"late":                      {"", []result.Request{get("/cart", 200, 2000, "")}, result.TimingRace},
		"late, with a crash":        {"", []result.Request{get("/cart", 200, 2000, ""), get("/tax", 500, 120, "")}, ""},
		"a stream never ends":       {"", []result.Request{get("/events", 200, 2000, "")}, ""},
		"data that it never made":   {"Expected: 0\nReceived: 2", []result.Request{get("/cart", 200, 120, "[1,2]")}, result.LeakedState},
		"data that is merely wrong": {"Expected: 3\nReceived: 2", []result.Request{get("/cart", 200, 120, "[1,2]")}, ""},
	} {
		trace := result.Trace{Requests: c.requests, Actions: []result.Action{{Title: "Navigate to /", Start: 100, End: 150}, {Title: "Expect toHaveCount", Start: 150, End: 1000, Failed: true}}}
		if got := Of(result.Failure{Message: c.message}, "", &trace); got.Cause != c.want || (got.Evidence == "") != (c.want == "") {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}
