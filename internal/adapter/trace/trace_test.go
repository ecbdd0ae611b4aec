package trace

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

// readRecorded reads a trace in testdata. They are from Playwright 1.48, 1.56 and 1.66, without their images.
func readRecorded(t *testing.T, name string) result.Trace {
	t.Helper()
	trace, err := Read("testdata/" + name + ".zip")
	if err != nil || trace.Note != "" {
		t.Fatalf("%s: %v %s", name, err, trace.Note)
	}
	return trace
}

func TestEveryVersionShowsTheSameFailure(t *testing.T) {
	for _, version := range []string{"v7", "v8", "v10"} {
		trace := readRecorded(t, version)
		request := trace.Requests[len(trace.Requests)-1]
		if request.Status != 500 || !strings.Contains(request.Body, "waived_at") || !request.Data {
			t.Errorf("%s: the last request is %+v", version, request)
		}
		const pageError = "TypeError: Cannot read properties of undefined"
		if len(trace.Console) != 2 || !strings.HasPrefix(trace.Console[1].Text, pageError) {
			t.Errorf("%s: the console is %+v", version, trace.Console)
		}
		if thrown := trace.Console[1].Thrown; thrown.Line != 1 || !strings.Contains(thrown.Code, ".length") {
			t.Errorf("%s: the exception was thrown at %+v", version, thrown)
		}
		if !trace.Requests[0].Page || request.Page || !slices.Equal(request.Credentials, []string{"cookie shelf_sid"}) {
			t.Errorf("%s: the requests are %+v", version, trace.Requests)
		}
		if len(trace.Actions) != 2 || !strings.Contains(trace.Actions[0].Title, "/fines") {
			t.Fatalf("%s: the actions are %+v", version, trace.Actions)
		}
		last := trace.Actions[1]
		timedOut := last.Failed && last.End-last.Start >= 2000
		if !timedOut || last.At.Line != 34 || last.Resolved != `<p id="total">Loading</p>` {
			t.Errorf("%s: the last action is %+v", version, last)
		}
		if !slices.Contains(trace.Secrets, "sess-ada-5f1c9a77e2") {
			t.Errorf("%s: the session cookie is not among %q", version, trace.Secrets)
		}
	}
}

func TestATypedPasswordIsASecretAndANameIsNot(t *testing.T) {
	secrets := readRecorded(t, "v10-login").Secrets
	if !slices.Contains(secrets, "index-card-8") || slices.Contains(secrets, "lin") {
		t.Errorf("got %q", secrets)
	}
}

func TestAnUnfinishedRequest(t *testing.T) {
	requests := readRecorded(t, "v7-pending").Requests
	if last := requests[len(requests)-1]; last.Status != -1 || !strings.HasSuffix(last.URL, "/api/holds") {
		t.Errorf("got %+v", last)
	}
}

// readLines reads an archive with one file of events and one of requests.
func readLines(t *testing.T, events, network string) result.Trace {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{"test.trace": events, "0-trace.network": network} {
		entry, _ := archive.Create(name)
		_, _ = entry.Write([]byte(content))
	}
	_ = archive.Close()
	reader, _ := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	trace, err := readArchive(reader)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestAnUnknownVersionDegrades(t *testing.T) {
	trace := readLines(t, `{"version":99,"type":"context-options"}
not JSON
{"type":"console","messageType":"error","text":"boom","params":7}`, "")
	if !strings.Contains(trace.Note, "version 99") || len(trace.Console) != 1 {
		t.Errorf("got %+v", trace)
	}
}

func TestTheKeyboardTypesIntoTheLastField(t *testing.T) {
	const events = `{"type":"before","callId":"a","class":"Frame","method":"click","params":{"selector":"#pw"}}
{"type":"log","callId":"a","message":"locator resolved to <input type=\"password\"/>"}
{"type":"before","callId":"b","class":"Page","method":"keyboardType",` +
		`"title":"Type \"test\"","params":{"text":"test"}}`
	trace := readLines(t, events, "")
	if !slices.Contains(trace.Secrets, "test") || trace.Actions[1].Title != `Type "***"` {
		t.Errorf("got %+v", trace)
	}
}

// listEvents clicks the second button of a list. Its last snapshot refers to the rows of the one before.
const listEvents = `{"type":"before","callId":"a","class":"Frame","method":"click",` +
	`"params":{"selector":"button >> nth=1"}}
{"type":"frame-snapshot","snapshot":{"callId":"a","phase":"before","html":["BODY",{},` +
	`["LI",{},"Ada",["BUTTON",{},"Go"]],["LI",{},"Bo",["BUTTON",{},"Go"]],["ASIDE",{},["BUTTON",{},"Go"]]]}}
{"type":"frame-snapshot","snapshot":{"callId":"a","phase":"action","html":["BODY",{},` +
	`[[1,3]],["LI",{},[[1,4]],["BUTTON",{"__playwright_target__":""},[[1,5]]]],[[1,10]],[[9,0]],[[0,0]]]}}
{"type":"after","callId":"a","endTime":5}`

func TestAPickNamesTheOtherItems(t *testing.T) {
	pick := readLines(t, listEvents, "").Actions[0].Pick
	if pick == nil || pick.Own != "Bo Go" || !slices.Equal(pick.Others, []string{"Ada Go"}) || !pick.HasTwin {
		t.Errorf("got %+v", pick)
	}
}

func TestALoggedExceptionHasItsPlace(t *testing.T) {
	const events = `{"type":"console","messageType":"error","text":"TypeError: no name\n` +
		`    at map (http://a/node_modules/x.js:1:2)\n    at Row (http://a:80/orders.js:13:59)"}`
	line := readLines(t, events, "").Console[0]
	want := result.ScriptPlace{URL: "http://a:80/orders.js", Line: 13, Column: 59}
	if line.Text != "TypeError: no name" || line.Thrown != want {
		t.Errorf("got %+v", line)
	}
}

func TestCredentialsAreNamedAndNeverShown(t *testing.T) {
	const network = `{"snapshot":{"request":{"method":"POST","url":"http://a/login","headers":[` +
		`{"name":"Cookie","value":"sid=abc; YQ=="},{"name":"X-Auth","value":"k"},{"name":"Accept","value":"*/*"}]}}}`
	request := readLines(t, "{}", network).Requests[0]
	if !slices.Equal(request.Credentials, []string{"a cookie", "cookie sid", "header X-Auth"}) {
		t.Errorf("got %+v", request)
	}
}

func FuzzRead(f *testing.F) {
	const seedEvents = `{"type":"before","callId":"a","class":"Test","method":"expect","startTime":2,` +
		`"stack":[{"file":"a","line":1}]}` + "\n" +
		`{"type":"event","method":"pageError","params":{"error":{"value":3}}}`
	const seedNetwork = `{"snapshot":{` +
		`"request":{"url":"http://a/?token=b","headers":[{"name":"Cookie","value":"a=b"}]},` +
		`"response":{"content":{"mimeType":"text/html","text":"<p>"}}}}`
	f.Add(seedEvents, seedNetwork)
	f.Add(listEvents, "")
	f.Fuzz(func(t *testing.T, events, network string) {
		if trace := readLines(t, events, network); len(trace.Requests) > strings.Count(network, "\n")+1 {
			t.Errorf("%d requests came from nowhere", len(trace.Requests))
		}
	})
}
