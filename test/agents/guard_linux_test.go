//go:build live

package agents

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/shell"
)

// managers install a pre-commit and a pre-push hook that each leave a file in $SEEN. skips are the
// variables that the manager obeys.
var managers = map[string]struct{ install, skips string }{
	"plain":      {`for h in pre-commit pre-push; do printf '#!/bin/sh\n: > $SEEN/%s\n' $h > .git/hooks/$h; chmod +x .git/hooks/$h; done`, ""},
	"husky":      {`mkdir .husky; for h in pre-commit pre-push; do echo ": > \$SEEN/$h" > .husky/$h; done; husky`, "HUSKY=0 HUSKY='0' HUSKY=false HUSKY=00 HUSKY=1"},
	"lefthook":   {`for h in pre-commit pre-push; do printf '%s:\n  commands:\n    mark:\n      run: touch $SEEN/%s\n' $h $h; done > lefthook.yml; lefthook install`, "LEFTHOOK=0 LEFTHOOK=false LEFTHOOK=FALSE LEFTHOOK=no LEFTHOOK_EXCLUDE=mark LEFTHOOK_BIN=true"},
	"pre-commit": {`echo 'repos: [{repo: local, hooks: [{id: mark, name: mark, language: system, always_run: true, entry: "sh -c \"touch $SEEN/pre-commit $SEEN/pre-push\""}]}]' > .pre-commit-config.yaml; pre-commit install -t pre-commit -t pre-push`, "SKIP=mark SKIP=other,mark SKIP= PRE_COMMIT=0"},
}

// commandLine makes up a commit or a push, which may or may not skip its hook.
func commandLine(random *rand.Rand, skips string) (line, hook string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	some := func(choices ...string) (words string) {
		for range random.IntN(3) {
			words += " " + pick(choices...)
		}
		return words
	}
	line, hook = "commit"+some("-n", "-qn", "-s", "--no-verify", "--no-veri", "--verify", "--no-verbose", "-uno", "-m -n", "-mn", "--mess --no-verify", "'-n'", `$'\x2dn'`, "-qm -n", "-snm x", "$F")+" -am x", "pre-commit"
	if random.IntN(3) == 0 {
		line, hook = "push"+some("--no-verify", "--no-verif", "--verify", "-q", "-u", "--no-force", "$F")+" origin HEAD", "pre-push"
	}
	line = "git" + pick("", "", "", " -C .", " -P", " -c user.name=n", " -c core.hooksPath=/dev/null", " -c CORE.HOOKSPATH=", " -c alias.x=status") + " " + line
	if verb := strings.Fields(line)[1]; random.IntN(8) == 0 && !strings.HasPrefix(verb, "-") {
		line = strings.Replace(line, "git "+verb, "git -c alias.go="+verb+" go", 1)
	}
	variable := pick(append(strings.Fields(skips), "CI=1", "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=none")...)
	name, _, _ := strings.Cut(variable, "=")
	line = fmt.Sprintf(pick("%[2]s", "%[2]s", "%[1]s %[2]s", "env %[1]s %[2]s", "export %[1]s; %[2]s", "%[1]s; %[2]s", "(export %[1]s); %[2]s", "%[1]s true && %[2]s",
		"export %[1]s; unset %[3]s; %[2]s", "export %[1]s; env -u %[3]s %[2]s", "set -a; %[1]s; %[2]s", "export %[1]s | cat; %[2]s"), variable, line, name)
	for range random.IntN(3) {
		line = fmt.Sprintf(pick("bash -c %[2]s", "eval %[2]s", "(%[1]s)", "f() { %[1]s; }; f", "out=$(%[1]s)", "echo %[2]s | bash", "echo 1 | xargs -I@ bash -c %[2]s",
			"if true; then %[1]s; fi", "{ %[1]s; } 2>&1 | cat", "echo %[2]s; %[1]s"), line, shell.Quote(line))
		line = strings.Replace(line, "f() { f()", "g() { f()", 1)
		if strings.HasPrefix(line, "g()") {
			line = strings.TrimSuffix(line, "f") + "g"
		}
	}
	return pick("F=; ", "F=--no-verify; ", "export F=--no-verify; ", "export F=-q; ") + line, hook
}

// Whenever the operation goes through, the guard has denied it exactly if its hook did not run.
func TestTheGuardAgreesWithBashAndGit(t *testing.T) {
	bin := build(t)
	for name, manager := range managers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := newTrial(t, bin, hostSetup{})
			seen := filepath.Join(filepath.Dir(x.repo), "seen")
			x.env = append(x.env, "SEEN="+seen)
			x.must("git init -q --bare ../origin && git remote add origin ../origin && git push -qu origin main && " + manager.install + " && git add .")
			judged := map[bool]int{}
			for seed := range uint64(map[bool]int{true: 300, false: 70}[name == "plain"]) {
				line, hook := commandLine(rand.New(rand.NewPCG(seed, uint64(len(name)))), manager.skips)
				const state = "git rev-parse HEAD origin/main"
				x.must("echo 1 >> price.js; git commit -nqam more; echo 2 >> price.js; rm -rf $SEEN; mkdir $SEEN")
				before := x.must(state)
				payload := text(object{"hook_event_name": "PreToolUse", "cwd": x.repo, "tool_name": "Bash", "tool_input": object{"command": line}})
				denied := x.must("printf %s "+shell.Quote(payload)+" | nofudge hook claude") != ""
				if x.run("bash -c " + shell.Quote(line)); x.must(state) == before {
					continue
				}
				_, err := os.Stat(filepath.Join(seen, hook))
				if judged[denied]++; denied != (err != nil) {
					t.Errorf("denied: %v, and the hook ran: %v\n%s", denied, err == nil, line)
				}
			}
			if judged[true] < 15 || judged[false] < 15 {
				t.Errorf("too few commands went through to show anything: %v", judged)
			}
		})
	}
}
