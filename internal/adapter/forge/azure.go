package forge

import (
	"errors"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type azure struct{ program }

func (a azure) me() (string, error) {
	var account struct{ User struct{ Name string } }
	err := a.call(&account, "account", "show", "--output", "json")
	return account.User.Name, err
}

func (a azure) view(number int) (Issue, error) {
	var seen struct {
		URL    string
		Fields struct {
			Title       string                      `json:"System.Title"`
			Description string                      `json:"System.Description"`
			Steps       string                      `json:"Microsoft.VSTS.TCM.ReproSteps"`
			Criteria    string                      `json:"Microsoft.VSTS.Common.AcceptanceCriteria"`
			State       string                      `json:"System.State"`
			Tags        string                      `json:"System.Tags"`
			Assignee    struct{ UniqueName string } `json:"System.AssignedTo"`
		}
	}
	err := a.call(&seen, "boards", "work-item", "show", "--id", strconv.Itoa(number), "--output", "json")
	f := seen.Fields
	body := regexp.MustCompile(`(?i)<br ?/?>|</(?:p|div|li|h\d)>`).ReplaceAllString(f.Description+"\n"+f.Steps+"\n"+f.Criteria, "\n")
	issue := Issue{
		Number: number, Title: f.Title, URL: seen.URL, Closed: slices.Contains([]string{"Closed", "Done", "Removed"}, f.State),
		Body: strings.TrimSpace(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, ""))),
	}
	if f.Assignee.UniqueName != "" {
		issue.Assignees = []string{f.Assignee.UniqueName}
	}
	if f.Tags != "" {
		issue.Labels = strings.Split(f.Tags, "; ")
	}
	return issue, err
}

func (a azure) update(number int, args ...string) error {
	return a.call(nil, append([]string{"boards", "work-item", "update", "--id", strconv.Itoa(number)}, args...)...)
}

func (a azure) assign(number int, user string, on bool) error {
	return a.update(number, "--assigned-to", map[bool]string{true: user}[on])
}

// relabel sets the whole list, which is all that az offers. Some servers only add to theirs.
func (a azure) relabel(issue Issue, add string, remove []string) error {
	tags := slices.DeleteFunc(slices.Clone(issue.Labels), func(tag string) bool { return tag == add || slices.Contains(remove, tag) })
	if add != "" {
		tags = append(tags, add)
	}
	return a.update(issue.Number, "--fields", "System.Tags="+strings.Join(tags, "; "))
}

func (azure) ReviewComments() ([]byte, error) {
	return nil, errors.New("az has no command that lists review comments; pass a file of them in GitHub's form")
}
