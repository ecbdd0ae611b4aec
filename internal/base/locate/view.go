package locate

import (
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/text"
)

// maxSampledPaths is how many of a report's paths are used to work out where it was recorded.
const maxSampledPaths = 200

// View resolves the paths of one run.
type View struct {
	*Project
	// Dir is the folder, relative to the root, that relative paths start from.
	Dir   string
	roots rootMapping
	// reportDir is the folder of the report, for a run that was recorded earlier or elsewhere.
	reportDir string
	// started is when the run began, for a run that has just ended here.
	started time.Time
}

// rootMapping says that a file which a run saw under the folder recorded is found here under the folder
// local. For example, a container's /app may be the project's folder web.
type rootMapping struct {
	// recorded is an absolute path with slashes.
	recorded string
	// local is relative to the project's root, and is empty for the root itself.
	local string
}

// LocalView returns the view of a run that began on this machine, in dir, at the given time.
func (p *Project) LocalView(dir string, since time.Time) View {
	return View{Project: p, Dir: dir, roots: rootMapping{recorded: normalize(p.Root)}, started: since}
}

// RecordedView returns the view of a report that lies in reportDir. The root under which it was
// recorded is worked out from the files that it names. If none of them is found in the project, that root
// is fallback or, without one, the folder that the files share.
func (p *Project) RecordedView(reportDir string, files []string, fallback string) View {
	v := View{Project: p, Dir: ".", reportDir: reportDir}
	if dir, isInProject := text.Under(p.Root, reportDir); isInProject {
		v.Dir = dir
	}
	sample := sampleAbsolutePaths(files)
	roots, found := p.likeliestMapping(sample)
	switch {
	case found:
		v.roots = roots
	case fallback != "":
		v.roots.recorded = normalize(fallback)
	default:
		v.roots.recorded = commonFolder(sample)
	}
	v.roots.recorded = strings.TrimSuffix(v.roots.recorded, "/")
	return v
}

func (v View) ranHere() bool { return v.reportDir == "" }

// sampleAbsolutePaths returns the first different absolute paths that are not those of dependencies.
func sampleAbsolutePaths(files []string) []string {
	var sample []string
	seen := map[string]bool{}
	for _, file := range files {
		if len(sample) == maxSampledPaths {
			break
		}
		file = normalize(file)
		if text.IsAbsolute(file) && !seen[file] && !isDependency(file) {
			seen[file] = true
			sample = append(sample, file)
		}
	}
	return sample
}

// commonFolder returns the deepest folder that holds all of some absolute paths.
func commonFolder(files []string) string {
	if len(files) == 0 {
		return ""
	}
	common := path.Dir(files[0])
	for _, file := range files {
		for !strings.HasPrefix(file, common+"/") && len(common) > 1 {
			common = path.Dir(common)
		}
	}
	return common
}

// likeliestMapping returns the mapping that leads the most recorded paths to files of the project.
func (p *Project) likeliestMapping(files []string) (best rootMapping, found bool) {
	votes := map[rootMapping]int{}
	mostVotes := 0
	for _, file := range files {
		mapping, ok := p.mappingFor(file)
		if !ok {
			continue
		}
		votes[mapping]++
		if votes[mapping] > mostVotes {
			mostVotes = votes[mapping]
			best = mapping
		}
	}
	return best, mostVotes > 0
}

// mappingFor returns the mapping that leads one recorded path to a file of the project.
func (p *Project) mappingFor(file string) (rootMapping, bool) {
	root := normalize(p.Root)
	if name, isUnderRoot := strings.CutPrefix(file, root+"/"); isUnderRoot && p.Has(name) {
		return rootMapping{recorded: root}, true
	}
	match, sharedParts := p.bestMatch(file)
	if match == "" {
		return rootMapping{}, false
	}
	return rootMapping{recorded: dropLastParts(file, sharedParts), local: dropLastParts(match, sharedParts)}, true
}

func dropLastParts(file string, count int) string {
	parts := strings.Split(file, "/")
	return strings.Join(parts[:len(parts)-count], "/")
}

