package reach

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

type names = map[string][]string

func edited(file, before, after string) Change {
	return Change{Path: file, Before: []byte(before), After: []byte(after)}
}

// selected names the units that some changes select, or says "everything".
func selected(group *Group, changes ...Change) string {
	selection := Select([]*Group{group}, changes)
	if selection.Everything {
		return "everything"
	}
	var found []string
	for _, unit := range group.Units {
		if selection.Units[unit] {
			found = append(found, unit.Name)
		}
	}
	return strings.Join(found, " ")
}

const cart = "const RATE = 2;\nfunction total(n) { return n * RATE; }\nconst refund = (n) => -n;\n" +
	"function unused() { return 0; }\n"

func shop() *Group {
	loaded := []string{"cart.js"}
	return &Group{Units: []*Unit{
		{Name: "total.test.js", Tests: 3, Record: &result.Reach{
			Loaded: loaded, Ran: names{"cart.js": {"total"}}, Idle: names{"cart.js": {"refund", "unused"}},
			Read: []string{"prices.csv", "docs/api.md", "package.json", "absent.csv", "scanned.js"},
		}},
		{Name: "refund.test.js", Tests: 2, Record: &result.Reach{
			Loaded: loaded, Ran: names{"cart.js": {"refund"}}, Idle: names{"cart.js": {"total", "unused"}},
		}},
		{Name: "pages.test.js", Tests: 1, Record: &result.Reach{Listed: []string{"pages"}}},
	}}
}

func TestSelect(t *testing.T) {
	inCart := func(old, replacement string) Change {
		return edited("cart.js", cart, strings.Replace(cart, old, replacement, 1))
	}
	const both = "total.test.js refund.test.js"
	some := []byte("x")
	cases := map[string]struct {
		change Change
		want   string
	}{
		"a body":                    {inCart("n * RATE", "RATE * n"), "total.test.js"},
		"an arrow function":         {inCart("-n", "0 - n"), "refund.test.js"},
		"a function that none runs": {inCart("return 0", "return 1"), "refund.test.js"},
		"a constant":                {inCart("= 2", "= 3"), both},
		"a signature":               {inCart("total(n)", "total(n, m)"), both},
		"a new function":            {inCart("const refund", "function f() { g(); }\nconst refund"), both},
		"a brace that is lost":      {inCart("RATE; }", "RATE;"), both},
		"a comment":                 {inCart("const RATE", "// @flow\nconst RATE"), both},
		"content that is not kept":  {Change{Path: "cart.js", Before: some, After: some, Opaque: true}, both},
		"a test file":               {edited("pages.test.js", "a", "b"), "pages.test.js"},
		"a data file":               {edited("prices.csv", "1", "2"), "total.test.js"},
		"a deleted data file":       {Change{Path: "prices.csv", Before: some}, "total.test.js"},
		"a file that was missed":    {Change{Path: "absent.csv", After: some}, "total.test.js"},
		"a document that is read":   {edited("docs/api.md", "a", "b"), "total.test.js"},
		"a page in a listed folder": {Change{Path: "pages/new.md", After: some}, "pages.test.js"},
		"unread prose":              {edited("README.md", "a", "b"), ""},
		"an unread picture":         {edited("docs/logo.png", "a", "b"), ""},
		"prose among fixtures":      {edited("test/input.md", "a", "b"), "everything"},
		"prose in the product":      {edited("src/prompt.md", "a", "b"), "everything"},
		"prose in a dependency":     {edited("vendor/x/help.md", "a", "b"), "everything"},
		"a list of requirements":    {edited("docs/requirements.txt", "a", "b"), "everything"},
		"settings that are read":    {edited("package.json", "a", "b"), "everything"},
		"a lock file":               {edited("package-lock.json", "a", "b"), "everything"},
		"variables":                 {edited(".env.test", "a", "b"), "everything"},
		"a template":                {edited("mail.hbs", "a", "b"), "everything"},
		"source that is only read":  {edited("scanned.js", "a", "b"), "everything"},
		"a new test file":           {Change{Path: "new.test.js", After: some}, "everything"},
		"deleted source":            {Change{Path: "cart.js", Before: some}, "everything"},
		"a deleted test file":       {Change{Path: "pages.test.js", Before: some}, "everything"},
	}
	for name, c := range cases {
		if got := selected(shop(), c.change); got != c.want {
			t.Errorf("%s selects %q, want %q", name, got, c.want)
		}
	}
}

