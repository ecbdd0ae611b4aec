package locate

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/text"
)

// View resolves the paths of one run.
type View struct {
	*Project
	// Dir is the folder, relative to the root, that relative paths start from.
	Dir string
	// A path under the recorded folder lies under the local one here.
	recorded, local string
	// artifacts is the folder of the report, for a run that was recorded earlier or elsewhere.
	artifacts string
	// since is when the run began, for one that has just ended here.
	since time.Time
}

// Here views a run that began in dir at the given time.
func (p *Project) Here(dir string, since time.Time) View {
	return View{Project: p, Dir: dir, recorded: slashed(p.Root), since: since}
}

// Elsewhere views a report that lies in the artifacts folder. The root it was recorded under is
// worked out from the files it names; failing that it is fallback, or the folder that they share.
func (p *Project) Elsewhere(artifacts string, files []string, fallback string) View {
	v := View{Project: p, Dir: ".", artifacts: artifacts}
	if rel, inside := text.Under(p.Root, artifacts); inside {
		v.Dir = rel
	}
	votes, most, common := map[[2]string]int{}, 0, ""
	seen := map[string]bool{}
	for _, file := range files {
		if file = slashed(file); !text.IsAbsolute(file) || seen[file] || isDependency(file) || len(seen) >= 200 {
			continue
		}
		if seen[file] = true; common == "" {
			common = path.Dir(file)
		}
		for !strings.HasPrefix(file, common+"/") && len(common) > 1 {
			common = path.Dir(common)
		}
		pair := [2]string{slashed(p.Root), ""}
		if rel, ok := strings.CutPrefix(file, pair[0]+"/"); !ok || !p.Has(rel) {
			match, shared := p.bestMatch(file)
			if match == "" {
				continue
			}
			pair = [2]string{dropLast(file, shared), dropLast(match, shared)}
		}
		if votes[pair]++; votes[pair] > most {
			most, v.recorded, v.local = votes[pair], pair[0], pair[1]
		}
	}
	if most == 0 {
		if v.recorded = common; fallback != "" {
			v.recorded = slashed(fallback)
		}
	}
	v.recorded = strings.TrimSuffix(v.recorded, "/")
	return v
}

func dropLast(file string, parts int) string {
	all := strings.Split(file, "/")
	return strings.Join(all[:len(all)-parts], "/")
}

// Path writes a recorded path relative to the root, whether or not the file is there.
func (v View) Path(recorded string) string {
	if recorded == "" {
		return ""
	}
	if found := v.Source(recorded); found != "" {
		return found
	}
	file := slashed(recorded)
	if rel, ok := strings.CutPrefix(file+"/", v.recorded+"/"); ok && text.IsAbsolute(file) {
		return path.Clean(path.Join(v.local, rel))
	}
	if !text.IsAbsolute(file) && v.artifacts == "" {
		return path.Join(v.Dir, file)
	}
	return file
}

// Source returns the project's own file that a recorded path names, or "".
func (v View) Source(recorded string) string {
	file := slashed(recorded)
	own := func(file string) bool { return !isDependency(file) && v.Has(file) }
	if text.IsAbsolute(file) {
		if v.artifacts == "" && !strings.HasPrefix(file, v.recorded+"/") {
			if resolved, err := filepath.EvalSymlinks(file); err == nil {
				file = slashed(resolved)
			}
		}
		if rel, ok := strings.CutPrefix(file, v.recorded+"/"); ok && own(path.Join(v.local, rel)) {
			return path.Join(v.local, rel)
		}
		return ""
	}
	for _, candidate := range []string{path.Join(v.Dir, file), file} {
		if own(candidate) {
			return candidate
		}
	}
	if isDependency(file) || strings.HasPrefix(file, "node:") {
		return ""
	}
	// The command changed its directory on the way, or the compiler trimmed the path.
	for strings.HasPrefix(file, "../") {
		file = file[3:]
	}
	if match, shared := v.bestMatch(file); shared == strings.Count(file, "/")+1 && own(match) {
		return match
	}
	if dir, ok := v.GoPackage(path.Dir(file)); ok && own(path.Join(dir, path.Base(file))) {
		return path.Join(dir, path.Base(file))
	}
	return ""
}

// Artifact returns the absolute path of a trace, an image or a page snapshot, or "".
func (v View) Artifact(recorded string) string {
	file := slashed(recorded)
	if !slices.Contains([]string{".zip", ".png", ".jpg", ".jpeg", ".webp", ".md"}, strings.ToLower(path.Ext(file))) {
		return ""
	}
	if v.artifacts == "" {
		if filepath.IsLocal(file) { // as a runner prints it
			recorded = filepath.Join(v.Root, v.Dir, file)
			file = slashed(recorded)
		}
		// The runner's output folder may lie anywhere, but the run must have written the file.
		if info, err := os.Lstat(recorded); err == nil && info.Mode().IsRegular() && info.ModTime().After(v.since.Add(-2*time.Second)) && text.IsAbsolute(file) {
			return recorded
		}
		return ""
	}
	// The report's own folder comes first, since the project may hold the files of another run.
	var candidates []string
	parts := strings.Split(strings.TrimPrefix(file, "/"), "/")
	for i := range max(1, len(parts)-1) {
		candidates = append(candidates, filepath.Join(v.artifacts, filepath.Join(parts[i:]...)))
	}
	if rel, ok := strings.CutPrefix(file, v.recorded+"/"); ok {
		for dir := v.Dir; dir != "."; dir = path.Dir(dir) {
			candidates = append(candidates, filepath.Join(v.Root, dir, rel))
		}
		candidates = append(candidates, filepath.Join(v.Root, v.local, rel))
	} else if text.IsAbsolute(file) {
		candidates = append(candidates, file)
	}
	for _, candidate := range candidates {
		if inside(candidate, v.Root, v.artifacts) {
			return candidate
		}
	}
	return ""
}

// Shorten takes the recorded root out of the paths in a message.
func (v View) Shorten(message string) string {
	if len(v.recorded) < 2 || !strings.Contains(message, v.recorded) {
		return message
	}
	local := v.local
	if local != "" {
		local += "/"
	}
	var b strings.Builder
	message = strings.ReplaceAll(message, "file://"+v.recorded+"/", v.recorded+"/")
	for {
		before, after, found := strings.Cut(message, v.recorded+"/")
		if b.WriteString(before); !found {
			return b.String()
		}
		// The same letters may be the middle of a URL or of a longer path.
		if before == "" || strings.ContainsRune(" \t\n('\"[=", rune(before[len(before)-1])) {
			b.WriteString(local)
		} else {
			b.WriteString(v.recorded + "/")
		}
		message = after
	}
}
