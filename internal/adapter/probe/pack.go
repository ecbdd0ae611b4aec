package probe

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// Pack is what an arm gives the agent. The zero Pack gives nothing.
type Pack struct {
	// Skills has a folder for each skill, and Rules is what the agent is always told.
	Skills Files
	Rules  string
}

// LoadPack reads a skill, a folder of skills, or a project or plugin that holds one. The rules are in
// its AGENTS.md or CLAUDE.md. name is the folder's own.
func LoadPack(from fs.FS, name string) (Pack, error) {
	p := Pack{Skills: Files{}}
	for _, file := range []string{"CLAUDE.md", "AGENTS.md"} {
		if data, err := fs.ReadFile(from, file); err == nil {
			p.Rules = string(data)
		}
	}
	for _, pattern := range []string{"SKILL.md", "*/SKILL.md", "skills/*/SKILL.md", ".agents/skills/*/SKILL.md", ".claude/skills/*/SKILL.md"} {
		found, _ := fs.Glob(from, pattern) // the patterns are sound
		for _, file := range found {
			folder, _ := fs.Sub(from, path.Dir(file)) // it was just found
			files, err := Read(folder)
			if err != nil {
				return p, err
			}
			for inner, content := range files {
				p.Skills[path.Join(path.Base(path.Join(name, path.Dir(file))), inner)] = content
			}
		}
		if len(found) > 0 {
			return p, nil
		}
	}
	if _, err := fs.ReadDir(from, "."); err != nil {
		return p, errors.New("there is no such folder")
	} else if strings.TrimSpace(p.Rules) == "" {
		return p, errors.New("it has no SKILL.md, in itself or in a folder of it, and no AGENTS.md")
	}
	return p, nil
}
