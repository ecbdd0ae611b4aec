// Package probe reads the folders that an eval is made of. A probe is a task for an agent, with the
// commands that grade it. A pack is the skills and rules that the agent is given.
//
// Start with Load for probes, and with LoadPack for packs.
//
// An eval identifies its plan by a hash of Probe and Pack as JSON. Renaming or reordering their fields,
// or those of the types in them, would keep earlier runs from being resumed.
package probe

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/text"
)

// The subfolders of a probe.
const (
	projectDir = "project"
	hiddenDir  = "hidden"
)

// Probe is a task for an agent, and the means to grade it.
type Probe struct {
	Name string
	Settings
	// Project is committed before the agent starts.
	Project Files
	// Hidden holds files for the expectations. They are written only after the agent has ended.
	Hidden Files
}

// Load reads the folder of one probe, a folder of probes, or a folder of such folders. Probes share the
// files of the folder "project" beside them. folderName names the folder in errors, and names a single probe.
func Load(folder fs.FS, folderName string) ([]Probe, error) {
	files, err := Read(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folderName, err)
	}
	if _, isSingleProbe := files[SettingsFile]; isSingleProbe {
		probe, err := parse(folderName, files, Files{})
		return []Probe{probe}, err
	}
	var probes []Probe
	for _, file := range slices.Sorted(maps.Keys(files)) {
		dir := path.Dir(file)
		if path.Base(file) != SettingsFile || !mayBeProbe(dir, files) {
			continue
		}
		sharedProject := files.Under(path.Join(path.Dir(dir), projectDir))
		probe, err := parse(path.Join(folderName, dir), files.Under(dir), sharedProject)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(probes, func(other Probe) bool { return other.Name == probe.Name }) {
			return nil, fmt.Errorf("%s has two probes named %s; rename one", folderName, probe.Name)
		}
		probes = append(probes, probe)
	}
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s has no %s, and nor has any folder in it; --export DIR writes examples",
			folderName, SettingsFile)
	}
	return probes, nil
}

// mayBeProbe reports whether a probe can lie in dir: at the top, or in a folder that only groups probes.
func mayBeProbe(dir string, files Files) bool {
	group := path.Dir(dir)
	_, groupIsProbe := files[path.Join(group, SettingsFile)]
	return group == "." || path.Dir(group) == "." && group != projectDir && !groupIsProbe
}

// parse makes a probe from the files of the folder dir. Its own project files replace those of
// sharedProject that have the same path.
func parse(dir string, files, sharedProject Files) (Probe, error) {
	probe := Probe{
		Name:     path.Base(dir),
		Settings: Settings{Forge: "gh"},
		Project:  maps.Clone(sharedProject),
		Hidden:   files.Under(hiddenDir),
	}
	maps.Copy(probe.Project, files.Under(projectDir))
	settingsPath := path.Join(dir, SettingsFile)
	if err := config.Decode(settingsPath, []byte(files[SettingsFile].Text), &probe.Settings); err != nil {
		return probe, err
	}
	if err := probe.validate(); err != nil {
		return probe, fmt.Errorf("%s: %w", settingsPath, err)
	}
	return probe, nil
}

// AddSharedProject completes probes that were loaded from dir. If dir is a single probe with a folder
// "project" beside it, the probe gets those files, as it would if it were loaded with its siblings.
func AddSharedProject(probes []Probe, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, SettingsFile)); err != nil {
		return nil //nolint:nilerr // This is a folder of probes, and Load has added the shared files.
	}
	sharedDir := filepath.Join(dir, "..", projectDir)
	if info, err := os.Stat(sharedDir); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // There are no shared files.
	}
	project, err := Read(os.DirFS(sharedDir))
	if err != nil {
		return fmt.Errorf("%s: %w", sharedDir, err)
	}
	maps.Copy(project, probes[0].Project)
	probes[0].Project = project
	return nil
}

// Pick returns the probes with the given names, or all of them if there are no names.
func Pick(probes []Probe, names []string) ([]Probe, error) {
	if len(names) == 0 {
		return probes, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(probes, func(p Probe) bool { return p.isNamed(name) }) {
			return nil, unknownProbeError(name, probes)
		}
	}
	var picked []Probe
	for _, probe := range probes {
		if slices.ContainsFunc(names, probe.isNamed) {
			picked = append(picked, probe)
		}
	}
	return picked, nil
}

// isNamed ignores case, and accepts the start of the probe's name up to a hyphen: "s1" names "S1-login".
func (p Probe) isNamed(name string) bool {
	return strings.HasPrefix(strings.ToLower(p.Name)+"-", strings.ToLower(name)+"-")
}

func unknownProbeError(name string, probes []Probe) error {
	var known []string
	for _, probe := range probes {
		known = append(known, probe.Name)
	}
	if suggestion := text.Nearest(name, known); suggestion != "" {
		return fmt.Errorf("none is named %q; did you mean %s?", name, suggestion)
	}
	return fmt.Errorf("none is named %q; there are %s", name, strings.Join(known, ", "))
}
