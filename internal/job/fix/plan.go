package fix

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/adapter/ledger"
	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// plan is all that a run is fixed to. It is read once and stored, so that a worker cannot change it.
type plan struct {
	Settings  settings        `json:"settings"`
	Selection check.Selection `json:"selection"`
	// Final is the outer gate. It may have no checks.
	Final check.Selection `json:"final"`
	// Only names the failures to work on, by id or by path from Dir. The others are tolerated.
	Only []string `json:"only,omitempty"`
	Dir  string   `json:"dir"`
	// Bundle or Issue holds the goal, if there is one.
	Bundle *bundle.Bundle `json:"bundle,omitempty"`
	Issue  *forge.Issue   `json:"issue,omitempty"`
	// Step is true when the agent that calls nofudge makes the attempts.
	Step bool `json:"step,omitempty"`
	// NoFix says why no worker may start.
	NoFix string `json:"noFix,omitempty"`
	// From is the user's checkout, for a run in a work tree of its own.
	From string `json:"from,omitempty"`
	// Chunk, Stops and FeatureLog are files that other tools read.
	Chunk      string `json:"chunk,omitempty"`
	Stops      string `json:"stops"`
	FeatureLog string `json:"featureLog,omitempty"`
	// Notes are for the verdict.
	Notes []string `json:"notes,omitempty"`
}

// settings are stored in their own format.
type settings struct{ config.Config }

func (s settings) MarshalText() ([]byte, error) { return []byte(s.Text()), nil }

func (s *settings) UnmarshalText(data []byte) (err error) {
	s.Config, err = config.Parse(data)
	return err
}

// newPlan reads the settings. Flags count most, then the bundle, nofudge.toml, and project.json.
func newPlan(repo git.Repo, r Request) (p plan, err error) {
	p = plan{Only: r.Only, Dir: r.Workspace.Dir, Step: r.Step, Stops: store.RunsDir + "/verification-failures.json"}
	verification, err := project.ReadVerification(repo.Root)
	if err != nil {
		return p, err
	}
	if p.Settings.Config, err = p.honour(verification).Load(repo.Root); err != nil {
		return p, err
	}
	if r.Bundle != "" {
		if err := p.adopt(repo.Root, &r); err != nil {
			return p, err
		}
	}
	if err := r.Override(&p.Settings.Config); err != nil {
		return p, err
	}
	if p.Selection, err = r.Workspace.Select(p.Settings.Config, r.Checks); err != nil {
		return p, err
	}
	p.addFinal(r, verification.RunBroader)
	if r.Chunk != "" {
		file := locate.Resolve(map[bool]string{true: r.Chunk, false: filepath.Join(repo.Root, p.Dir, r.Chunk)}[filepath.IsAbs(r.Chunk)])
		if err := ledger.CheckChunk(file); err != nil {
			return p, fmt.Errorf("--chunk needs a chunk.json that exists: %w", err)
		}
		p.Chunk, _ = filepath.Rel(repo.Root, file) // both are absolute
		p.Chunk = filepath.ToSlash(p.Chunk)
	}
	if _, absent := os.Stat(filepath.Join(repo.Root, "ai-tmp")); absent == nil || verification.File != "" || p.Chunk != "" {
		p.Stops = "ai-tmp/verification-failures.json"
	}
	if feature := project.Feature(repo.Root, repo.Branch()); feature != "" {
		p.FeatureLog = feature + "/readiness/" + logName
	}
	return p, nil
}

// honour returns the defaults of a project that has agents.verification.
func (p *plan) honour(v project.Verification) config.Config {
	defaults := config.Defaults()
	if defaults.RequiredPasses = *cmp.Or(v.RequiredPasses, &defaults.RequiredPasses); v.TimeoutMinutes != nil {
		defaults.WorkerTimeout.Duration = time.Duration(*v.TimeoutMinutes * float64(time.Minute))
	}
	if v.AutoFixLoop != nil && !*v.AutoFixLoop && !p.Step {
		p.NoFix = "autoFixLoop is false in " + v.File + ", so no worker starts"
	}
	return defaults
}

