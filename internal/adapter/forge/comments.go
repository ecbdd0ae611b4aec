// Package forge speaks to code hosts: their issues, their comments and their annotations.
package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"

	"github.com/nofudge/nofudge/internal/base/text"
)

// Comment is a comment on a pull request.
type Comment struct {
	Author, Body string
	// Trusted is true when the host says that the author is a person who belongs to the repository.
	Trusted    bool
	Bot, Reply bool
	// PullRequest is 0, and File "", where the host does not say.
	PullRequest int
	File        string
}

// ReadComments reads the comments that GitHub's or GitLab's API returns: one list, or one for each page.
func ReadComments(r io.Reader) ([]Comment, error) {
	var comments []Comment
	decoder := json.NewDecoder(text.Decode(r))
	for {
		var page []struct {
			Body        string
			Association string `json:"author_association"`
			User        struct{ Login, Type string }
			Author      struct {
				Username string
				Bot      bool
			}
			Pull    string `json:"pull_request_url"`
			Issue   string `json:"issue_url"`
			Merge   int    `json:"noteable_iid"` //nolint:misspell // it is GitLab's spelling
			Answers int    `json:"in_reply_to_id"`
			System  bool
			Path    string
			// Position is a number on GitHub.
			Position json.RawMessage
		}
		if err := decoder.Decode(&page); errors.Is(err, io.EOF) {
			return comments, nil
		} else if err != nil {
			return nil, fmt.Errorf("this is not a JSON list of comments (%w); save the output of the host's comments API", err)
		}
		for _, c := range page {
			belongs := c.Association == "OWNER" || c.Association == "MEMBER" || c.Association == "COLLABORATOR"
			var at struct {
				Path string `json:"new_path"`
			}
			_ = json.Unmarshal(c.Position, &at)                           // only GitLab's names a file
			number, _ := strconv.Atoi(path.Base(cmp.Or(c.Pull, c.Issue))) // GitLab gives it apart
			author := c.User.Login + c.Author.Username
			comments = append(comments, Comment{
				Author: author, Body: c.Body, Trusted: belongs && c.User.Type != "Bot", PullRequest: cmp.Or(number, c.Merge), File: cmp.Or(c.Path, at.Path), Reply: c.Answers != 0 || c.System,
				Bot: c.User.Type == "Bot" || c.Author.Bot || regexp.MustCompile(`(?i)\[bot\]$|[-_]bot(?:_|$)|^(?:copilot|gitlabduo)$`).MatchString(author),
			})
		}
	}
}
