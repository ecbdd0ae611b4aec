package gate

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// Mark is a work tree at one moment, kept as its differences from HEAD. What it costs follows those,
// and not the size of the tree.
type Mark struct {
	git.History
	// Files holds each file that differed, with nil for one that was absent.
	Files map[string][]byte `json:"files"`
	// Digests stands in for the files that are too large to keep.
	Digests map[string]string `json:"digests,omitempty"`
	// Links are those of Files that were symbolic links.
	Links []string `json:"links,omitempty"`
}

// Bounds on what a mark keeps whole.
const (
	maxMarkedFile = 2 << 20
	maxMarked     = 16 << 20
)

// compare leaves out the submodules that are in place, since each has a mark of its own.
func (m Mark) compare(repo git.Repo) (*gitChange, error) { return changeSince(repo, m.Commit, false) }

// NewMark marks a work tree as it is now.
func NewMark(repo git.Repo) (Mark, error) {
	m := Mark{History: repo.History(), Files: map[string][]byte{}, Digests: map[string]string{}}
	change, err := m.compare(repo)
	if err != nil {
		return m, err
	}
	kept := 0
	for _, name := range change.paths {
		if content := (workSide{change}).Read(name); len(content) > maxMarkedFile || kept > maxMarked {
			m.Digests[name] = result.Digest(string(content))
		} else {
			m.Files[name], kept = content, kept+len(content)
		}
		if (workSide{change}).isLink(name) {
			m.Links = append(m.Links, name)
		}
	}
	return m, change.failure
}

// markedSide reads a commit, with some files replaced.
type markedSide struct {
	*commitSide
	replaced map[string][]byte
	mark     Mark
}

func (s markedSide) isLink(name string) bool {
	if _, marked := s.mark.Files[name]; marked {
		return slices.Contains(s.mark.Links, name)
	}
	return s.commitSide.isLink(name)
}

func (s markedSide) Read(name string) []byte {
	if content, ok := s.replaced[name]; ok {
		return content
	}
	return s.commitSide.Read(name)
}

func (s markedSide) Files() []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(s.commitSide.Files(), maps.Keys(s.replaced)))))
	return slices.DeleteFunc(names, func(name string) bool {
		content, ok := s.replaced[name]
		return ok && content == nil
	})
}

// Since is what has been done to a work tree since a mark.
type Since struct {
	// Paths are the files that were edited.
	Paths []string
	Judgement
	// Settings are those at the mark.
	Settings config.Config
}

// JudgeSince applies the rails to the edits since a mark, for the files that ours agrees to. What was
// there before, and what git has brought in meanwhile, is no edit.
func JudgeSince(repo git.Repo, m Mark, ours func(file string) bool) (Since, error) {
	change, err := m.compare(repo)
	if err != nil {
		return Since{}, err
	}
	before, after := markedSide{change.before, maps.Clone(m.Files), m}, workSide{change}
	if before.replaced == nil {
		before.replaced = map[string][]byte{}
	}
	same := func(name string) bool {
		was, is := before.Read(name), after.Read(name)
		if digest, large := m.Digests[name]; large {
			return digest == result.Digest(string(is))
		}
		return (was == nil) == (is == nil) && bytes.Equal(was, is) || was != nil && is != nil && bytes.Equal(was, bytes.ReplaceAll(is, []byte("\r\n"), []byte("\n")))
	}
	since := Since{Judgement: newJudgement(), Paths: slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(change.paths, maps.Keys(m.Files)))))}
	since.Paths = slices.DeleteFunc(since.Paths, func(name string) bool { return !ours(name) || same(name) })
	if len(since.Paths) > 0 {
		sure, maybe := repo.Arrivals(m.History)
		if err := errors.Join(before.receive(repo, sure, since.Paths, nil), before.receive(repo, maybe, since.Paths, after)); err != nil {
			return since, err
		}
		since.Paths = slices.DeleteFunc(since.Paths, same)
	}
	kept := slices.DeleteFunc(slices.Clone(since.Paths), func(name string) bool { return m.Digests[name] != "" })
	judged := throughLinks(before, after, kept, slices.Concat(change.links, m.Links))
	policy, err := policyOf(repo, judged)
	if since.Settings = policy.Config; err != nil || len(judged.Paths) == 0 {
		return since, err
	}
	var mask redact.Masker
	mask.LearnEnv(os.Environ())
	found := policy.judge(judged)
	policy.Admit(&since.Judgement, &mask, found.Findings, found.Notes)
	return since, change.failure
}

// receive applies to some files what the moves changed in them. With a tree to match, it applies only
// a change that makes a file just what it is there.
func (s markedSide) receive(repo git.Repo, moves []git.Move, paths []string, match rails.Tree) error {
	for _, move := range moves {
		if move.From == "" {
			move.From, _ = repo.Output("hash-object", "-t", "tree", os.DevNull) // if that fails, so does the comparison
		}
		differences, err := repo.Compare(move.From, move.To)
		for _, d := range differences {
			if _, wanted := slices.BinarySearch(paths, d.Path); !wanted || err != nil {
				continue
			}
			side := &commitSide{change: s.change, blobs: map[string]*git.Blob{"was": d.Before, "is": d.After}, contents: s.contents}
			var merged []byte
			if merged, err = repo.MergeText(s.Read(d.Path), side.Read("was"), side.Read("is")); match == nil || bytes.Equal(merged, match.Read(d.Path)) {
				s.replaced[d.Path] = merged
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
