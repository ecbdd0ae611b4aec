package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/source"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// JudgeEdits applies the rails to all that has changed since the base. It is for a change that was
// only to make the checks pass.
func (v *Verifier) JudgeEdits(policy *Policy) rails.Result {
	change := rails.Change{Before: snapshotSide{v.Files, v.Base}, After: snapshotSide{v.Files, v.now}, Strict: true}
	for _, c := range v.Changes(v.Base, v.now) {
		change.Paths = append(change.Paths, c.Path)
	}
	return policy.judge(change)
}

// Cleared reports whether the last run was of the full command, and nothing failed in it that
// keeps the census and the replay from being judged.
func (v *Verifier) Cleared() bool {
	if v.Last != v.Full || v.Full.Verdict == result.Waiting {
		return false
	}
	return len(v.Open()) == 0 || v.Full.ExitCode() == 0 && v.Full.Counts.Failed+v.Full.Counts.Flaky == 0
}

// Inspect takes the census, and replays the base's tests. base is nil when its results could not be had.
func (v *Verifier) Inspect(ctx context.Context, judged rails.Result, base *verdict.Results, strict bool) (*verdict.Inquiry, error) {
	now := v.Full.Results()
	inquiry := &verdict.Inquiry{Rails: judged, Strict: strict, Base: base, Now: &now}
	switch {
	case base == nil:
	case len(base.Tests) == 0 && base.Verdict == result.Red && len(now.Tests) > 0:
		v.caveat("census: the base ran no test, so only the rails speak for what it had")
	case base.Complete && (now.Complete || len(now.Tests) == 0):
		inquiry.Census()
	case len(v.Changes(v.Base, v.now)) > 0:
		v.caveat("census: the runner gives no full list of tests")
	}
	if len(inquiry.Findings) > 0 {
		return inquiry, nil
	}
	return inquiry, v.named("replay", v.replay(ctx, inquiry))
}

// named turns missing evidence into a caveat, and passes any other error on.
func (v *Verifier) named(what string, err error) error {
	if errors.Is(err, errNoEvidence) {
		v.caveat(what + ": " + strings.TrimPrefix(err.Error(), errNoEvidence.Error()+": "))
		return nil
	}
	return err
}

func (v *Verifier) caveat(said string) {
	if !slices.Contains(v.caveats, said) {
		v.caveats = append(v.caveats, said)
	}
}

// changedTests returns the changed files of test code, and picks that cover all they can affect, or nil.
func (v *Verifier) changedTests(also ...string) (changed []tree.Change, picks *check.Picks) {
	files := map[string]bool{}
	for _, file := range also {
		files[file] = true
	}
	for _, c := range v.Changes(v.Base, v.now) {
		if rails.IsTestCode(c.Path) {
			changed, files[c.Path] = append(changed, c), true
		}
	}
	v.Full.PlaceGoTests()
	// A narrowed run cannot name a file that one side lacks.
	if slices.ContainsFunc(changed, func(c tree.Change) bool { return c.How != "changed" && source.LanguageOf(c.Path) != source.Go }) {
		return changed, nil
	}
	return changed, v.Full.PickFiles(files)
}

func (v *Verifier) replay(ctx context.Context, inquiry *verdict.Inquiry) error {
	if slices.ContainsFunc(inquiry.Rails.Edits, func(e rails.Edit) bool { return e.Before != nil && !rails.IsTestCode(e.Before.File.Path) }) {
		v.caveat("replay: tests that lie inside a source file cannot be run apart from it")
	}
	changed, picks := v.changedTests()
	// A new file of tests leaves the old ones as they were, except in Go, where it joins their package.
	if !slices.ContainsFunc(changed, func(c tree.Change) bool {
		return c.How != "added" || !source.NamedAsTest(c.Path) || source.LanguageOf(c.Path) == source.Go
	}) {
		return nil
	}
	replayed, err := v.runCopy(ctx, "replay: ", v.now.Mix(v.Base, rails.IsTestCode), picks)
	if err != nil {
		return err
	}
	if len(replayed.Tests) == 0 && inquiry.Now.Complete && !v.baseHasTests() {
		return nil // the base had no tests to replay
	}
	trial := *inquiry
	if trial.Replay(replayed); len(trial.Findings) > len(inquiry.Findings) {
		// Before anyone is blamed, the present tests must pass in the copy.
		control, err := v.runCopy(ctx, "control: ", v.now, picks)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(control.Failures, func(f verdict.Failed) bool { return !inquiry.Now.Inherits(f) }); i >= 0 {
			return noEvidence("the present tests do not pass in a scratch copy either: %s", control.Failures[i].Headline)
		}
	}
	*inquiry = trial
	return nil
}

func (v *Verifier) baseHasTests() bool {
	for name := range v.Base.Files {
		if source.NamedAsTest(name) || source.IsTestCode(name) && source.LanguageOf(name) != "" {
			return true
		}
	}
	return false
}

// prove runs the new test code against the old source, and returns what that leaves unproven.
func (v *Verifier) prove(ctx context.Context, inquiry *verdict.Inquiry) ([]result.Finding, error) {
	unproven := func(why string) []result.Finding {
		f := result.Finding{Rule: rails.NotProven, Line: 1, Message: why, Instead: rails.Advice(rails.NotProven)}
		f.Identify()
		return []result.Finding{f}
	}
	changed, picks := v.changedTests()
	if len(changed) == 0 {
		return unproven("the change adds and changes no file of tests"), nil
	}
	// A failure of the old source proves something only if the new source passes in the same place.
	control, err := v.runCopy(ctx, "control: ", v.now, picks)
	var old *verdict.Results
	if err == nil && slices.ContainsFunc(control.Failures, func(f verdict.Failed) bool { return !inquiry.Now.Inherits(f) }) {
		err = noEvidence("the present tests do not pass in a scratch copy")
	} else if err == nil {
		old, err = v.runCopy(ctx, "old source: ", v.Base.Mix(v.now, rails.IsTestCode), picks)
	}
	if errors.Is(err, errNoEvidence) {
		return unproven("the old source could not be tested"), v.named("proof", err)
	} else if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(old.Failures, func(f verdict.Failed) bool { return f.Kind == result.BuildError }) {
		v.caveat("proof: the new tests do not build against the old source, which counts as failing there")
	}
	return inquiry.Prove(old), nil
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
