package git

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Base is the commit that a change is compared with.
type Base struct {
	// Commit is empty before the first commit.
	Commit string `json:"commit"`
	// From says how the commit was chosen.
	From string `json:"from"`
	// Caveat is set when a better base could not be found, and says what is not judged as a result.
	Caveat string `json:"-"`
}

func (b Base) String() string {
	if b.Commit == "" {
		return b.From
	}
	return fmt.Sprintf("%.10s (%s)", b.Commit, b.From)
}

// defaultBranchNames are the usual names of a default branch, the likeliest first.
var defaultBranchNames = []string{"main", "master", "develop", "trunk"}

// DefaultBase returns the merge base of head with the remote's default branch, or else head itself.
func (r Repo) DefaultBase(head string) Base {
	tip := r.Commit(head)
	if tip == "" {
		return Base{From: "no commit yet"}
	}
	refs := r.defaultBranches()
	base, found := r.newestMergeBase(refs, tip)
	if !found {
		return r.headAsBase(head, tip, refs)
	}
	if len(refs) == 1 && r.isOnlyFetchedBranch(refs[0]) {
		base.Caveat = "this clone holds only " + shortRemoteName(refs[0]) +
			", so the commits there were not judged; fetch the branch that they go into, and name it with --base"
	}
	return base
}

// newestMergeBase returns the latest of the merge bases that tip has with some remote-tracking branches.
func (r Repo) newestMergeBase(refs []string, tip string) (base Base, found bool) {
	for _, ref := range refs {
		commit, err := r.MergeBase(ref, tip)
		if err != nil || commit == base.Commit {
			continue
		}
		if !found || r.Contains(commit, base.Commit) {
			base = Base{Commit: commit, From: "merge base with " + shortRemoteName(ref)}
			found = true
		}
	}
	return base, found
}

// headAsBase returns the base for a head that has no merge base with any of the refs that were tried.
func (r Repo) headAsBase(head, tip string, tried []string) Base {
	base := Base{Commit: tip, From: head}
	if len(tried) > 0 {
		base.From += ", which shares no fetched history with " + shortRemoteName(tried[len(tried)-1])
	}
	if r.IsShallow() {
		base.Caveat = "this clone is shallow, so no commit was judged; fetch the history, and name a --base"
		return base
	}
	if branch := r.localBranchBehind(tip); branch != "" {
		base.Caveat = "only uncommitted work was judged; to judge this branch's commits too, add --base " + branch
	}
	return base
}

// localBranchBehind returns the local default branch if tip has left it and has commits of its own, or else "".
func (r Repo) localBranchBehind(tip string) string {
	for _, name := range defaultBranchNames {
		if r.Commit("refs/heads/"+name) == "" {
			continue
		}
		if fork := r.localMergeBase("refs/heads/"+name, tip); fork != "" && fork != tip {
			return name
		}
		break
	}
	return ""
}

// shortRemoteName turns "refs/remotes/origin/main" into "origin/main".
func shortRemoteName(ref string) string { return strings.TrimPrefix(ref, remoteRefs) }

// isOnlyFetchedBranch reports whether a ref is all that the clone fetches from its remote, and is not
// named like a default branch. It is then likely to be the branch of the change itself.
func (r Repo) isOnlyFetchedBranch(ref string) bool {
	remote, branch, _ := strings.Cut(shortRemoteName(ref), "/")
	if slices.Contains(defaultBranchNames, branch) {
		return false
	}
	refspecs, _ := r.Output("config", "--get-all", "remote."+remote+".fetch") // it may not be set
	hasOneRefspec := !strings.Contains(refspecs, "\n")
	return hasOneRefspec && strings.HasSuffix(refspecs, ":"+ref)
}

// defaultBranches returns the ref of the default branch. A fork has two, at origin and at upstream,
// and either may lag behind the other. If there is none, it returns the branch that HEAD tracks.
func (r Repo) defaultBranches() []string {
	byRemote := r.defaultBranchByRemote()
	var refs []string
	for i, remote := range sortRemotes(slices.Sorted(maps.Keys(byRemote))) {
		if i == 0 || remote == "upstream" {
			refs = append(refs, byRemote[remote])
		}
	}
	if len(refs) > 0 {
		return refs
	}
	if r.IsShallow() { // the only branch of a shallow clone is the change itself
		return nil
	}
	tracked, _ := r.Output("rev-parse", "--symbolic-full-name", "@{upstream}") // the branch may track none
	if strings.HasPrefix(tracked, remoteRefs) {
		return []string{tracked}
	}
	return nil
}

// defaultBranchByRemote returns, for each remote, the ref that its HEAD points to, or else the first of
// its branches that has a usual name.
func (r Repo) defaultBranchByRemote() map[string]string {
	names := append([]string{"HEAD"}, defaultBranchNames...)
	args := []string{"for-each-ref", "--format=%(refname) %(symref)"}
	for _, name := range names {
		args = append(args, remoteRefs+"*/"+name)
	}
	lines, _ := r.Output(args...) // there may be no remote
	byRemote := map[string]string{}
	for _, name := range names {
		for line := range strings.Lines(lines) {
			ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
			remote, hasName := strings.CutSuffix(shortRemoteName(ref), "/"+name)
			if hasName && byRemote[remote] == "" {
				byRemote[remote] = cmp.Or(target, ref)
			}
		}
	}
	return byRemote
}

// ChangedSince lists the paths that differ between base and the work tree, untracked files included.
func (r Repo) ChangedSince(base Base) ([]string, error) {
	if base.Commit == "" {
		return r.Files()
	}
	changed, err := r.List("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", base.Commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.List("ls-files", "-z", "--others", "--exclude-standard")
	changed = append(changed, untracked...)
	slices.Sort(changed)
	return slices.Compact(changed), err
}
