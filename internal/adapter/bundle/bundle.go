// Package bundle reads, lints and scaffolds loop bundles: a folder with a goal and the commands that
// decide it. Those of agent-looper load as they are.
package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Home is where new bundles go.
const Home = ".nofudge/loops"

func homes() []string { return []string{Home, ".cursor/loops"} }

// The files of a bundle.
const (
	GoalFile     = "GOAL.md"
	SettingsFile = "loop.json"
	scriptFile   = "verify.sh"
	skillFile    = "VERIFY.skill.md"
	// A run writes these.
	ReportFile = "run-report.md"
	SetupLog   = "setup.log"
	LogsDir    = "verify-logs"
)

// Bundle is a loop's folder as it was at one moment.
type Bundle struct {
	// Dir is relative to the repository root, and may lie outside it.
	Dir string `json:"dir"`
	Settings
	Goal        string `json:"goal"`
	Skill       string `json:"skill,omitempty"`
	Permissions string `json:"permissions,omitempty"`
	// Index holds the headings of the file Research.
	Index  []string `json:"index,omitempty"`
	Frozen []Frozen `json:"frozen"`
	// Warnings are about settings that have no effect.
	Warnings []string `json:"warnings,omitempty"`
}

// Path names a file of the bundle from the repository root.
func (b *Bundle) Path(name string) string { return filepath.ToSlash(filepath.Join(b.Dir, name)) }

// All lists the folders of the bundles in the usual places.
func All(root string) (dirs []string) {
	for _, home := range homes() {
		found, _ := fs.Glob(os.DirFS(root), home+"/*/"+SettingsFile) // the pattern is valid
		for _, file := range found {
			dirs = append(dirs, strings.TrimSuffix(file, "/"+SettingsFile))
		}
	}
	return dirs
}

// Find returns a bundle's folder. name is its path, or that of one of its files, from dir; or its name.
func Find(root, dir, name string) (string, error) {
	candidates := []string{filepath.Join(root, dir, name), filepath.Join(root, name)}
	for _, home := range homes() {
		candidates = append(candidates, filepath.Join(root, home, name))
	}
	if filepath.IsAbs(name) {
		candidates = []string{name}
	}
	for _, candidate := range candidates {
		if base := filepath.Base(candidate); base == GoalFile || base == SettingsFile {
			candidate = filepath.Dir(candidate)
		}
		if resolved, err := filepath.EvalSymlinks(candidate); err == nil && (exists(resolved, SettingsFile) || exists(resolved, GoalFile)) {
			rel, err := filepath.Rel(root, resolved)
			return filepath.ToSlash(rel), err
		}
	}
	hint := "nofudge loop new NAME makes one; a command must be quoted as one word, as in --worker 'my-agent --headless'"
	if all := All(root); len(all) > 0 {
		hint = "there are " + strings.Join(all, ", ")
	}
	return "", fmt.Errorf("there is no loop bundle at %q, which would be a folder with %s and %s\n%s", name, GoalFile, SettingsFile, hint)
}

func exists(parts ...string) bool {
	info, err := os.Stat(filepath.Join(parts...))
	return err == nil && !info.IsDir()
}

// readText returns "" for a file that is not there.
func readText(parts ...string) string { return text.ReadFile(filepath.Join(parts...)) }

// Load reads the bundle in dir, and freezes its files.
func Load(root, dir string) (*Bundle, error) {
	goal, goalErr := text.ReadWithinLimit(filepath.Join(root, dir, GoalFile))
	settings, err := text.ReadWithinLimit(filepath.Join(root, dir, SettingsFile))
	if err = cmp.Or(goalErr, err); err != nil {
		return nil, err
	}
	b := &Bundle{Dir: dir, Goal: strings.TrimSpace(goal), Permissions: readText(root, dir, "PERMISSIONS.md")}
	switch {
	case !exists(root, dir, SettingsFile):
		return nil, fmt.Errorf(`%s is missing; write it as {"verify": "COMMAND"}`, b.Path(SettingsFile))
	case b.Goal == "":
		return nil, fmt.Errorf("%s is missing or blank; say there what the outcome is, and how it is decided", b.Path(GoalFile))
	}
	err = b.readSettings(settings, readText(root, ".cursor/agent-loop.repo.json"))
	if err == nil {
		err = b.resolve(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Path(SettingsFile), err)
	}
	return b, b.freeze(root)
}

// resolve reads the files that the settings name or imply.
func (b *Bundle) resolve(root string) error {
	for _, file := range []struct {
		setting, usual string
		path           *string
	}{{"verifySkill", skillFile, &b.VerifySkill}, {"research", "RESEARCH.md", &b.Research}} {
		named := *file.path
		places := []string{b.Path(cmp.Or(named, file.usual)), named, ""}
		if *file.path = places[slices.IndexFunc(places, func(place string) bool { return place == "" || exists(root, place) })]; *file.path == "" && named != "" {
			return fmt.Errorf("%s names %q, which is neither in the bundle nor at the repository root", file.setting, named)
		}
	}
	if b.Skill = strings.TrimSpace(readText(root, b.VerifySkill)); b.Skill == "" && b.VerifyMode == "skill" {
		return errors.New("verifyMode is skill, so it needs a checklist; write " + skillFile + ", or name one in verifySkill")
	}
	b.Index = regexp.MustCompile(`(?m)^#{1,3} .+`).FindAllString(readText(root, b.Research), 40)
	if script := readText(root, b.Dir, "setup.sh"); b.Setup == "" && script != "" {
		b.Setup = shell.Join(map[bool]string{true: "bash", false: "sh"}[proc.OnPath("bash")], "./"+b.Path("setup.sh"))
	}
	if b.Metric == nil {
		b.Metric = metricOf(b.Verify, readText(root, b.Dir, scriptFile))
	}
	return nil
}
