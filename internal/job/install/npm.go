package install

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
)

// program is how a project's hooks start nofudge: from its npm package if the project depends on that, and else from PATH.
func program(root string) string {
	inner, _ := fs.Glob(os.DirFS(root), "*/package.json") // the pattern is sound
	for _, file := range append([]string{"package.json"}, inner...) {
		var manifest struct{ Dependencies, DevDependencies map[string]any }
		_ = json.Unmarshal([]byte(text.ReadFile(filepath.Join(root, file))), &manifest) // a broken one depends on nothing
		if regexp.MustCompile(`^[\w./-]+$`).MatchString(file) && (manifest.Dependencies["nofudge"] != nil || manifest.DevDependencies["nofudge"] != nil) {
			return path.Join(path.Dir(file), host.FromNpm)
		}
	}
	return "nofudge"
}

func rulesFor(root string) string {
	if dir, is := strings.CutSuffix(program(root), host.FromNpm); is {
		return rulesBlock + "- nofudge is an npm dependency here. Wherever a rule or a skill says `nofudge`, run `" + dir + "node_modules/.bin/nofudge`.\n"
	}
	return rulesBlock
}

// Unreachable says why the hooks of some hosts cannot start nofudge, and what to do. It returns "" if they can.
func Unreachable(root string, hosts []host.Host) (why, next string) {
	own := program(root)
	for _, h := range hosts {
		settings := string(reader(root)(h.Setup.File))
		switch _, missing := os.Stat(filepath.Join(root, own)); {
		case strings.Contains(settings, host.FromNpm) || own != "nofudge" && !h.InstalledIn(root):
			if own == "nofudge" || missing != nil {
				return "the npm package nofudge is not installed", "install the project's dependencies"
			}
		case proc.OnPath("nofudge"):
		case own != "nofudge":
			return "nofudge is not on PATH", "run nofudge init --remove and then nofudge init, to use the npm package"
		default:
			return "nofudge is not on PATH", "put nofudge on your PATH"
		}
	}
	return "", ""
}
