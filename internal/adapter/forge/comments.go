// Package forge speaks to code hosts: their issues, their comments and their annotations.
package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/nofudge/nofudge/internal/base/text"
)

// Comment is a comment on a pull request.
type Comment struct {
	Author, Body string
	// Trusted is true when the host says that the author is a person who belongs to the repository.
	Trusted bool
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
			Author      struct{ Username string }
		}
		if err := decoder.Decode(&page); errors.Is(err, io.EOF) {
			return comments, nil
		} else if err != nil {
			return nil, fmt.Errorf("this is not a JSON list of comments (%w); save the output of the host's comments API", err)
		}
		for _, c := range page {
			belongs := c.Association == "OWNER" || c.Association == "MEMBER" || c.Association == "COLLABORATOR"
			comments = append(comments, Comment{c.User.Login + c.Author.Username, c.Body, belongs && c.User.Type != "Bot"})
		}
	}
}
