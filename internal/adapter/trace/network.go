package trace

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// bodyStart is how much of a body is read.
const bodyStart = 16 << 10

type pair struct{ Name, Value string }

type content struct {
	MimeType, Text string
	Params         []pair
	File           string `json:"_file"`
	Hash           string `json:"_sha1"`
}

// exchange is a HAR entry.
type exchange struct {
	Time    float64
	Start   float64 `json:"_monotonicTime"`
	Type    string  `json:"_resourceType"`
	API     bool    `json:"_apiRequest"`
	Request struct {
		Method, URL      string
		Headers, Cookies []pair
		PostData         content
	}
	Response struct {
		Status           int
		RedirectURL      string
		Failure          string `json:"_failureText"`
		Headers, Cookies []pair
		Content          content
	}
}

func (r *reader) addRequest(line []byte) {
	var entry struct{ Snapshot exchange }
	_ = json.Unmarshal(line, &entry) // a field of an unexpected type is left out, and the rest is read
	x := entry.Snapshot
	if x.Request.URL == "" || strings.HasPrefix(x.Request.URL, "data:") || len(r.trace.Requests) >= maxItems {
		return
	}
	mime := x.Response.Content.MimeType
	request := result.Request{
		Method: x.Request.Method, URL: x.Request.URL, Status: x.Response.Status,
		Start: x.Start, End: x.Start + max(x.Time, 0), Redirect: x.Response.RedirectURL, Aborted: x.Response.Failure,
		Data: x.API || x.Type == "fetch" || x.Type == "xhr" || strings.Contains(mime, "json") || x.Request.Method != "GET",
	}
	if (request.Data || request.Status >= 400) && (strings.HasPrefix(mime, "text/") || strings.Contains(mime, "json") || strings.Contains(mime, "xml")) {
		body := r.body(x.Response.Content)
		if strings.Contains(mime, "html") {
			body = markup().ReplaceAllString(body, " ")
		}
		request.Body = text.Line(body, 1000)
	}
	r.body(x.Request.PostData)
	r.learnPairs(x.Request.PostData.Params)
	r.learnPairs(x.Request.Headers)
	r.learnPairs(x.Response.Headers)
	for _, cookie := range append(x.Request.Cookies, x.Response.Cookies...) {
		r.learnCookie(cookie.Name, cookie.Value)
	}
	for _, address := range []string{x.Request.URL, x.Response.RedirectURL} {
		if u, err := url.Parse(address); err == nil {
			r.learnQuery(u.RawQuery + "&" + u.Fragment)
		}
	}
	r.trace.Requests = append(r.trace.Requests, request)
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<(?:script|style|title)\b.*?(?:</(?:script|style|title)>|$)|<[^>]*>`)
})

// body returns the start of a body, and learns the secrets in it.
func (r *reader) body(c content) string {
	body := c.Text
	if body == "" && c.File+c.Hash != "" {
		body = r.start(c.File, c.Hash, bodyStart)
	}
	var value any
	if json.Unmarshal([]byte(body), &value) == nil {
		r.learn("", value)
	} else if strings.Contains(c.MimeType, "urlencoded") {
		r.learnQuery(body)
	}
	return body
}

// learn walks decoded JSON for values under secret-looking names, and for cookies.
func (r *reader) learn(name string, value any) {
	switch value := value.(type) {
	case string:
		r.learnPair(name, value)
	case []any:
		for _, item := range value {
			r.learn(name, item)
		}
	case map[string]any:
		key, isPair := value["name"].(string)
		if held, ok := value["value"].(string); ok && isPair && name == "cookies" {
			r.learnCookie(key, held)
		} else if ok && isPair {
			r.learnPair(key, held)
		}
		for key, item := range value {
			r.learn(key, item)
		}
	}
}

func (r *reader) learnPairs(pairs []pair) {
	for _, p := range pairs {
		r.learnPair(p.Name, p.Value)
	}
}

func (r *reader) learnPair(name, value string) {
	switch strings.ToLower(name) {
	case "set-cookie":
		value, _, _ = strings.Cut(value, ";")
		fallthrough
	case "cookie":
		for cookie := range strings.SplitSeq(value, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			r.learnCookie(name, value)
		}
	case "authorization", "proxy-authorization":
		r.trace.Secrets = append(r.trace.Secrets, value[strings.LastIndexByte(value, ' ')+1:])
	default:
		if !strings.HasPrefix(strings.ToLower(name), "access-control-") && redact.IsSecret(name, value) {
			r.trace.Secrets = append(r.trace.Secrets, value)
		}
	}
}

func (r *reader) learnCookie(name, value string) {
	if redact.IsSecretCookie(name, value) {
		r.trace.Secrets = append(r.trace.Secrets, value)
	}
}

func (r *reader) learnQuery(query string) {
	values, _ := url.ParseQuery(query) // the pairs that parse are returned even with an error
	for name, list := range values {
		if name == "key" || name == "code" {
			name = "token"
		}
		for _, value := range list {
			r.learnPair(name, value)
		}
	}
}
