// Package recurring groups the comments of review bots that say the same thing, and says which
// have come often enough to become a rule, or a lint or a test.
package recurring

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// A finding becomes a rule in its third pull request, and a lint or a test after three more.
const toRule, toLint = 3, 6

// Comment is one finding of a reviewer.
type Comment struct {
	PullRequest int
	File, Body  string
}

// Finding is the comments that say one thing.
type Finding struct {
	// Summary is the most typical of them.
	Summary      string   `json:"summary"`
	PullRequests []int    `json:"pullRequests"`
	Files        []string `json:"files"`
	// To is "rule" or "lint-or-test", and Rule a draft. Both are "" for a finding that is only watched.
	To   string `json:"to,omitempty"`
	Rule string `json:"rule,omitempty"`
}

type said struct {
	Comment
	gist  string
	words []string
	// title holds the words of its bold heading, if it has one.
	title string
}

// Group returns the findings to promote, and those that one more pull request would promote.
func Group(comments []Comment) (promote, watch []Finding) {
	var groups [][]said
	for _, s := range read(comments) {
		best, most := -1, 0.5
		for i, group := range groups {
			if near := closeness(s, group[:min(len(group), 10)]); near >= most {
				best, most = i, near
			}
		}
		if best < 0 {
			best, groups = len(groups), append(groups, nil)
		}
		groups[best] = append(groups[best], s)
	}
	promote, watch = []Finding{}, []Finding{}
	for _, group := range groups {
		if f := sum(group); f.To != "" {
			promote = append(promote, f)
		} else if len(f.PullRequests) == toRule-1 {
			watch = append(watch, f)
		}
	}
	slices.SortStableFunc(promote, func(a, b Finding) int { return len(b.PullRequests) - len(a.PullRequests) })
	return promote, watch
}

func sum(group []said) Finding {
	sample := group[:min(len(group), 50)]
	f := Finding{Summary: slices.MaxFunc(sample, func(a, b said) int { return cmp.Compare(closeness(a, sample), closeness(b, sample)) }).gist, Files: []string{}}
	for _, s := range group {
		if f.PullRequests = append(f.PullRequests, s.PullRequest); s.File != "" {
			f.Files = append(f.Files, s.File)
		}
	}
	f.PullRequests, f.Files = slices.Compact(slices.Sorted(slices.Values(f.PullRequests))), slices.Compact(slices.Sorted(slices.Values(f.Files)))
	if f.Files == nil {
		f.Files = []string{}
	}
	if n := len(f.PullRequests); n >= toRule {
		f.To = map[bool]string{true: "lint-or-test", false: "rule"}[n >= toLint]
		f.Rule = "Before you finish, check your change" + place(f.Files) + " for this, which review has found in " + text.Plural(n, "pull request") + ": " +
			regexp.MustCompile("`[^`]*`").ReplaceAllStringFunc(f.Summary, func(name string) string { // a name that is one case's own is no part of a rule
				if 2*len(slices.DeleteFunc(slices.Clone(sample), func(s said) bool { return !strings.Contains(s.gist, name) })) > len(sample) {
					return name
				}
				return "…"
			})
	}
	return f
}

// place is a glob for some files, as part of a sentence.
func place(files []string) string {
	if len(files) == 0 {
		return ""
	}
	dir, ext := path.Dir(files[0]), path.Ext(files[0])
	for _, file := range files {
		for dir != "." && dir != "/" && !strings.HasPrefix(file, dir+"/") {
			dir = path.Dir(dir)
		}
		if path.Ext(file) != ext {
			ext = ""
		}
	}
	return " to " + text.Code(path.Join(dir, "**", "*"+ext))
}

