package shell

import (
	"os/exec"
	"strings"
	"testing"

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
