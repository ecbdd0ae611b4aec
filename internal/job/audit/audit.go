// Package audit reads a project's feedback loops, proves that its checks can fail, and builds what is missing.
package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/job/install"
	"github.com/nofudge/nofudge/internal/judge/audit"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/stages"
)

// Report is an audit.
type Report struct {
	Loops []audit.Loop `json:"loops"`
	// Weakest is "" when all are present, and Why says what that gap costs.
	Weakest  string           `json:"weakest"`
	Why      string           `json:"why"`
	Stacks   []string         `json:"stacks"`
	Bypasses []result.Finding `json:"bypasses"`
	// Base is what the checks were compared with.
	Base   *git.Base `json:"base,omitempty"`
	Trials []Trial   `json:"trials"`
	Notes  []string  `json:"notes"`
}

// Options vary an audit.
type Options struct {
	Workspace check.Workspace
	Base      string
	// Trying is nil when nothing may run.
	Trying *Trying
}

// Open surveys a project, with the hooks that only this clone has.
func Open(workspace check.Workspace) *audit.Project {
	files, hooks := locate.New(workspace.Root), map[string][]byte{}
	names := slices.Clone(files.List())
	if repo, err := workspace.Repo(""); err == nil {
		for _, name := range []string{"pre-commit", "pre-push"} {
			// One that a manager installed only starts the manager.
			if data, err := os.ReadFile(filepath.Join(repo.CommonDir(), "hooks", name)); err == nil && !slices.ContainsFunc([]string{"lefthook", "--hook-type", "husky", "git lfs"}, func(sign string) bool {
				return strings.Contains(string(data), sign)
			}) {
				hooks[".git/hooks/"+name], names = data, append(names, ".git/hooks/"+name)
			}
		}
	}
	return audit.NewProject(names, func(file string) []byte {
		if hooks[file] != nil {
			return hooks[file]
		}
		return files.Read(file)
	}, project.Stacks(workspace.Root))
}

// Run audits a project.
func Run(ctx context.Context, options Options) (Report, error) {
	p := Open(options.Workspace)
	r := Report{Loops: p.Loops(), Stacks: []string{}, Bypasses: p.Bypasses(), Trials: []Trial{}, Notes: []string{}}
	for _, stack := range p.Stacks {
		r.Stacks = append(r.Stacks, strings.TrimSuffix(stack.Name+" in "+stack.Dir, " in ."))
	}
	repo, err := options.Workspace.Repo("--base and --run need a repository")
	if err == nil {
		r.Notes = append(r.Notes, install.Uninstalled(repo)...)
		err = r.compare(p, repo, options.Base)
	} else if options.Base == "" && options.Trying == nil {
		err = nil
	}
	if err == nil && options.Trying != nil {
		if r.Trials, err = options.Trying.try(ctx, p, repo); err == nil {
			r.Loops = p.Propose(weighed(r.Loops, r.Trials))
		}
		for _, line := range p.Shipping() {
			r.Notes = append(r.Notes, "`"+line+"` was not run, since it also deploys or publishes")
		}
	}
	r.Weakest, r.Why = p.Weakest(r.Loops)
	r.mask()
	return r, err
}

// compare adds the ways in which the checks have become weaker since a base.
func (r *Report) compare(p *audit.Project, repo git.Repo, base string) error {
	judged, err := gate.Rails(repo, gate.Scope{Base: base})
	if err != nil || judged.Files == 0 {
		return err
	}
	r.Base = &judged.Base
	r.Bypasses = append(r.Bypasses, slices.DeleteFunc(judged.Findings, func(f result.Finding) bool { return f.Rule != rails.CheckWeakened && f.Rule != rails.RetriesRaised })...)
	files, _ := repo.List("ls-tree", "-rz", "--name-only", judged.Base.Commit) // before the first commit there are none
	cache := map[string][]byte{}
	r.Bypasses = append(r.Bypasses, p.Renamed(audit.NewProject(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !stages.Holds(file) || strings.Count(file, "/") > 2 }), func(file string) []byte {
		if _, known := cache[file]; !known && slices.Contains(files, file) {
			cache[file], _ = repo.Pipe(nil, "cat-file", "blob", judged.Base.Commit+":"+file) // a submodule has no text
		}
		return cache[file]
	}, nil))...)
	return nil
}

func (r *Report) mask() {
	var m redact.Masker
	m.LearnEnv(os.Environ())
	for i, l := range r.Loops {
		r.Loops[i].Command, r.Loops[i].Runs, r.Loops[i].Why = m.Command(l.Command), m.Command(l.Runs), m.Command(l.Why)
	}
	for i, f := range r.Bypasses {
		r.Bypasses[i].Message = m.Command(f.Message)
	}
}
