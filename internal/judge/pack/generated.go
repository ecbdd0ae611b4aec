package pack

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// record lists what was generated, with a digest of each file, so that a stale one can be told from an edited one.
const record = "dist/generated.json"

// Digests is the form of a list of files that nofudge has written.
type Digests struct {
	Version int               `json:"version"`
	Files   map[string]string `json:"files"`
}

// Digest names a file's text, whatever its line ends.
func Digest(content string) string { return result.Digest(strings.ReplaceAll(content, "\r\n", "\n")) }

// JSON writes a value as a file.
func JSON(value any) string {
	data, _ := json.MarshalIndent(value, "", "  ") // it holds only text and numbers
	return string(data) + "\n"
}

func (p *Pack) out() string { return "dist/" + p.Name }

// Render returns the generated files: one folder that is a plugin for Claude Code, Codex, Copilot CLI
// and Cursor and an extension for Gemini CLI, and the marketplaces that lead to it.
func (p *Pack) Render() map[string]string {
	type object = map[string]any
	version, owner := cmp.Or(p.Version, "0.1.0"), object{"name": p.Name}
	plugin := JSON(object{"name": p.Name, "version": version, "description": p.Description, "author": owner})
	market := JSON(object{"name": p.Name, "owner": owner, "metadata": object{"description": p.Description}, "plugins": []object{{"name": p.Name, "description": p.Description, "source": "./" + p.out()}}})
	files := map[string]string{
		".claude-plugin/marketplace.json": market, p.out() + "/.claude-plugin/plugin.json": plugin,
		".cursor-plugin/marketplace.json": market, p.out() + "/.cursor-plugin/plugin.json": plugin,
		p.out() + "/gemini-extension.json": JSON(object{"name": p.Name, "version": version, "description": p.Description}),
	}
	for _, dir := range p.Skills {
		for _, file := range p.under(dir) {
			if path.Dir(dir) == p.Source {
				data, _ := fs.ReadFile(p.fsys, file) // it was just listed
				files[p.out()+"/skills"+strings.TrimPrefix(file, p.Source)] = string(data)
			}
		}
	}
	digests := Digests{1, map[string]string{}}
	for file, content := range files {
		digests.Files[file] = Digest(content)
	}
	files[record] = JSON(digests)
	return files
}

// Strays lists the files among the generated ones that no longer have a source. Those that it once wrote, unedited, come first.
func (p *Pack) Strays() (written, foreign []string) {
	wanted, recorded := p.Render(), p.recorded()
	for _, file := range p.under(p.out()) {
		if _, is := wanted[file]; !is && recorded[file] == Digest(p.read(file)) {
			written = append(written, file)
		} else if !is {
			foreign = append(foreign, file)
		}
	}
	return written, foreign
}

func (p *Pack) recorded() map[string]string {
	var digests Digests
	_ = json.Unmarshal([]byte(p.read(record)), &digests) // without it, every difference is taken for an edit
	return digests.Files
}

// Edited lists the generated files that hold changes of their own.
func (p *Pack) Edited() (edited []string) {
	wanted, recorded := p.Render(), p.recorded()
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		if have := Digest(p.read(file)); file != record && slices.Contains(p.files, file) && have != Digest(wanted[file]) && have != recorded[file] {
			edited = append(edited, file)
		}
	}
	return edited
}

func (p *Pack) lintGenerated() {
	if p.Name == "" {
		return
	}
	wanted, edited := p.Render(), p.Edited()
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		if slices.Contains(edited, file) {
			p.flag("edited-by-hand", file, 1, "it is generated, and was edited; make the change in %s, remove this file, and run nofudge skills build", p.Source)
		} else if file != record && Digest(p.read(file)) != Digest(wanted[file]) {
			p.flag("stale", file, 1, "it is missing, or older than its source; run nofudge skills build")
		}
	}
	written, foreign := p.Strays()
	for _, file := range slices.Concat(written, foreign) {
		p.flag("orphaned", file, 1, "it lies among the generated files, and has no source; remove it")
	}
}

func (p *Pack) lintManifests() {
	for _, file := range p.files {
		base, inPlugin := path.Base(file), strings.HasSuffix(path.Dir(file), "-plugin")
		if base != "gemini-extension.json" && (!inPlugin || base != "plugin.json" && base != "marketplace.json") {
			continue
		}
		var manifest struct {
			Name, Version string
			Owner         struct{ Name string }
			Plugins       []struct {
				Name   string
				Source any
			}
		}
		switch err := json.Unmarshal([]byte(p.read(file)), &manifest); {
		case err != nil:
			p.flag("manifest", file, 1, "it is not a valid manifest: %v", err)
		case manifest.Name == "" || strings.ContainsAny(manifest.Name, " /"):
			p.flag("manifest", file, 1, "it needs a name, without spaces")
		case base == "gemini-extension.json" && manifest.Version == "":
			p.flag("manifest", file, 1, "it needs a version")
		case base == "marketplace.json" && (manifest.Owner.Name == "" || len(manifest.Plugins) == 0):
			p.flag("manifest", file, 1, "it needs an owner with a name, and a list of plugins")
		}
		for _, plugin := range manifest.Plugins {
			if source, _ := plugin.Source.(string); strings.HasPrefix(source, "./") && len(p.under(path.Join(path.Dir(path.Dir(file)), source))) == 0 {
				p.flag("manifest", file, 1, "the plugin %s is at %s, which is not there", plugin.Name, source)
			}
		}
	}
}
