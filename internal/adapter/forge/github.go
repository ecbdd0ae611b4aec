package forge

import (
	"encoding/json"
	"strconv"
)

type github struct{ program }

func (g github) me() (string, error) {
	var user struct{ Login string }
	err := g.call(&user, "api", "user")
	return user.Login, err
}

func (g github) view(number int) (Issue, error) {
	var seen struct {
		Title, Body, URL, State string
		Assignees               []struct{ Login string }
		Labels                  []struct{ Name string }
	}
	err := g.call(&seen, "issue", "view", strconv.Itoa(number), "--json", "title,body,url,state,assignees,labels")
	issue := Issue{Number: number, Title: seen.Title, Body: seen.Body, URL: seen.URL, Closed: seen.State != "OPEN"}
	for _, user := range seen.Assignees {
		issue.Assignees = append(issue.Assignees, user.Login)
	}
	for _, label := range seen.Labels {
		issue.Labels = append(issue.Labels, label.Name)
	}
	return issue, err
}

func (g github) assign(number int, user string, on bool) error {
	return g.call(nil, "issue", "edit", strconv.Itoa(number), map[bool]string{true: "--add-assignee", false: "--remove-assignee"}[on], user)
}

func (g github) relabel(issue Issue, add string, remove []string) error {
	args := []string{"issue", "edit", strconv.Itoa(issue.Number)}
	if add != "" {
		_ = g.call(nil, "label", "create", add) // it fails when the label exists
		args = append(args, "--add-label", add)
	}
	for _, label := range remove {
		args = append(args, "--remove-label", label)
	}
	return g.call(nil, args...)
}

func (g github) ReviewComments() (all []byte, err error) {
	for page, more := 1, true; page <= 20 && more && err == nil; page++ {
		var comments []json.RawMessage
		err = g.call(&comments, "api", "repos/{owner}/{repo}/pulls/comments?sort=created&direction=desc&per_page=100&page="+strconv.Itoa(page))
		data, _ := json.Marshal(comments) // it was just decoded
		all, more = append(all, data...), len(comments) == 100
	}
	return all, err
}
