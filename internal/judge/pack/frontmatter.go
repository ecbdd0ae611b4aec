package pack

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/nofudge/nofudge/internal/base/text"
)

// The first three are limits of the Agent Skills spec, and the next two its advice. The last two are hosts' own.
const (
	maxName, maxDescription, maxCompatibility = 64, 1024, 500
	maxLines, maxTokens                       = 500, 5000
	maxClaudeEntry, maxListing                = 1536, 8000
)

func isName(name string) bool {
	return regexp.MustCompile(`^[a-z0-9]+(?:-[a-z0-9]+)*$`).MatchString(name)
}

// lintFrontmatter returns how many characters the skill adds to a host's list.
func (p *Pack) lintFrontmatter(dir string) int {
	file := path.Join(dir, SkillFile)
	whole := p.read(file)
	rest, opened := strings.CutPrefix(whole, "---\n")
	head, body, closed := strings.Cut("\n"+rest+"\n", "\n---\n")
	var fields map[string]any
	if !opened || !closed {
		p.flag("frontmatter", file, 1, "it must start with YAML between two lines of ---, and with no byte order mark")
		return 0
	} else if err := yaml.Unmarshal([]byte(head), &fields); err != nil {
		p.flag("frontmatter", file, 2, "%v; a value that holds a colon needs quotes", err)
		return 0
	}
	at := func(key string) int { return 1 + strings.Count(head[:strings.Index(head, "\n"+key+":")+1], "\n") }
	for _, limit := range []struct {
		key      string
		most     int
		required bool
	}{{"name", maxName, true}, {"description", maxDescription, true}, {"compatibility", maxCompatibility, false}} {
		value, _ := fields[limit.key].(string) // anything else is as good as none
		if size := utf8.RuneCountInString(value); size > limit.most {
			p.flag("budget", file, at(limit.key), "its %s has %d characters, and may have %d", limit.key, size, limit.most)
		} else if strings.TrimSpace(value) == "" && (limit.required || fields[limit.key] != nil) {
			p.flag("frontmatter", file, at(limit.key), "it needs a %s, as text", limit.key)
		}
	}
	name, _ := fields["name"].(string)               // see above
	description, _ := fields["description"].(string) // see above
	trigger, _ := fields["when_to_use"].(string)     // only Claude Code has it
	switch folder := strings.Replace(path.Base(dir), ".", p.name, map[bool]int{true: 1}[dir == "."]); {
	case name != "" && !isName(name):
		p.flag("frontmatter", file, at("name"), "the name %q may have only lower-case letters, digits, and single hyphens between them", name)
	case name != "" && name != folder:
		p.flag("frontmatter", file, at("name"), "the name %q must be that of its folder, %q", name, folder)
	case trigger != "" && utf8.RuneCountInString(description+trigger) > maxClaudeEntry:
		p.flag("budget", file, at("when_to_use"), "Claude Code cuts description and when_to_use together at %d characters", maxClaudeEntry)
	}
	if metadata, isMap := fields["metadata"].(map[string]any); fields["metadata"] != nil && !isMap || slices.ContainsFunc(slices.Collect(maps.Values(metadata)), func(value any) bool {
		_, isText := value.(string)
		return !isText
	}) {
		p.flag("frontmatter", file, at("metadata"), "its metadata must map names to text; put numbers in quotes")
	}
	known := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if near := text.Nearest(key, known); near != key {
			p.report(&p.Notes, "frontmatter", file, at(key), "the spec has no field %q, so some hosts ignore it%s", key, map[bool]string{true: "; did you mean " + near + "?"}[near != ""])
		}
	}
	if lines := strings.Count(body, "\n"); lines > maxLines || len(body)/4 > maxTokens {
		p.report(&p.Notes, "budget", file, 1, "its %d lines are about %d tokens; past %d lines or %d tokens, move detail into references", lines, len(body)/4, maxLines, maxTokens)
	}
	return len(name) + len(description)
}