// adopt lays a bundle over the settings and the request.
func (p *plan) adopt(root string, r *Request) error {
	if r.Checks.Command != "" || len(r.Checks.Names) > 0 || r.Checks.Changed || len(r.Only) > 0 {
		return errors.New("a bundle's own verify decides, so --verify, --name, --changed and --only cannot go with it; edit its loop.json")
	}
	dir, err := bundle.Find(root, r.Workspace.Dir, r.Bundle)
	if err == nil {
		p.Bundle, err = bundle.Load(root, dir)
	}
	if err != nil {
		return err
	}
	b, s := p.Bundle, &p.Settings.Config
	for _, warning := range b.Warnings {
		p.Notes = append(p.Notes, b.Path(bundle.SettingsFile)+": "+warning)
	}
	for _, f := range b.Lint(root) {
		p.Notes = append(p.Notes, fmt.Sprintf("%s: %s (%s)", result.Frame{File: f.File, Line: f.Line}, f.Message, f.Rule))
	}
	flagged := *s
	_ = r.Override(&flagged) // its error comes again
	if _, unknown := host.Named(b.Runtime); unknown == nil && flagged.Agent+flagged.Worker == "" {
		s.Agent, flagged.Agent = b.Runtime, b.Runtime
	}
	if b.Runtime != "" && b.Runtime != flagged.Agent && flagged.Worker == "" {
		p.Notes = append(p.Notes, fmt.Sprintf("the bundle is for the runtime %q, which is not the agent here, so its models are not used", b.Runtime))
	} else {
		s.Agent, s.Worker = flagged.Agent, flagged.Worker
		s.Model, s.EscalateModel = cmp.Or(b.Model, flagged.Model), cmp.Or(b.EscalateModel, flagged.EscalateModel)
	}
	s.Effort, s.EscalateEffort = cmp.Or(b.ReasoningEffort, flagged.Effort), cmp.Or(b.EscalateReasoningEffort, flagged.EscalateEffort)
	if s.MaxIterations = *cmp.Or(b.MaxIterations, &s.MaxIterations); b.MaxCostUSD > 0 && (flagged.Worker != "" || p.Step) {
		p.Notes = append(p.Notes, "maxCostUsd cannot be kept, since nofudge does not see what this worker costs")
	} else {
		s.MaxCost = cmp.Or(b.MaxCostUSD, s.MaxCost)
	}
	r.Checks.Command, r.Workspace.Dir = b.Verify, "."
	return nil
}

// addFinal sets the outer gate: the bundle's, or with broader the project's own checks after narrower ones.
func (p *plan) addFinal(r Request, broader bool) {
	if p.Bundle != nil && p.Bundle.FinalVerify != "" {
		p.Final.Checks = []config.Check{{Name: "final", Command: p.Bundle.FinalVerify, Dir: ".", Timeout: p.Settings.CheckTimeout}}
		return
	}
	switch own, err := r.Workspace.Select(p.Settings.Config, check.Request{}); {
	case err != nil || own.Command() == p.Selection.Command():
	case broader:
		p.Final = own
	case p.Bundle == nil && r.Checks.Command != "":
		p.Notes = append(p.Notes, "the project's own "+text.Code(text.Line(own.Command(), 80))+" was not run; nofudge gate runs it")
	}
}

func (p *plan) hasGoal() bool { return p.Bundle != nil || p.Issue != nil }

// bundled returns the bundle's settings, which are empty without one.
func (p *plan) bundled() bundle.Settings { return cmp.Or(p.Bundle, &bundle.Bundle{}).Settings }

// efforts lists the reasoning effort of each attempt, up to the first at the top.
func (p *plan) efforts() []string {
	tiers, ladder := bundle.Efforts(), []string{p.Settings.Effort}
	from, to := slices.Index(tiers, p.Settings.Effort), slices.Index(tiers, p.Settings.EscalateEffort)
	if p.Settings.Effort == "" || p.Settings.EscalateEffort == "" || to >= 0 && to <= from {
		return ladder
	}
	for step := *cmp.Or(p.bundled().ReasoningEscalationStep, new(1)); from >= 0 && from+step < to; from += step {
		ladder = append(ladder, tiers[from+step])
	}
	return append(ladder, p.Settings.EscalateEffort)
}

func (p *plan) limits() loop.Limits {
	b := p.bundled()
	l := loop.Limits{
		Attempts: p.Settings.MaxIterations, Passes: p.Settings.RequiredPasses, ExtraTries: p.Settings.Rails.ExtraTries,
		Goal: p.hasGoal() && p.NoFix == "", Setup: b.Setup != "", Recover: p.Settings.Recover != "", Review: b.VerifyMode == "skill", Final: len(p.Final.Checks) > 0,
	}
	if b.StagnationThreshold != nil {
		l.Stalls = cmp.Or(*b.StagnationThreshold, loop.Never)
	}
	if !p.Step {
		if l.Efforts = len(p.efforts()) - 1; p.Settings.EscalateModel != "" {
			l.EscalateAfter = *cmp.Or(b.EscalateAfterStagnation, new(2))
		}
	}
	return l
}

// exportDir is where the run's export goes.
func (p *plan) exportDir(run string) string {
	switch {
	case p.Bundle == nil:
		return ".nofudge/loop-exports/" + run
	case strings.HasPrefix(p.Bundle.Dir, ".cursor/"):
		return ".cursor/loop-exports/" + path.Base(p.Bundle.Dir)
	}
	return ".nofudge/loop-exports/" + store.Slug(strings.ToLower(path.Base(p.Bundle.Dir)))
}

// own lists what the run itself writes in the tree.
func (p *plan) own() []string {
	own := []string{p.Chunk, p.Stops, p.FeatureLog}
	if b := p.Bundle; b != nil {
		own = append(own, b.Path(bundle.ReportFile), b.Path(bundle.SetupLog), b.Path(bundle.LogsDir), p.exportDir(""))
	}
	return slices.DeleteFunc(own, func(name string) bool { return name == "" || strings.HasPrefix(name, store.RunsDir) })
}
