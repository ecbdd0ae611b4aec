package fault

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/judge/newcode"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

type files map[string]string

func (f files) Files() []string         { return slices.Sorted(maps.Keys(f)) }
func (f files) Read(name string) []byte { return []byte(f[name]) }

// newFile plans the faults for a file that is wholly new.
func newFile(name, content string) ([]newcode.File, []*Fault) {
	code := newcode.Find(rails.Change{Paths: []string{name}, Before: files{}, After: files{name: content}})
	return code, Plan(code)
}

func describe(faults []*Fault) string {
	var lines []string
	for _, f := range faults {
		what := [...]string{
			Fixed: "return " + f.After, Trap: "trap", Dropped: "drop", Negated: f.After, Altered: f.After,
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Line, " ", what[f.Kind])))
	}
	return strings.Join(lines, "; ")
}

const goSample = `package cart

const fee = 5

func Total(prices []int, load func() (int, error)) (sum int, err error) {
	extra, err := load()
	if err != nil {
		return 0, err
	}
	seen := make([]int, 0, len(prices)+1)
	for _, price := range prices {
		if net := price - 1; net > 0 {
			sum += net
		}
	}
	tax := sum / 10
	println(seen)
	return sum + tax + extra + fee, nil
}
`

func TestWhichFaultsArePlanned(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"cart.go", goSample, "5 return 0, nil; 5 return 1, nil; 12 trap; 13 trap; 3 const fee = 6; 12 !(net > 0); " +
			"13 drop; 16 tax := sum * 10; 18 return sum - tax + extra + fee, nil"},
		{"cart.ts", "export const isFree = (price: number): boolean => price < 1;\n" +
			"export function fill(cart: Array<Item>) {\n  if (debug) console.log(cart);\n  cart.push(1);\n}\n",
			"1 return false; 1 return true; 2 return; " +
				"1 export const isFree = (price: number): boolean => price >= 1;; 4 drop"},
		{"cart.py", "def names(items) -> list[str]:\n    'Names.'\n    if not items:\n        raise ValueError()\n" +
			"    return ['#' + item for item in items]\n",
			"1 return []; 1 return [1]; 4 trap; 3 not (not items); 4 drop"},
		{"fee.go", "package cart\n\nfunc Fee() int { return 1 }\n", "3 return 0; 3 func Fee() int { return 2 }"},
		{"open.js", "export function isOpen() {\n  return true;\n}\n", "1 return false; 2 return false;"},
		{"Cart.java", "class Cart { int total() { return 1 + 2; } }", ""},
	} {
		if _, faults := newFile(c.name, c.content); describe(faults) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, describe(faults), c.want)
		}
	}
}

func TestAFixedValueIsShownAfterTheHeadOfItsFunction(t *testing.T) {
	for _, content := range []string{"func Fee() int { return 1 }", "func Fee() int {\n\treturn 1\n}"} {
		_, faults := newFile("fee.go", "package cart\n\n"+content+"\n")
		if got := faults[0].Before; got != "func Fee() int {" {
			t.Errorf("%s: shown after %q", content, got)
		}
	}
}

func TestPlantedGoPassesTheTypeChecker(t *testing.T) {
	code, faults := newFile("cart.go", goSample)
	versions := []Planted{BehindSwitches(code, faults)}
	for _, f := range faults {
		versions = append(versions, ForGood(code, []*Fault{f}))
	}
	for _, planted := range versions {
		content := string(planted.Files["cart.go"])
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "cart.go", content+"\nfunc nofudgeFault(int) bool { return false }", 0)
		if err == nil {
			_, err = new(types.Config).Check("cart", positions, []*ast.File{file}, nil)
		}
		if err != nil || content == goSample {
			t.Errorf("%v in\n%s", err, content)
		}
	}
}

func TestOnlyAThinClientIsHardToTest(t *testing.T) {
	for content, want := range map[string]bool{
		"async function load(url) { const reply = await fetch(url); return reply.json(); }":              true,
		"function load(url) { if (a) return fetch(url); if (b) return 1; for (const x of url) use(x); }": false,
		"function load(url) { return url.trim(); }":                                                      false,
	} {
		if _, faults := newFile("load.js", content); faults[0].IsHardToTest != want {
			t.Errorf("want %v for %s", want, content)
		}
	}
}

func TestASurvivorHidesTheFaultsInsideIt(t *testing.T) {
	_, faults := newFile("cart.go", goSample)
	trials := NewTrials(faults)
	if got, want := describe(trials.NextBatch()), "5 return 0, nil; 3 const fee = 6"; got != want {
		t.Errorf("the first batch is %q, want %q", got, want)
	}
	trials.Fates[faults[0]] = Noticed
	trials.Fates[faults[1]] = Noticed
	trials.Fates[faults[2]] = Survived // No test enters the loop.
	if got := describe(trials.With(Open)); strings.Contains(got, "12 ") || strings.Contains(got, "13 ") {
		t.Errorf("the loop's faults are still open: %s", got)
	}
}

func FuzzPlanting(f *testing.F) {
	f.Add(goSample)
	f.Add("const a = (b) => b ? 1 + c : `${d - 2}`\nclass A { b() { return } }")
	f.Add("def a(): return 1\nb = lambda c: c + 1 if c else 2")
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.go", "a.tsx", "a.py"} {
			code, faults := newFile(name, content)
			if planted, isThere := BehindSwitches(code, faults).Files[name]; isThere && len(planted) < len(content) {
				t.Errorf("text was lost in %s", planted)
			}
		}
	})
}