// Path writes a recorded path relative to the root, whether or not the file is there.
func (v View) Path(recorded string) string {
	if recorded == "" {
		return ""
	}
	if source := v.Source(recorded); source != "" {
		return source
	}
	file := normalize(recorded)
	if text.IsAbsolute(file) {
		if rest, isUnderRoot := strings.CutPrefix(file+"/", v.roots.recorded+"/"); isUnderRoot {
			return path.Clean(path.Join(v.roots.local, rest))
		}
		return file
	}
	if v.ranHere() {
		return path.Join(v.Dir, file)
	}
	return file
}

// Source returns the project's own file that a recorded path names, or "".
func (v View) Source(recorded string) string {
	file := normalize(recorded)
	if text.IsAbsolute(file) {
		return v.sourceOfAbsolute(file)
	}
	return v.sourceOfRelative(file)
}

// Served returns the project's own file that a web server sent for the path of an address, or "". The
// folders may differ, as when /static/cart.js is public/cart.js, so the size that was sent must fit. If
// size is 0, the file's path must end in the whole address.
func (v View) Served(urlPath string, size int) string {
	var fitting []string
	for _, file := range v.Named(path.Base(urlPath)) {
		fits := strings.HasSuffix("/"+file, urlPath) && strings.Count(urlPath, "/") > 1
		if size > 0 {
			// A response that is sent in chunks is a little longer than the file.
			length := len(v.Read(file))
			fits = size >= length && size <= length+16+length/500
		}
		if fits && v.isOwnFile(file) {
			fitting = append(fitting, file)
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

func (v View) isOwnFile(file string) bool { return !isDependency(file) && v.Has(file) }

func (v View) sourceOfAbsolute(file string) string {
	recordedRoot := v.roots.recorded + "/"
	if v.ranHere() && !strings.HasPrefix(file, recordedRoot) { // it may reach the project through a link
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			file = normalize(resolved)
		}
	}
	rest, isUnderRoot := strings.CutPrefix(file, recordedRoot)
	if source := path.Join(v.roots.local, rest); isUnderRoot && v.isOwnFile(source) {
		return source
	}
	return ""
}

func (v View) sourceOfRelative(file string) string {
	for _, candidate := range []string{path.Join(v.Dir, file), file} {
		if v.isOwnFile(candidate) {
			return candidate
		}
	}
	if isDependency(file) || strings.HasPrefix(file, "node:") {
		return ""
	}
	// The command may have changed its directory, so look for a file whose path ends in all of this one.
	for strings.HasPrefix(file, "../") {
		file = strings.TrimPrefix(file, "../")
	}
	match, sharedParts := v.bestMatch(file)
	if sharedParts == strings.Count(file, "/")+1 && v.isOwnFile(match) {
		return match
	}
	// With -trimpath, Go writes the import path of a package in place of its folder.
	dir, isPackage := v.GoPackage(path.Dir(file))
	if source := path.Join(dir, path.Base(file)); isPackage && v.isOwnFile(source) {
		return source
	}
	return ""
}

// Shorten takes the recorded root out of the paths in a message.
func (v View) Shorten(message string) string {
	hasNoRoot := len(v.roots.recorded) <= len("/")
	if hasNoRoot || !strings.Contains(message, v.roots.recorded) {
		return message
	}
	recordedRoot := v.roots.recorded + "/"
	localRoot := v.roots.local
	if localRoot != "" {
		localRoot += "/"
	}
	rest := strings.ReplaceAll(message, "file://"+recordedRoot, recordedRoot)
	var short strings.Builder
	for {
		before, after, found := strings.Cut(rest, recordedRoot)
		short.WriteString(before)
		if !found {
			return short.String()
		}
		if canPrecedePath(before) {
			short.WriteString(localRoot)
		} else {
			short.WriteString(recordedRoot) // the same letters in the middle of a URL or of a longer path
		}
		rest = after
	}
}

// canPrecedePath reports whether a path can start right after some text.
func canPrecedePath(before string) bool {
	return before == "" || strings.IndexByte(" \t\n('\"[=", before[len(before)-1]) >= 0
}
