package shell

import (
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestTheRealShellReadsWordsBack(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune("ab'\"$`\\ \n\t*?[]{}~!#&|;<>()=-書")))
	words := []string{"", "$HOME", "~", "=ls"}
	for seed := range 500 {
		words = append(words, word.Example(seed))
	}
	out, err := exec.Command("sh", "-c", `printf '%s\0' `+Join(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; string(out) != want || err != nil {
		t.Errorf("the shell read %q, want %q (%v)", out, want, err)
	}
}

func TestPowerShell(t *testing.T) {
	for posix, want := range map[string]string{
		`go test ./... -run '^A$'`:     `go test './...' -run '^A$'`,
		`cd 'a b' && A=1 ./t -D.x 1e3`: `Set-Location -LiteralPath 'a b' && Set-Item env:A '1' && & './t' '-D.x' '1e3'`,
		`jest -t 'it'\''s ‘x’'`:        `jest -t 'it''s ‘‘x’’'`,
		`jest *.js | tee log`:          `sh -c 'jest *.js | tee log'`,
	} {
		if got := PowerShell(posix); got != want {
			t.Errorf("%s became %s, want %s", posix, got, want)
		}
	}
}

func FuzzAWordStaysOneWord(f *testing.F) {
	f.Add("it's $(x) ‘y’")
	f.Add("cd a && B=1 sh -c 'c \"$@\"' sh d")
	f.Fuzz(func(t *testing.T, word string) {
		PowerShell(word)
		if !utf8.ValidString(word) || strings.ContainsAny(word, "\x00\r") { // the parser drops or refuses these
			return
		}
		if got, want := PowerShell(Join("echo", word)), "echo "+quotePowerShell(word); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
