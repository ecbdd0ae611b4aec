package dossier

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// relevance says how likely a request is to explain a failure.
type relevance int

const (
	irrelevant relevance = iota
	ordinary             // a request for data or a page that went well
	slow                 // one that was slow, or that the browser cancelled
	redirected
	unfinished
	failed
	failedForData
)

// requestEntry is one line of the Network section. It stands for the first of all requests that are alike.
type requestEntry struct {
	result.Request
	// order is the index of that request.
	order     int
	relevance relevance
	outcome   string
	times     int
}

// requestLines shows the most relevant requests, in the order they started.
func (t timeline) requestLines() []string {
	entries := t.requestEntries()
	// Of two that are equally relevant, the later one is nearer to the failure.
	slices.SortFunc(entries, func(a, b *requestEntry) int {
		return cmp.Or(cmp.Compare(b.relevance, a.relevance), cmp.Compare(b.order, a.order))
	})
	shown := entries[:min(len(entries), maxRequests)]
	slices.SortFunc(shown, func(a, b *requestEntry) int { return a.order - b.order })
	var lines []string
	for _, entry := range shown {
		lines = append(lines, t.describeRequest(*entry))
	}
	return withOmitted(lines, len(entries)-len(shown))
}

func (t timeline) requestEntries() []*requestEntry {
	var entries []*requestEntry
	byContent := map[string]*requestEntry{}
	for i, request := range t.Requests {
		rating, outcome := t.rateRequest(request)
		// A page that tests share brings the requests of earlier tests along.
		isOfEarlierTest := t.InheritsPage && request.Start < t.start
		if rating == irrelevant || isOfEarlierTest {
			continue
		}
		content := fmt.Sprint(
			request.Method, request.URL, request.Sent, request.Credentials, request.Status, request.Body, rating)
		if byContent[content] == nil {
			byContent[content] = &requestEntry{Request: request, order: i, relevance: rating, outcome: outcome}
			entries = append(entries, byContent[content])
		}
		byContent[content].times++
	}
	return entries
}

// describeRequest writes when a request ran, how it ended, and the start of its response.
func (t timeline) describeRequest(entry requestEntry) string {
	when := t.during(entry.Start, entry.End)
	if entry.Status <= 0 && entry.End <= entry.Start { // The trace does not say when it ended, if it did.
		when = t.at(entry.Start) + "s"
	}
	line := when + " " + withRepeats(entry.Method+" "+t.shorten(entry.URL), entry.times) + " → " + entry.outcome
	if entry.Redirect != "" {
		line += " to " + t.shorten(entry.Redirect)
	}
	if entry.Status > 0 {
		line += " [" + cmp.Or(text.Line(strings.Join(entry.Credentials, ", "), 100), "no cookie or credential") + "]"
	}
	if entry.Body != "" {
		bodyBudget := 140
		if entry.Status >= 400 {
			bodyBudget = 240
		}
		line += "\n  " + text.Cut(entry.Body, bodyBudget)
	}
	return line
}

// rateRequest says how relevant a request is, and how it ended.
func (t timeline) rateRequest(request result.Request) (rating relevance, outcome string) {
	status := strconv.Itoa(request.Status)
	took := request.End - request.Start
	switch {
	case strings.HasSuffix(request.URL, "/favicon.ico"):
		return irrelevant, ""
	case request.Status >= 400 && request.Data:
		return failedForData, status
	case request.Status >= 400:
		return failed, status
	case strings.Contains(request.Aborted, "ABORTED"), strings.Contains(request.Aborted, "cancel"):
		return slow, "cancelled: " + text.Line(request.Aborted, 60)
	case request.Aborted != "":
		return failed, "failed: " + text.Line(request.Aborted, 60)
	case request.Status <= 0:
		return unfinished, "never answered"
	case request.Redirect != "":
		return redirected, status
	case took > noticeableTime && t.spansStartOfLastAction(request):
		line := t.Actions[len(t.Actions)-1].At.Line
		return slow, fmt.Sprintf("%s, when the test had moved on to line %d", status, line)
	case took >= slowRequest:
		return slow, status
	case request.Data, request.Page:
		return ordinary, status
	}
	return irrelevant, ""
}

// spansStartOfLastAction reports whether the test went on to its last action while a request was under way.
func (t timeline) spansStartOfLastAction(request result.Request) bool {
	if len(t.Actions) < 2 {
		return false
	}
	start := t.Actions[len(t.Actions)-1].Start
	return request.Start < start && start < request.End
}
