package cause

import (
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

func step(title string, start, end float64) result.Action {
	return result.Action{Title: title, Start: start, End: end}
}

func call(method, path string, status int, start, end float64, body string) result.Request {
	return result.Request{
		Method: method, URL: "http://app" + path, Status: status, Start: start, End: end, Body: body, Data: true,
	}
}

func load(path string, status int, start float64) result.Request {
	return result.Request{Method: "GET",
		URL: "http://app" + path, Status: status, Start: start, End: start + 20, Page: true}
}

func picking(title, own string, others ...string) result.Action {
	return result.Action{Title: title, Start: 200, End: 300, Pick: &result.Pick{Own: own, Others: others}}
}

// scriptOf reads the body of a test.
func scriptOf(body string) Script {
	file := outline.ParseTests("a.spec.ts", []byte("test('earlier', async ({ page }) => {\n"+body+"\n});\n"))
	return ReadScript(file, result.Test{File: "a.spec.ts", Line: 1, Title: []string{"earlier"}}, strings.TrimSpace)
}

// A scene is a test that opens a page, takes some steps, and then fails in an assertion from 2000 to 4000 ms.
type scene struct {
	message, failingStep, page string
	steps                      []result.Action
	requests                   []result.Request
	own, earlier               string
	setting                    result.Setting
	passedOnRetry              bool
	project, passedIn          string
}

func (s scene) diagnose() Diagnosis {
	evidence := Evidence{
		Failure:  result.Failure{Message: s.message, Project: s.project},
		Page:     s.page,
		Setting:  s.setting,
		Own:      scriptOf(s.own),
		Earlier:  []Script{scriptOf(s.earlier)},
		PassedIn: s.passedIn,
		Trace:    &result.Trace{Requests: s.requests},
	}
	if s.passedOnRetry {
		evidence.Kind = result.FlakeSuspect
	}
	failing := result.Action{Title: "Expect " + s.failingStep, Start: 2000, End: 4000, Failed: true}
	evidence.Trace.Actions = append(append([]result.Action{step("Navigate /", 0, 100)}, s.steps...), failing)
	return Of(evidence)
}

// Each row has a scene that shows a cause, and a change to it that takes the evidence away.
func TestEachRuleStandsOnItsEvidence(t *testing.T) {
	const wrongText = "Expected: \"Hart\"\nReceived: \"Hall\""
	const missing = "Expected: visible\nError: element(s) not found"
	for _, c := range []struct {
		cause    result.Cause
		evidence string
		scene    scene
		spoil    func(*scene)
	}{
		{result.TimingRace, "came 700 ms after", scene{
			message: wrongText,
			steps:   []result.Action{step(`Fill "Ha"`, 200, 250), step(`Fill "Hart"`, 260, 300)},
			requests: []result.Request{
				call("GET", "/find?q=Ha", 200, 240, 1000, "[1,2]"), call("GET", "/find?q=Hart", 200, 290, 300, "[1]"),
			},
		}, func(s *scene) { s.requests[0].End = 250 }},
		{result.TimingRace, "cut off by the navigation", scene{
			message:  wrongText,
			steps:    []result.Action{step("Click Save", 200, 250), step("Reload", 260, 400)},
			requests: []result.Request{call("PUT", "/note", -1, 240, 240, ""), load("/", 200, 270)},
		}, func(s *scene) { s.requests[0].Status = 200 }},
		{result.TimingRace, "was answered before PUT /api/notes had finished", scene{
			message: wrongText,
			requests: []result.Request{
				call("PUT", "/api/notes", 200, 200, 900, ""), call("GET", "/api/notes", 200, 300, 320, ""),
			},
		}, func(s *scene) { s.requests = append(s.requests, call("GET", "/api/notes", 200, 910, 920, "")) }},
		{result.TimingRace, "was answered before DELETE /api/notes had finished", scene{
			message: "Expected: \"Removed Leo\"\nReceived: \"Removed Eva\"",
			requests: []result.Request{
				call("DELETE", "/api/notes", 200, 200, 330, "{}"), call("GET", "/api/notes", 200, 300, 320, ""),
			},
		}, func(s *scene) { s.requests[0].Body = `{"removed":"Eva"}` }},
		{result.TimingRace, "was over before the test began to wait", scene{
			message:  "page.waitForResponse: Timeout\nwaiting for response \"**/api/tasks\"",
			requests: []result.Request{call("GET", "/api/tasks", 200, 200, 220, "")},
		}, func(s *scene) { s.requests[0].URL = "http://app/api/people" }},
		{result.TimingRace, "had no lasting effect", scene{
			message: wrongText,
			steps:   []result.Action{step(`Fill "Hart"`, 200, 250), step("Click Save", 1000, 1100)},
			requests: []result.Request{
				call("GET", "/profile", 200, 50, 900, ""), call("POST", "/profile", 200, 1050, 1060, ""),
			},
		}, func(s *scene) { s.requests[1].Sent = "name=Hart" }},
		{result.TimingRace, "only accepted", scene{
			message: wrongText, steps: []result.Action{step("Click Export", 150, 250)},
			requests: []result.Request{call("POST", "/exports", 202, 200, 220, "")},
		}, func(s *scene) { s.setting.Retried = true }},
		{result.TimingRace, "waits a fixed time", scene{
			message: wrongText, steps: []result.Action{step("Wait for timeout 500", 200, 700)}, passedOnRetry: true,
		}, func(s *scene) { s.passedOnRetry = false }},

		{result.LeakedState, "deletes it", scene{
			message:  missing,
			requests: []result.Request{load("/cards/8", 404, 10)},
			earlier:  "await request.delete('/api/cards/8');",
		}, func(s *scene) { s.earlier = "await request.delete('/api/cards/18');" }},
		{result.LeakedState, `"Water the plants" is there`, scene{
			message:  "+ Received  + 1\n\n+   \"Water the plants\",",
			requests: []result.Request{load("/tasks", 200, 10)},
			earlier: "await page.goto('/tasks'); await page.getByLabel('Task').fill('Water the plants');" +
				"await page.getByRole('button', { name: 'Add' }).click();",
		}, func(s *scene) { s.earlier = strings.Replace(s.earlier, "'Task'", "'Search'", 1) }},
		{result.LeakedState, "a value is there", scene{
			message:  "Expected: 2\nReceived: 3",
			requests: []result.Request{call("GET", "/api/comments", 200, 10, 20, `["a","b","Ship it"]`)},
			earlier:  "await request.post('/api/comments', { data: { text: 'Ship it' } });",
		}, func(s *scene) { s.own = "await expect(page.getByText('Ship it')).toBeVisible();" }},
		{result.LeakedState, "was turned down", scene{
			message:  "Expected: \"Booked\"\nReceived: \"Please choose another time\"",
			requests: []result.Request{load("/book", 200, 10)},
			own:      "await page.getByLabel('Time').selectOption('09:30');",
			earlier:  "await page.goto('/book'); await page.getByLabel('Time').selectOption('09:30');",
		}, func(s *scene) { s.own = strings.Replace(s.own, "09:30", "10:00", 1) }},
		{result.LeakedState, "removes one of its kind", scene{
			message: missing, failingStep: "getByText('Flu jab')",
			requests: []result.Request{call("GET", "/api/templates", 200, 10, 20, `["Recall"]`)},
			earlier:  "await request.delete('/api/templates/2');",
		}, func(s *scene) { s.requests[0].Body = `["Recall","Flu jab"]` }},
		{result.LeakedState, `"currency":"USD"`, scene{
			message:  "Expected: \"€5\"\nReceived: \"$6\"",
			requests: []result.Request{call("GET", "/api/fares", 200, 10, 20, `{"currency":"USD"}`)},
			earlier:  "await page.goto('/settings'); await page.getByLabel('Currency').selectOption('USD');",
		}, func(s *scene) { s.earlier = strings.Replace(s.earlier, "USD", "GBP", 1) }},
		{result.LeakedState, "used up the allowance", scene{
			message:  wrongText,
			requests: []result.Request{call("POST", "/login", 429, 200, 220, "")},
		}, func(s *scene) { s.message = "Expected: \"Too many tries\"\nReceived: \"Slow down\"" }},
		{result.LeakedState, "never made: 409", scene{
			message:  wrongText,
			requests: []result.Request{call("POST", "/projects", 409, 200, 220, "")},
		}, func(s *scene) { s.requests[0].Method = "PUT" }},

		{result.AmbiguousLocator, `where another is "Olivia Hart Check in"`, scene{
			message: "Expected: \"Olivia Hart is in\"\nReceived: \"Marcus Webb is in\"",
			steps: []result.Action{picking("Click getByText('Check in').first()",
				"Marcus Webb Check in", "Olivia Hart Check in")},
		}, func(s *scene) { // It took the right row, and the product checked in someone else.
			s.steps[0].Pick = &result.Pick{Own: "Olivia Hart Check in", Others: []string{"Marcus Webb Check in"}}
		}},
		{result.AmbiguousLocator, `got "TR-104 Oslo" for "TR-10"`, scene{
			message: missing,
			steps: []result.Action{picking("Click locator('li').filter({ hasText: 'TR-10' }).first()",
				"TR-104 Oslo")},
		}, func(s *scene) { s.steps[0].Pick.Own = "TR-10 Lisbon" }},
		{result.AmbiguousLocator, "one of several elements", scene{
			message: missing, steps: []result.Action{picking("Click locator('a').last()",
				"One", "Two")}, passedOnRetry: true,
		}, func(s *scene) { s.steps[0].Pick.Others = nil }},

		{result.ConfigAuth, "refused with 401", scene{
			message:  "Expected: \"Welcome\"\nReceived: \"Try again\"",
			requests: []result.Request{call("POST", "/login", 401, 200, 220, "")},
		}, func(s *scene) { s.message = "Expected: \"Invalid password\"\nReceived: \"Try again\"" }},
		{result.ConfigAuth, "refused with 403", scene{
			message: wrongText, project: "admin",
			requests: []result.Request{call("GET", "/usage", 403, 200, 220, "the admin role is needed")},
		}, func(s *scene) { s.requests[0].Body = "Forbidden" }},
		{result.ConfigAuth, `passes in the project "desktop"`, scene{
			message: wrongText, project: "kiosk", passedIn: "desktop",
		}, func(s *scene) { s.project = "webkit" }},
		{result.ConfigAuth, "time zone is Asia/Tokyo", scene{
			message: "Expected: \"Mar 15\"\nReceived: \"Mar 16\"", setting: result.Setting{Timezone: "Asia/Tokyo"},
		}, func(s *scene) { s.message = wrongText }},
		{result.ConfigAuth, "folds its menu away", scene{
			message: missing, page: `- button "Menu"`, setting: result.Setting{ViewportWidth: 390},
		}, func(s *scene) { s.setting.ViewportWidth = 1280 }},
		{result.ConfigAuth, `"csvExport":false`, scene{
			message: missing, failingStep: "getByRole('button', { name: 'Export' })",
			requests: []result.Request{call("GET", "/api/flags", 200, 10, 20, `{"csvExport":false}`)},
		}, func(s *scene) { s.requests[0].Body = `{"darkMode":false}` }},
	} {
		if got := c.scene.diagnose(); got.Cause != c.cause || !strings.Contains(got.Evidence, c.evidence) {
			t.Errorf("want %s with %q, got %+v", c.cause, c.evidence, got)
		}
		c.spoil(&c.scene)
		if got := c.scene.diagnose(); got.Cause != "" {
			t.Errorf("without the evidence for %q, got %+v", c.evidence, got)
		}
	}
}

func TestALookalikeGetsNoCause(t *testing.T) {
	const wrongText = "Expected: \"Hart\"\nReceived: \"Hall\""
	refused := call("POST", "/pay", -1, 200, 210, "")
	refused.Aborted = "net::ERR_CONNECTION_REFUSED"
	created, again := call("POST", "/users", 201, 100, 110, ""), call("POST", "/signup", 409, 200, 210, "")
	created.Sent, again.Sent = `{"email":"a@b.test"}`, `{"mail":"a@b.test"}`
	var many []result.Request
	for _, id := range strings.Fields("1 2 3 4 5 6") {
		many = append(many, call("GET", "/items/"+id, 200, 100, 110, ""))
	}
	for name, s := range map[string]scene{
		"a frame loads during a write": {requests: []result.Request{
			call("POST", "/pay", 200, 200, 900, ""), load("/embed/map", 200, 300),
		}},
		"the server is down":      {requests: []result.Request{refused, load("/error", 200, 250)}},
		"it made the duplicate":   {requests: []result.Request{created, again}},
		"it reached the limit":    {requests: append(many, call("GET", "/items/7", 429, 200, 210, ""))},
		"other work was accepted": {requests: []result.Request{call("POST", "/api/audit", 202, 200, 210, "")}},
		"a dialog was only closed": {
			requests: []result.Request{load("/cards/8", 404, 10)},
			earlier:  "await page.goto('/cards/8'); await page.getByText('Cancel').click();",
		},
	} {
		s.message = wrongText
		if got := s.diagnose(); got.Cause != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzNoEvidenceCrashesTheRules(f *testing.F) {
	f.Add("Expected: 2\nReceived: 3", "/api/cards/8", "await page.fill('#a', 'b'); await request.delete('/x/1');", 404)
	f.Fuzz(func(t *testing.T, message, address, code string, status int) {
		got := scene{
			message: message, failingStep: message, page: message, own: code, earlier: code,
			steps: []result.Action{picking("Click "+message+".first()", address, code)},
			requests: []result.Request{
				call("GET", address, status, 10, 900, code), call("POST", address, status, 20, 30, message),
			},
		}.diagnose()
		if (got.Cause == "") != (got.Evidence == "") {
			t.Errorf("got %+v", got)
		}
	})
}
