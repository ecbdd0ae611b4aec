package recurring

import (
	"fmt"
	"strings"
	"testing"
)

func promoted(bodies ...string) (got string) {
	var comments []Comment
	for i, body := range bodies {
		comments = append(comments, Comment{i + 1, "src/api/a.ts", body})
	}
	promote, _ := Group(comments)
	for _, f := range promote {
		got += fmt.Sprint(f.To, f.PullRequests)
	}
	return got
}

func TestGroups(t *testing.T) {
	const head, foot = "_⚠️ Potential issue_ | _🟠 Major_\n\n**", "**\n\nReact with a thumb to give the review bot your feedback on this comment.\n<details>x</details>"
	for i, c := range []struct {
		want   string
		bodies []string
	}{
		{"rule[1 3 4]", []string{"The error from `Close()` is ignored.", "Missing null check on `user`.", "Error returned by `Flush` is being ignored here.", "This ignores the error of `Write`."}},
		{"", []string{"Missing await on `a()`.", "Missing null check on `b`.", "Missing test for the new branch."}},
		{"", []string{"Missing null check.", "Missing authorization check.", "Missing bounds check."}},
		{"", []string{"Thanks, this is resolved.", "@dev Thanks, this is resolved now.", "Thanks! This is resolved."}},
		{"rule[1 2 3]", []string{"**Unvalidated redirect**\n\nThe next parameter goes straight into the Location header.", "**Unvalidated redirect**\n\nAn attacker can choose where login lands.", "**Unvalidated redirect**\n\nCompare the target with an allow list first."}},
		{"", []string{"Avoid `eval`.", "Avoid `any`.", "Avoid `console.log`."}},
		{"", []string{head + "Unused import." + foot, head + "The loop is off by one." + foot, head + "SQL is built from strings." + foot}},
		{"lint-or-test[1 2 3 4 5 6]", []string{"Hard-coded secret in `a`.", "Hard-coded secret in `b`.", "A secret is hard-coded.", "Hard-coded secrets again", head + "Hard-coded secret." + foot, "hard-coded secret"}},
	} {
		if got := promoted(c.bodies...); got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestADraftKeepsOnlySharedNames(t *testing.T) {
	promote, _ := Group([]Comment{{1, "", "Stray `console.log` left in `a`."}, {2, "", "Stray `console.log` left in `b`."}, {3, "", "Stray `console.log` left in `c`."}})
	if len(promote) != 1 || !strings.HasSuffix(promote[0].Rule, "Stray `console.log` left in ….") {
		t.Errorf("got %+v", promote)
	}
}

func FuzzGroup(f *testing.F) {
	f.Add("**Bug:** the `x` is <b>wrong</b>\n```go\ny\n```")
	f.Fuzz(func(t *testing.T, body string) {
		if got := promoted(body, body, body); got != "" && got != "rule[1 2 3]" {
			t.Error(got)
		}
	})
}
