package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What git keeps while a merge, a cherry-pick or a revert waits for its commit. The refs need not be files.
const (
	mergeFiles = "MERGE_HEAD MERGE_MSG MERGE_MODE SQUASH_MSG"
	mergeRefs  = "CHERRY_PICK_HEAD REVERT_HEAD MERGE_AUTOSTASH"
)

// merging returns the content of those that exist, by name.
func (r Repo) merging() (map[string]string, error) {
	state := map[string]string{}
	for name := range strings.FieldsSeq(mergeFiles) {
		if data, err := os.ReadFile(filepath.Join(r.Dir, name)); err == nil {
			state[name] = string(data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for name := range strings.FieldsSeq(mergeRefs) {
		if commit := r.Commit(name); commit != "" {
			state[name] = commit
		}
	}
	return state, nil
}

func (r Repo) returnMerge(now, to Position) error {
	var failures []error
	for name := range strings.FieldsSeq(mergeFiles + " " + mergeRefs) {
		is, exists := now.Merge[name]
		was, existed := to.Merge[name]
		switch isRef := strings.Contains(mergeRefs, name); {
		case is == was && exists == existed:
		case isRef && existed:
			failures = append(failures, r.updateRef(name, was))
		case isRef:
			failures = append(failures, r.updateRef("-d", name))
		case existed:
			failures = append(failures, os.WriteFile(filepath.Join(r.Dir, name), []byte(was), 0o644))
		default:
			failures = append(failures, os.Remove(filepath.Join(r.Dir, name)))
		}
	}
	return errors.Join(failures...)
}
