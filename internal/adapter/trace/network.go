package trace

import (
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// maxBody is how much of a body is read.
const maxBody = 16 << 10

// harEntry is a request and its response in the HTTP Archive format, with Playwright's extra fields.
type harEntry struct {
	// Time is how long the request took.
	Time         float64
	Start        float64 `json:"_monotonicTime"`
	ResourceType string  `json:"_resourceType"`
	// FromTest is true when the test sent the request itself, and not through a page.
	FromTest bool `json:"_apiRequest"`
	Mocked   bool `json:"_wasFulfilled"`
	Request  struct {
		Method, URL      string
		Headers, Cookies []harPair
		PostData         harBody
	}
	Response struct {
		Status, BodySize int
		RedirectURL      string
		Failure          string `json:"_failureText"`
		Headers, Cookies []harPair
		Content          harBody
	}
}

type harPair struct{ Name, Value string }

// harBody is the body of a request or a response. If it is not in Text, it is a file of the archive,
// which version 10 gives by name and older versions by hash.
type harBody struct {
	MimeType, Text string
	Params         []harPair
	File           string `json:"_file"`
	Hash           string `json:"_sha1"`
}

func (r *reader) addRequest(line []byte) {
	var record struct{ Snapshot harEntry }
	_ = json.Unmarshal(line, &record) // A field of an unexpected type is left out, and the rest is read.
	entry := &record.Snapshot
	if entry.Request.URL == "" || strings.HasPrefix(entry.Request.URL, "data:") || len(r.trace.Requests) >= maxItems {
		return
	}
	request := result.Request{
		Method:      entry.Request.Method,
		URL:         entry.Request.URL,
		Status:      entry.Response.Status,
		Start:       entry.Start,
		End:         entry.Start + max(entry.Time, 0),
		Redirect:    entry.Response.RedirectURL,
		Aborted:     entry.Response.Failure,
		Data:        entry.carriesData(),
		Page:        entry.isPage(),
		FromTest:    entry.FromTest,
		Mocked:      entry.Mocked,
		Credentials: entry.credentials(),
	}
	content := entry.Response.Content
	if request.Page || entry.ResourceType == "script" || strings.Contains(content.MimeType, "javascript") {
		served := servedText{start: request.Start, body: content, size: entry.servedSize()}
		r.served[request.URL] = append(r.served[request.URL], served)
	}
	isWorthShowing := request.Data || request.Status >= 400
	if isWorthShowing && content.isText() {
		body := r.readBody(content, maxBody)
		r.secrets.addBody(body, content.MimeType)
		if strings.Contains(content.MimeType, "html") {
			body = markup().ReplaceAllString(body, " ")
		}
		request.Body = text.Line(body, 1000)
	}
	sent := r.readBody(entry.Request.PostData, maxBody)
	r.secrets.addBody(sent, entry.Request.PostData.MimeType)
	if entry.Request.PostData.isText() {
		request.Sent = text.Line(sent, 1000)
	}
	r.secrets.addEntry(entry)
	r.trace.Requests = append(r.trace.Requests, request)
}

// carriesData tells a call to an API from the loading of a page, a script or an image.
func (e *harEntry) carriesData() bool {
	if e.FromTest || e.ResourceType == "fetch" || e.ResourceType == "xhr" {
		return true
	}
	return e.Request.Method != "GET" || strings.Contains(e.Response.Content.MimeType, "json")
}

// isPage reports whether the browser was loading a page. Older traces do not give the type of a resource.
func (e *harEntry) isPage() bool {
	asksForPage := func(header harPair) bool {
		return strings.EqualFold(header.Name, "accept") && strings.HasPrefix(header.Value, "text/html")
	}
	return e.ResourceType == "document" || e.ResourceType == "" && slices.ContainsFunc(e.Request.Headers, asksForPage)
}

// credentials names the cookies of a request, and those of its headers that hold a secret.
func (e *harEntry) credentials() []string {
	var names []string
	for _, header := range e.Request.Headers {
		switch {
		case strings.EqualFold(header.Name, "cookie"):
			for cookie := range strings.SplitSeq(header.Value, ";") {
				names = append(names, describeCookie(cookie))
			}
		case credentialHeader().MatchString(header.Name), redact.IsSecret(header.Name, header.Value):
			names = append(names, "header "+header.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// describeCookie names a cookie. One that has no name is all value, which may end in "=" as base64 does.
func describeCookie(cookie string) string {
	name, value, _ := strings.Cut(strings.TrimSpace(cookie), "=")
	if strings.Trim(value, "=") == "" {
		return "a cookie"
	}
	return "cookie " + name
}

// servedSize returns about how many bytes a response had, or 0 if it was compressed or came from a cache.
func (e *harEntry) servedSize() int {
	isEncoding := func(header harPair) bool { return strings.EqualFold(header.Name, "content-encoding") }
	if e.Response.Status != 200 || slices.ContainsFunc(e.Response.Headers, isEncoding) {
		return 0
	}
	return max(0, e.Response.BodySize)
}

var credentialHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bauth(?:orization)?\b|token|secret|(?:api|access)-?key|[cx]srf|session|signature`)
})

func (b harBody) isText() bool {
	return strings.HasPrefix(b.MimeType, "text/") ||
		strings.Contains(b.MimeType, "urlencoded") ||
		strings.Contains(b.MimeType, "json") ||
		strings.Contains(b.MimeType, "xml")
}

// markup matches all of a page but its visible text.
var markup = sync.OnceValue(func() *regexp.Regexp {
	const (
		invisibleElement = `<(?:script|style|title)\b.*?(?:</(?:script|style|title)>|$)`
		tag              = `<[^>]*>`
	)
	return regexp.MustCompile(`(?is)` + invisibleElement + `|` + tag)
})

// readBody returns the start of a body, or "" if the archive does not have it.
func (r *reader) readBody(body harBody, limit int64) string {
	isInArchive := body.File != "" || body.Hash != ""
	if body.Text != "" || !isInArchive {
		return body.Text
	}
	entry := r.entries[cmp.Or(body.File, "resources/"+body.Hash)]
	if entry == nil {
		return ""
	}
	file, err := entry.Open()
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, limit)) // The part that can be read is still evidence.
	return string(data)
}
