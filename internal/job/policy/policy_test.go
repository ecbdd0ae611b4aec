package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

const (
	skipWaiver = "[[waiver]]\nrule = 'skip-added'\npaths = ['legacy/**']\nreason = 'old code'\n"
	quarantine = "[[quarantine]]\nfile = 'a_test.go'\ntest = 'TestA'\nissue = '#1'\nexpires = 2999-01-01\n"
)

// settings is a version of a project that has nothing but its settings file.
type settings string

func (s settings) Files() []string    { return []string{config.File} }
func (s settings) Read(string) []byte { return []byte(s) }

// emptyRepo has a place for waivers, and no history.
func emptyRepo(t *testing.T) git.Repo { return git.Repo{Root: t.TempDir(), Dir: t.TempDir()} }

func policyFor(t *testing.T, repo git.Repo, before, after settings) *Policy {
	t.Helper()
	p, err := FromBase(repo, rails.Change{Paths: []string{config.File}, Before: before, After: after})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func skipIn(file string) result.Finding {
	return result.Finding{ID: "id-" + file, Rule: rails.SkipAdded, File: file, Instead: "run it"}
}

func expectCaveat(t *testing.T, p *Policy, part string) {
	t.Helper()
	all := strings.Join(p.Caveats, "\n")
	if !strings.Contains(all, part) || (all == "") != (part == "") {
		t.Errorf("the caveats are %q, want %q", all, part)
	}
}

func TestAChangeCannotRelaxItsOwnPolicy(t *testing.T) {
	for after, caveat := range map[settings]string{
		skipWaiver:                   "a waiver that this change adds",
		quarantine:                   "a quarantine that this change adds",
		"requiredPasses = 1":         "own rules for the gate",
		"[rails]\nadvisory = true":   "own rules for the gate",
		"[rails]\nignore = ['**/*']": "own rules for the gate",
	} {
		p := policyFor(t, emptyRepo(t), "", after)
		expectCaveat(t, p, caveat)
		if p.Text() != config.Defaults().Text() {
			t.Errorf("%q changed the policy to %s", after, p.Text())
		}
	}
}

func TestAChangeCannotStopReviewFromBlocking(t *testing.T) {
	p := policyFor(t, emptyRepo(t), "[rails]\nreview = 'block'", "")
	expectCaveat(t, p, "own rules for the gate")
	if p.Rails.Review != config.ReviewBlock {
		t.Errorf("the policy is %s", p.Text())
	}
}

func TestAChangeCanTightenItsOwnPolicy(t *testing.T) {
	failure := verdict.FailureSummary{File: "a_test.go", Title: []string{"TestA"}}
	if !policyFor(t, emptyRepo(t), quarantine, quarantine).InQuarantine(failure) {
		t.Error("the base's quarantine does not apply")
	}
	p := policyFor(t, emptyRepo(t), quarantine, "requiredPasses = 7")
	if p.RequiredPasses != 7 || p.InQuarantine(failure) {
		t.Errorf("the policy is %s", p.Text())
	}
	expectCaveat(t, p, "")
}

func TestFaultsInTheBasesSettingsAreNamed(t *testing.T) {
	expectCaveat(t, policyFor(t, emptyRepo(t), "= broken", ""), "so the defaults apply")
	misspelt := settings(strings.Replace(skipWaiver, "skip-added", "skips", 1))
	expectCaveat(t, policyFor(t, emptyRepo(t), misspelt, misspelt), `"skips", which does not exist`)
}

func TestTheSettingsCannotIgnoreThemselves(t *testing.T) {
	const ignoreAll = "[rails]\nignore = ['**/*']"
	p := policyFor(t, emptyRepo(t), ignoreAll, ignoreAll)
	if !p.Ignores("a_test.go") || p.Ignores(config.File) {
		t.Error("every file but the settings should be ignored")
	}
}

func TestApply(t *testing.T) {
	const secret = "k3J9x7Qw2Lm8Zp4T"
	mask := &redact.Masker{}
	mask.LearnEnv([]string{"API_TOKEN=" + secret})
	open := skipIn("src/a_test.go")
	open.Message, open.Before, open.After, open.Test = secret, secret, secret, []string{secret}
	otherRule := result.Finding{ID: "other", Rule: rails.TestDeleted, File: "legacy/b_test.go"}
	found := verdict.Judgement{
		Findings: []result.Finding{open, skipIn("legacy/a_test.go"), otherRule},
		Notes:    []result.Finding{{ID: "note", Message: secret}},
	}
	got := policyFor(t, emptyRepo(t), skipWaiver, skipWaiver).Apply(found, mask)

	if len(got.Findings) != 2 || got.Findings[0].ID != open.ID || len(got.Notes) != 2 {
		t.Fatalf("got %+v", got)
	}
	if waived := got.Notes[0]; waived.Waiver == nil || waived.Waiver.Reason != "old code" || waived.Instead != "" {
		t.Errorf("the waived finding is %+v", waived)
	}
	if printed, _ := json.Marshal(got); strings.Contains(string(printed), secret) {
		t.Errorf("the secret is in %s", printed)
	}
}

func TestWaiversInComments(t *testing.T) {
	const (
		command  = "/nofudge waive other,id-a: it is obsolete"
		onlyAnna = "[rails]\nmaintainers = ['Anna']"
	)
	for name, c := range map[string]struct {
		base                     settings
		login, association, body string
		waived                   bool
		caveat                   string
	}{
		"a member":         {login: "bo", association: "MEMBER", body: "Fine.\n" + command, waived: true},
		"a stranger":       {login: "bo", association: "NONE", body: command, caveat: "not a maintainer"},
		"a listed login":   {base: onlyAnna, login: "anna", body: command, waived: true},
		"an unlisted one":  {base: onlyAnna, association: "OWNER", body: command, caveat: "not a maintainer"},
		"without a reason": {association: "OWNER", body: "/nofudge waive id-a", caveat: "gives no reason"},
		"in a code block":  {association: "OWNER", body: "```\n" + command + "\n```"},
		"in a quotation":   {association: "OWNER", body: "> " + command},
	} {
		t.Run(name, func(t *testing.T) {
			type object = map[string]any
			comment := object{"body": c.body, "author_association": c.association, "user": object{"login": c.login}}
			data, _ := json.Marshal([]object{comment})
			file := filepath.Join(t.TempDir(), "comments.json")
			if err := os.WriteFile(file, data, 0o644); err != nil {
				t.Fatal(err)
			}
			p := policyFor(t, emptyRepo(t), c.base, c.base)
			if err := p.ReadComments(file); err != nil {
				t.Fatal(err)
			}
			if waiver := p.WaiverFor(skipIn("a")); (waiver != nil) != c.waived {
				t.Errorf("the waiver is %+v", waiver)
			}
			expectCaveat(t, p, c.caveat)
		})
	}
}

func TestOnlyAPersonWithAReasonCanWaive(t *testing.T) {
	repo := emptyRepo(t)
	open := []result.Finding{skipIn("a"), skipIn("b")}
	for _, c := range []struct {
		role, id, reason string
		waived           bool
	}{
		{role: "worker", id: "id-a", reason: "obsolete"},
		{id: "id-a"},
		{id: "unknown", reason: "obsolete"},
		{id: "id-a", reason: "obsolete", waived: true},
	} {
		t.Setenv("NOFUDGE_ROLE", c.role)
		_, err := WaiveByID(repo, open, []string{c.id}, c.reason)
		p := policyFor(t, repo, "", "")
		if (err == nil) != c.waived || p.WaivesAll(open[:1]) != c.waived || p.WaivesAll(open) {
			t.Errorf("%+v: the error is %v, and the waivers are %v", c, err, p.waiversByID)
		}
	}
}

func TestADamagedWaiverFileIsAnError(t *testing.T) {
	repo := emptyRepo(t)
	name := waiverFilePath(repo)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"{", `{"version": 2}`} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := New(repo, config.Defaults()); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%q: the error is %v", content, err)
		}
	}
}