func TestUnitsThatRunMoreOften(t *testing.T) {
	group := shop()
	group.Units = append(group.Units,
		&Unit{Name: "red", Due: true, Record: &result.Reach{}},
		&Unit{Name: "unknown"},
		&Unit{Name: "wide", Record: &result.Reach{Wide: "starts a process"}},
	)
	for want, changes := range map[string][]Change{
		"red":                            nil,
		"red unknown":                    {edited("README.md", "a", "b")},
		"total.test.js red unknown wide": {edited("prices.csv", "1", "2")},
	} {
		if got := selected(group, changes...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReasonNamesTheUnitsWithoutARecord(t *testing.T) {
	group := shop()
	group.Units = append(group.Units, &Unit{Name: "types.test-d.ts"})
	got := Select([]*Group{group}, []Change{edited("README.md", "a", "b")}).Why
	if want := []string{"nofudge has no record of what the tests of types.test-d.ts run"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatUnitsShareSelectsThemAll(t *testing.T) {
	group := shop()
	group.Shared = &result.Reach{Read: []string{"prices.csv"}}
	const want = "total.test.js refund.test.js pages.test.js"
	if got := selected(group, edited("prices.csv", "1", "2")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNewDocumentMayHoldTests(t *testing.T) {
	group := &Group{Units: []*Unit{{Name: "guide.md", Record: &result.Reach{}}}}
	if got := selected(group, Change{Path: "more.md", After: []byte("x")}); got != "everything" {
		t.Errorf("got %q, want everything", got)
	}
}

func TestFunctionIsOutOfReachOnlyIfKnownIdle(t *testing.T) {
	cases := []struct {
		file, source, ran, idle string
		want                    bool
	}{
		{"a.py", "def f():\n    return 1\n", "g", "*", false},
		{"a.py", "def f():\n    return 1\n", "f", "*", true},
		{"a.py", "def f():\n    'says 1'\n    return 0\n", "g", "*", true},
		{"a.py", "def f(n=1):\n    return n\n", "g", "*", true},
		{"a.py", "def f():\n    def inner():\n        return 1\n    return inner\n", "inner", "*", true},
		{"a.py", "f = lambda: 1\n", "g", "*", true},
		{"a.js", "function f() { return 1; }", "g", "h", true},
		{"a.js", "function f() { return 1; }", "f", "f", true},
		{"a.js", "class A { constructor() { this.n = 1; } }", "A", "*", true},
		{"a.js", "class A { size() { return 1; } }", "A", "size", false},
		{"a.js", "const f = ok ? g : () => 1;", "f", "g", true},
		{"a.js", "export default () => 1;", "default", "*", true},
		{"a.go", "package a\n\nfunc F() int { return 1 }\n", "", "", true},
	}
	for _, c := range cases {
		record := &result.Reach{
			Loaded: []string{c.file},
			Ran:    names{c.file: strings.Fields(c.ran)},
			Idle:   names{c.file: strings.Fields(c.idle)},
		}
		e := compare(edited(c.file, c.source, strings.Replace(c.source, "1", "2", 1)))
		if got := e.reaches(record); got != c.want {
			t.Errorf("%q, where %q ran and %q did not: reached is %v", c.source, c.ran, c.idle, got)
		}
	}
}

// The units of a random module run random functions of it. After random edits, each unit that ran an edited
// function must be selected, and beyond those only the one that shows that the module still loads.
func TestSelectionHoldsEveryUnitThatRanAnEditedFunction(t *testing.T) {
	forms := map[string][]string{
		"m.js": {
			"function %s(n) {\n  return n + %d;\n}\n",
			"export const %s = (n) => n + %d;\n",
			"const %s = async function (n) { return [n].map((m) => m + %d); };\n",
		},
		"m.py": {"def %s(n):\n    return n + %d\n\n", "@cached\nasync def %s(n):\n    if n:\n        return %d\n\n"},
	}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		file := []string{"m.js", "m.py"}[seed%2]
		var before, after strings.Builder
		var functions, changed []string
		for i := range 6 {
			name := fmt.Sprint("f", i)
			form := forms[file][random.IntN(len(forms[file]))]
			value := 0
			if i == int(seed%6) || random.IntN(6) == 0 {
				value = 10
				changed = append(changed, name)
			}
			fmt.Fprintf(&before, form, name, 0)
			fmt.Fprintf(&after, form, name, value)
			functions = append(functions, name)
		}
		group := randomGroup(random, file, functions)
		selection := Select([]*Group{group}, []Change{edited(file, before.String(), after.String())})
		needed := group.unitsWhere(func(u *Unit) bool {
			return slices.ContainsFunc(u.Record.Ran[file], func(f string) bool { return slices.Contains(changed, f) })
		})
		missed := slices.ContainsFunc(needed, func(u *Unit) bool { return !selection.Units[u] })
		if missed || len(selection.Units) != max(1, len(needed)) {
			t.Fatalf("seed %d selects %d units, and needs %d:\n%s", seed, len(selection.Units), len(needed), &after)
		}
	}
}

func randomGroup(random *rand.Rand, file string, functions []string) *Group {
	group := &Group{}
	for i := range 5 {
		records := []result.Reach{{Loaded: []string{file}}}
		for _, name := range functions {
			if random.IntN(4) == 0 {
				records = append(records, result.Reach{Ran: names{file: {name}}})
			} else {
				records = append(records, result.Reach{Idle: names{file: {name}}})
			}
		}
		group.Units = append(group.Units, &Unit{Name: fmt.Sprint("unit", i), Record: Join(records)})
	}
	return group
}
