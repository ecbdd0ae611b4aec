package probe

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const sound = "prompt = 'go'\n[[expect]]\nthat = 'it is there'\nrun = 'test -f a'\n"

func folder(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

func TestAProbesProjectLiesOverTheSharedOne(t *testing.T) {
	probes, err := Load(folder("project/a", "shared", "project/b", "shared", "x/probe.toml", sound, "x/project/b", "own", "x/hidden/c", "", "y/probe.toml", "\ufeff"+sound), "all")
	if err != nil || len(probes) != 2 || probes[0].Project["a"].Text != "shared" || probes[0].Project["b"].Text != "own" || probes[1].Project["b"].Text != "shared" || len(probes[0].Hidden) != 1 {
		t.Errorf("got %+v, %v", probes, err)
	}
}

func TestRefusals(t *testing.T) {
	for want, settings := range map[string]string{
		`x/probe.toml:1: there is no setting "promt"; did you mean "prompt"?`: "promt = 'go'",
		"doing nothing would pass":  "prompt = 'go'",
		"needs both":                sound + "[[expect]]\nthat = 'a'",
		"no proof":                  strings.Replace(sound, "-f a", `-s "$REPLY"`, 1),
		"not the name of a program": "watch = ['../sh']\n" + sound,
		"upgrade nofudge":           "version = 2\n" + sound,
	} {
		if _, err := Load(folder("probe.toml", settings), "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	linked := folder("probe.toml", sound, "project/key", "../../secret")
	linked["project/key"].Mode = fs.ModeSymlink
	if _, err := Load(linked, "x"); err == nil {
		t.Error("a link led out of the folder")
	}
}

func TestPackLayouts(t *testing.T) {
	for _, file := range []string{"SKILL.md", "own/SKILL.md", "skills/own/SKILL.md", ".claude/skills/own/SKILL.md"} {
		p, err := LoadPack(folder(file, "x"), "own")
		if got := slices.Collect(maps.Keys(p.Skills)); err != nil || !slices.Equal(got, []string{"own/SKILL.md"}) {
			t.Errorf("%s: got %v, %v", file, got, err)
		}
	}
	if _, err := LoadPack(folder("README.md", "x"), "own"); err == nil {
		t.Error("an empty pack was taken")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, settings string) {
		if probes, err := Load(folder("probe.toml", settings), "x"); err == nil && len(probes[0].Expect) == 0 {
			t.Error("a probe that cannot fail was taken")
		}
	})
}