// read strips the comments of a bot's trimmings: its markup, and the lines that it puts under everything.
func read(comments []Comment) (all []said) {
	markup := regexp.MustCompile("(?s)<details.*</details>|<!--.*?-->|```.*?```|!\\[[^\\]]*\\]\\([^)]*\\)|</?(?:sub|sup|a|img|picture|source|p|br|b|h\\d)\\b[^>]*>|\\(?https?://\\S+")
	label := regexp.MustCompile(`(?i)^[^\pL]*(?:(?:potential issue|nitpick|refactor suggestion|(?:high|medium|low) severity|minor|major|critical|bug|issue|suggestion|nit|p\d)\b[^\pL\x60]*?(?:[:|\]]|$)[^\pL\x60]*)+`)
	reply := regexp.MustCompile(`(?i)^(?:[^\pL@]|@\S+)*(?:thanks|thank you|lgtm|looks good|resolved|addressed|confirmed|acknowledged|understood|you.re right|no issues)\b`)
	bodies, seen := make([][]string, len(comments)), map[string][]string{}
	for i, c := range comments {
		for line := range strings.Lines(markup.ReplaceAllString(text.Clip(text.Clean(c.Body), 8<<10), "")) {
			if line = strings.Trim(label.ReplaceAllString(strings.NewReplacer("**", "", "_ ", " ").Replace(strings.Trim(line, " \t\r\n_#>")), ""), " _"); line != "" {
				bodies[i] = append(bodies[i], line)
			}
		}
		for _, line := range bodies[i] {
			seen[line] = append(seen[line], strings.Join(bodies[i], " "))
		}
	}
	for i, lines := range bodies {
		// A line that goes with three different texts is the bot's own, unless it is what comes first.
		lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			return line != bodies[i][0] && len(seen[line])*2 > len(comments) && len(slices.Compact(slices.Sorted(slices.Values(seen[line])))) >= 3
		})
		if gist := text.Line(strings.Join(lines[:min(len(lines), 2)], " "), 240); len(words(gist)) > 0 && !reply.MatchString(gist) {
			s := said{Comment: comments[i], gist: gist, words: words(gist)}
			if title := words(lines[0]); strings.Contains(comments[i].Body, "**"+lines[0]) && len(title) >= 2 && len(telling(title)) > 0 {
				s.title = strings.Join(title, " ")
			}
			all = append(all, s)
		}
	}
	return all
}

// words returns the stems that carry a comment's meaning. The names in its code spans differ from
// case to case, and count only where there is little else.
func words(gist string) []string {
	stems := func(s string) (all []string) {
		const common = " a an the this that these those it its is are was be been being to of in on at for from by with as and or but so if then when here there will would may might can could should " +
			"please consider instead you your we has have had do does use using used call called function method line code which not no avoid make sure ensure "
		for _, word := range regexp.MustCompile(`\pL[\pL\d]*`).FindAllString(strings.ToLower(s), -1) {
			if stem := regexp.MustCompile(`(.{3})(?:ations?|i[sz]ed?|ing|ed|es|e|s|ly)$`).ReplaceAllString(word, "$1"); !strings.Contains(common, " "+word+" ") && !slices.Contains(all, stem) {
				all = append(all, stem)
			}
		}
		return all
	}
	if prose := stems(regexp.MustCompile("`[^`]*`").ReplaceAllString(gist, " ")); len(prose) >= 2 {
		return prose
	}
	return stems(gist)
}

// telling leaves out the stems that any finding may have.
func telling(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.Contains(strings.Fields("miss check add handl potential possibl issu need befor after new"), word)
	})
}

// closeness is how much of its words a comment shares with those of a group, on average.
func closeness(s said, group []said) (total float64) {
	for _, other := range group {
		both := slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return !slices.Contains(other.words, word) })
		if shared, shorter := len(both), min(len(s.words), len(other.words)); s.title != "" && s.title == other.title {
			total++
		} else if shared >= min(shorter, 2) && len(telling(both)) > 0 {
			total += (float64(shared)/float64(shorter) + 2*float64(shared)/float64(len(s.words)+len(other.words))) / 2
		}
	}
	return total / float64(len(group))
}
