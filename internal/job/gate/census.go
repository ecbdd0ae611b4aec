package gate

import (
	"bytes"
	"go/build"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/source"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// unloaded outlines the base's files of tests that failed to load there, and no longer do.
func (v *Verifier) unloaded(base, now *verdict.Results) (files []*source.File) {
	broken := slices.DeleteFunc(slices.Clone(base.Failures), func(f verdict.Failed) bool { return f.IsTest || now.Inherits(f) })
	if len(broken) == 0 || len(now.Tests) == 0 && len(base.Tests) == 0 && !slices.ContainsFunc(broken, func(f verdict.Failed) bool { return slices.ContainsFunc(f.Title, source.NamedAsTest) }) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(v.Base.Files)) {
		isGo := source.LanguageOf(name) == source.Go
		if !source.NamedAsTest(name) || !slices.ContainsFunc(broken, func(f verdict.Failed) bool {
			return f.File == name && f.Kind == result.BuildError || slices.Contains(f.Title, name) || isGo && source.LanguageOf(f.File) == source.Go && path.Dir(f.File) == path.Dir(name)
		}) {
			continue
		}
		content, _ := v.Files.Read(v.Base.Files[name]) // a file that cannot be read declares nothing
		if !isGo || goBuilds(name, content) {
			files = append(files, source.Parse(name, content))
		}
	}
	return files
}

// goBuilds reports whether a Go file is built on this platform, with no tags.
func goBuilds(name string, content []byte) bool {
	platform := build.Default
	platform.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	matches, err := platform.MatchFile(".", path.Base(name))
	return matches && err == nil
}

// baseNeeds says whether the base must run, and for which files: those of tests that failed, were
// skipped or changed. When a test of the tree has no result at all, the whole base runs.
func (v *Verifier) baseNeeds() (needed bool, picks *check.Picks) {
	if len(v.Changes(v.Base, v.now)) == 0 {
		return false, nil
	}
	now := v.Full.Results()
	var files []string
	whole := !now.Complete && len(now.Failures) > 0 || slices.ContainsFunc(now.Failures, func(f verdict.Failed) bool { return !f.IsTest })
	byFile, languages := map[string][]verdict.Observed{}, map[source.Language]bool{}
	for _, o := range now.Tests {
		byFile[o.File], languages[source.LanguageOf(o.File)] = append(byFile[o.File], o), true
		if o.Status != result.Passed || o.Excused {
			files = append(files, o.File)
		}
	}
	for name, file := range v.Base.Files {
		if whole || !languages[source.LanguageOf(name)] && len(now.Tests) > 0 || !source.IsTestCode(name) || source.LanguageOf(name) == "" || strings.Contains(name, "testdata/") {
			continue
		}
		if v.now.Files[name].Hash == file.Hash {
			content, _ := v.Files.Read(file) // a file that cannot be read declares nothing
			whole = slices.ContainsFunc(source.Parse(name, content).Tests, func(t *source.Test) bool {
				return !slices.ContainsFunc(byFile[name], func(o verdict.Observed) bool { return verdict.Is(t, o.File, o.Line, o.Title) })
			})
		}
	}
	changed, picks := v.changedTests(files...)
	if whole {
		return true, nil
	}
	return len(changed)+len(files) > 0, picks
}
