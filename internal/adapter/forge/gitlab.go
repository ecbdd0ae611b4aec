package forge

import (
	"encoding/json"
	"strconv"
)

type gitlab struct{ program }

func (g gitlab) me() (string, error) {
	var user struct{ Username string }
	err := g.call(&user, "api", "user")
	return user.Username, err
}

func (g gitlab) view(number int) (Issue, error) {
	var seen struct {
		Title, Description, State string
		URL                       string `json:"web_url"`
		Assignees                 []struct{ Username string }
		Labels                    []string
	}
	err := g.call(&seen, "issue", "view", strconv.Itoa(number), "--output", "json")
	issue := Issue{Number: number, Title: seen.Title, Body: seen.Description, URL: seen.URL, Closed: seen.State == "closed", Labels: seen.Labels}
	for _, user := range seen.Assignees {
		issue.Assignees = append(issue.Assignees, user.Username)
	}
	return issue, err
}

func (g gitlab) assign(number int, user string, on bool) error {
	return g.call(nil, "issue", "update", strconv.Itoa(number), "--assignee", map[bool]string{true: "+", false: "!"}[on]+user)
}

func (g gitlab) relabel(issue Issue, add string, remove []string) error {
	args := []string{"issue", "update", strconv.Itoa(issue.Number)}
	if add != "" {
		args = append(args, "--label", add)
	}
	for _, label := range remove {
		args = append(args, "--unlabel", label)
	}
	return g.call(nil, args...)
}

func (g gitlab) ReviewComments() (all []byte, err error) {
	var requests []struct{ IID int }
	err = g.call(&requests, "api", "projects/:id/merge_requests?per_page=50&order_by=updated_at")
	for i := 0; i < len(requests) && err == nil; i++ {
		var notes json.RawMessage
		err = g.call(&notes, "api", "projects/:id/merge_requests/"+strconv.Itoa(requests[i].IID)+"/notes?per_page=100")
		all = append(all, notes...)
	}
	return all, err
}
