package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
)

func TestNoColumnUncoversASecret(t *testing.T) {
	code := strings.Repeat("a();", 50) + `cfg.auth.password = "Tr0ub4dor-9zz"; show(cart);`
	for column := range len(code) + 2 {
		got := codeAround(result.ScriptPlace{Code: code, Column: column}, new(redact.Masker).Text)
		if strings.Contains(got, "Tr0ub") || strings.Contains(got, "9zz") {
			t.Fatalf("column %d gives %s", column, got)
		}
	}
}

func TestOnlyTheScriptThatWasServedIsQuoted(t *testing.T) {
	root := t.TempDir()
	const script = "show(cart.items);\n"
	if err := os.WriteFile(filepath.Join(root, "app.js"), []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	for size, want := range map[int]string{len(script): "app.js", len(script) + 11: "app.js", 900: "", 0: ""} {
		thrown := result.ScriptPlace{URL: "http://app/assets/app.js", Line: 1, Column: 6, Size: size}
		d := &draft{view: locate.New(root).LocalView(".", time.Time{})}
		d.Evidence = &result.Trace{Console: []result.ConsoleLine{{Thrown: thrown}}}
		d.quoteProjectScripts()
		if got := d.Evidence.Console[0].Thrown.File; got != want {
			t.Errorf("a response of %d bytes is taken for %q, want %q", size, got, want)
		}
	}
}
