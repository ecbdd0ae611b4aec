package tree

import (
	"bytes"
	"errors"
	"maps"
)

// Revert returns s without the changes that take chooses between two saved snapshots. A file that
// has changed again since is merged, and listed in stuck if that cannot be done.
func (t *Tree) Revert(s Snapshot, from, to string, take func(name string) bool) (reverted Snapshot, stuck []string, err error) {
	before, beforeErr := t.Load(from)
	after, afterErr := t.Load(to)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return s, nil, err
	}
	files := maps.Clone(s.Files)
	for _, change := range Diff(before, after) {
		was, became, is := before.Files[change.Path], after.Files[change.Path], files[change.Path]
		switch {
		case !take(change.Path) || is.Hash == was.Hash && is.Mode == was.Mode:
		case is.Hash == became.Hash && change.How == "added":
			delete(files, change.Path)
		case is.Hash == became.Hash:
			files[change.Path] = was
		case change.How != "changed" || is.Hash == "" || !is.Mode.IsRegular():
			stuck = append(stuck, change.Path)
		default:
			merged, conflict := t.repo.Pipe(nil, "merge-file", "--stdout", t.objects.path(is.Hash), t.objects.path(became.Hash), t.objects.path(was.Hash))
			if conflict != nil {
				stuck = append(stuck, change.Path)
				continue
			}
			hash, err := t.objects.write(bytes.NewReader(merged))
			if err != nil {
				return s, nil, err
			}
			files[change.Path] = File{Mode: is.Mode, Hash: hash}
		}
	}
	return newSnapshot(files), stuck, nil
}
