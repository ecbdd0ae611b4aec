package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/templates"
)

// Draft says what a new bundle holds.
type Draft struct {
	Name string
	// Template replaces the plain scoreboard, and each of With adds a file.
	Template string
	With     []string
	// Outcome, Task and Verify may be empty. Commit is the one checked out.
	Outcome, Task, Verify, Commit string
}

// Templates and Extras are what a draft may name.
func Templates() []string { return []string{"metric", "visual", "computer-use", "ai-assisted"} }
func Extras() []string    { return []string{"setup", "research", "permissions"} }

func (d Draft) validate() error {
	switch {
	case !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`).MatchString(d.Name):
		return fmt.Errorf("%q cannot name a loop; use letters, digits and hyphens, as in faster-search", d.Name)
	case d.Template != "" && !slices.Contains(Templates(), d.Template):
		return fmt.Errorf("there is no template %q; use %s", d.Template, strings.Join(Templates(), ", "))
	case slices.ContainsFunc(d.With, func(extra string) bool { return !slices.Contains(Extras(), extra) }):
		return fmt.Errorf("--with takes %s", strings.Join(Extras(), ", "))
	case d.Task != "":
		return CheckUUID(d.Task)
	}
	return nil
}

// Write makes the bundle under Home, and returns the paths of its files. It overwrites nothing.
func (d Draft) Write(root string) (written []string, err error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	dir, files := Home+"/"+d.Name, map[string]string{}
	for _, layer := range slices.Concat([]string{"common", d.Template}, d.With) {
		entries, _ := fs.ReadDir(templates.Loop, "loop/"+layer) // the plain template has no folder
		for _, entry := range entries {
			data, _ := templates.Loop.ReadFile("loop/" + layer + "/" + entry.Name()) // it is embedded
			files[strings.Replace(entry.Name(), "gitignore", ".gitignore", 1)] = string(data)
		}
	}
	// A list such as "a && b" would not end the script when a fails.
	verify := cmp.Or(d.Verify, "echo 'VERIFY_CLASS=env name the test command in "+dir+"/verify.sh'; exit 75")
	if strings.ContainsAny(verify, "&|\n") {
		verify = "(\n" + verify + "\n)"
	}
	fill := strings.NewReplacer(
		"__NAME__", d.Name, "__DIR__", dir, "__VERIFY__", verify, "__COMMIT__", cmp.Or(d.Commit, "HEAD"), "__CRITERIA__", files["CRITERIA"],
		"__OUTCOME__", cmp.Or(d.Outcome, "Say here, in a sentence or two, what is true once the work is done."),
		"__UUID__\n", map[bool]string{true: "**UUID:** `" + d.Task + "`\n\n"}[d.Task != ""],
		"__GOLDEN__\n", strings.ReplaceAll(cmp.Or(files["GOLDEN"], "None. A picture or a fixture that is named here is frozen with the goal.\n"), "__DIR__", dir),
	)
	delete(files, "CRITERIA")
	delete(files, "GOLDEN")
	settings, _ := json.MarshalIndent(Settings{ // it holds only text and numbers
		Verify: "bash " + dir + "/" + scriptFile, MaxIterations: new(10), StagnationThreshold: new(2), TaskwarriorUUID: d.Task,
	}, "", "  ")
	files[SettingsFile] = string(settings) + "\n"
	if err = os.MkdirAll(filepath.Join(root, Home), 0o755); err == nil {
		err = os.Mkdir(filepath.Join(root, dir), 0o755)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s is there already; edit it, or choose another name", dir)
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		mode := map[bool]fs.FileMode{true: 0o755, false: 0o644}[strings.HasSuffix(name, ".sh")]
		if err := os.WriteFile(filepath.Join(root, dir, name), []byte(fill.Replace(files[name])), mode); err != nil {
			return nil, errors.Join(err, os.RemoveAll(filepath.Join(root, dir)))
		}
		written = append(written, dir+"/"+name)
	}
	return written, nil
}
