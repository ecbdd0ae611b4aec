package pack

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOurOwnPack(t *testing.T) {
	p, err := Open(os.DirFS("../../.."), "nofudge")
	if err != nil {
		t.Fatal(err)
	}
	if p.Lint(); len(p.Findings)+len(p.Notes) > 0 || len(p.Canaries) != 8 {
		t.Errorf("%+v\n%+v", p.Findings, p.Notes)
	}
}

const (
	skill = "skills/a/SKILL.md"
	good  = "---\nname: a\ndescription: Does a.\n---\nNever\n**skip**. See [b](references/b.md#top), and not `[c](c.md)`.\n```\n[d](d.md)\n```\n"
)

// rules lints a built pack after some changes, which are pairs of a path and its text. Empty text removes the file.
func rules(t testing.TB, rebuild bool, changes ...string) string {
	files := fstest.MapFS{}
	write := func(pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			if files[pairs[i]] = (&fstest.MapFile{Data: []byte(pairs[i+1])}); pairs[i+1] == "" {
				delete(files, pairs[i])
			}
		}
	}
	open := func() *Pack {
		p, err := Open(files, "pack")
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	write(skill, good, "skills/a/references/b.md", "B", "README.md", "[a](skills/a)", SettingsFile,
		"name = 'p'\nsource = 'skills'\nindexes = {'README.md' = ['skills/*/SKILL.md']}\ncanaries = {a = ['Never skip']}")
	if rebuild {
		write(changes...)
	}
	for file, content := range open().Render() {
		write(file, content)
	}
	write(changes...)
	p, got := open(), ""
	p.Lint()
	for _, f := range p.Findings {
		if !strings.Contains(got, f.Rule) {
			got += " " + f.Rule
		}
	}
	return strings.TrimSpace(got)
}

func TestSources(t *testing.T) {
	edit := func(old, now string) []string { return []string{skill, strings.Replace(good, old, now, 1)} }
	for _, c := range []struct {
		want    string
		changes []string
	}{
		{"", nil},
		{"", []string{skill, strings.ReplaceAll(good, "\n", "\r\n")}},
		{"frontmatter", edit("---\n", "\ufeff---\n")},
		{"frontmatter", edit("Does a.", "Does: a")},
		{"frontmatter", edit("name: a", "name: b")},
		{"frontmatter", edit("description: Does a.", "metadata: {v: 1}")},
		{"budget", edit("Does a.", strings.Repeat("é", 1025))},
		{"", edit("Does a.", strings.Repeat("é", 1024))},
		{"broken-link", []string{"skills/a/references/b.md", ""}},
		{"broken-link", edit("See", "See `references/c.md`")},
		{"canary", edit("Never", "Rarely")},
		{"index", []string{"README.md", "Nothing."}},
		{"count", []string{"README.md", "Two skills: [a](skills/a/SKILL.md)"}},
		{"manifest", []string{"x/.claude-plugin/plugin.json", "{}"}},
	} {
		if got := rules(t, true, c.changes...); got != c.want {
			t.Errorf("%q\ngot %q, want %q", c.changes, got, c.want)
		}
	}
}

func TestGeneratedFiles(t *testing.T) {
	for want, changes := range map[string][]string{
		"stale":                 {skill, good + "More.\n"},
		"canary edited-by-hand": {"dist/p/" + skill, strings.Replace(good, "Never", "Rarely", 1)},
		"orphaned":              {"dist/p/skills/a/old.md", "Old."},
	} {
		if got := rules(t, false, changes...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzLint(f *testing.F) {
	f.Add(good)
	f.Fuzz(func(t *testing.T, text string) {
		if got := rules(t, true, skill, "x"+text, "README.md", text); !strings.Contains(got, "frontmatter") {
			t.Errorf("got %q", got)
		}
		rules(t, true, skill, "---\n"+text)
	})
}
