package install

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/judge/pack"
)

// HasSkill reports whether the project or the user has a skill, for any host.
func HasSkill(root, name string) bool {
	home, _ := os.UserHomeDir() // without one, only the project counts
	return slices.ContainsFunc([]string{".agents", ".claude", ".codex", ".gemini", ".cursor", ".github", ".copilot", ".opencode", ".config/opencode"}, func(dir string) bool {
		return reader(root)(filepath.Join(dir, "skills", name, "SKILL.md")) != nil || reader(home)(filepath.Join(dir, "skills", name, "SKILL.md")) != nil
	})
}

// skillsRecord lists, in a folder of skills, the files that init wrote there. It is committed with
// them, so that every clone can tell them from the user's own.
const skillsRecord = ".nofudge.json"

// SkillsDir is where a host looks for a project's skills.
func SkillsDir(h host.Host) string {
	return cmp.Or(h.Setup.Skills, ".agents/skills")
}

// planSkills makes a folder hold the given pack, which may be empty. It leaves a skill alone that
// init did not write, or that has been edited since.
func (p *Plan) planSkills(dir string, wanted map[string]string) {
	read := reader(filepath.Join(p.repo.Root, dir))
	old, now := pack.Digests{}, pack.Digests{Version: 1, Files: map[string]string{}}
	_ = json.Unmarshal(read(skillsRecord), &old) // without it, no skill there is nofudge's
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(old.Files))))))
	skillOf := func(file string) string { return strings.Split(file, "/")[0] }
	theirs := map[string]bool{}
	for _, file := range files {
		if have := read(file); !filepath.IsLocal(file) || have != nil && pack.Digest(string(have)) != old.Files[file] && pack.Digest(string(have)) != pack.Digest(wanted[file]) {
			theirs[skillOf(file)] = true
		}
	}
	put := func(file, content string) bool {
		e, err := edit.Plan(p.repo.Root, dir+"/"+file, func(string) (string, error) { return content, nil })
		if err == nil && e.How != "" && !p.seen[e.Path] {
			p.Edits, p.seen[e.Path] = append(p.Edits, e), true
		}
		return err == nil
	}
	for _, file := range files {
		switch skill := skillOf(file); {
		case !theirs[skill] && put(file, wanted[file]):
			if wanted[file] != "" {
				now.Files[file] = pack.Digest(wanted[file])
			}
		case len(wanted) > 0 && path.Base(file) == pack.SkillFile:
			p.Notes = append(p.Notes, dir+"/"+skill+" is your own, edited, or linked from elsewhere, and was left as it is")
			fallthrough
		default:
			if old.Files[file] != "" && len(wanted) > 0 {
				now.Files[file] = old.Files[file]
			}
		}
	}
	put(skillsRecord, map[bool]string{true: pack.JSON(now)}[len(now.Files) > 0])
}

// Files reads a pack of skills, each in a folder of its own.
func Files(skills fs.FS) (files map[string]string, err error) {
	files = map[string]string{}
	return files, fs.WalkDir(skills, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(file, "/") {
			return err
		}
		data, err := fs.ReadFile(skills, file)
		files[file] = string(data)
		return err
	})
}