func TestApplyToItemsForReview(t *testing.T) {
	const secret = "k3J9x7Qw2Lm8Zp4T"
	mask := &redact.Masker{}
	mask.LearnEnv([]string{"API_TOKEN=" + secret})
	item := func(id string) result.Finding {
		source := &result.Source{File: "cart.js", Line: 2, After: secret}
		return result.Finding{ID: id, Rule: rails.AssertionWeakened, Message: secret, Likeness: "sum", Source: source}
	}
	found := verdict.Judgement{Review: []result.Finding{item("one"), item("two")}}
	const block = "[rails]\nreview = 'block'\n"
	waive := func(id string) settings { return settings("[[waiver]]\nid = '" + id + "'\nreason = 'meant'\n") }
	for name, c := range map[string]struct {
		base                    settings
		findings, review, notes int
	}{
		"an item is a note too":       {review: 1, notes: 1},
		"or a finding":                {base: block, findings: 1, review: 1},
		"a waiver for one member":     {base: block + waive("one"), findings: 1, review: 1, notes: 1},
		"a waiver for the whole item": {base: block + waive(verdict.JoinLikeItems(found.Review)[0].ID), notes: 1},
	} {
		got := policyFor(t, emptyRepo(t), c.base, c.base).Apply(found, mask)
		if len(got.Findings) != c.findings || len(got.Review) != c.review || len(got.Notes) != c.notes {
			t.Errorf("%s: got %+v", name, got)
		}
		if printed, _ := json.Marshal(got); strings.Contains(string(printed), secret) {
			t.Errorf("%s: the secret is in %s", name, printed)
		}
	}
}
