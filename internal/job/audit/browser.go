package audit

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/judge/audit"
)

func (b *builder) failureOutput() {
	file := b.PlaywrightConfig()
	if file == "" {
		b.namedChecks()
		return
	}
	b.change(file, func(old string) (string, error) {
		var settings []string
		for _, name := range audit.Evidence(old) {
			settings = append(settings, name+": "+map[string]string{"trace": "'retain-on-failure'", "screenshot": "'only-on-failure'"}[name]+",")
		}
		return withUse(old, settings)
	})
	if !strings.Contains(string(b.Read(file)), "retain-on") && !slices.Contains(audit.Evidence(string(b.Read(file))), "trace") {
		b.Steps = append(b.Steps, "in "+file+", set trace to 'retain-on-failure', so that a first failure has one")
	}
	if regexp.MustCompile(`screenshot\W+off\b`).Match(b.Read(file)) {
		b.Steps = append(b.Steps, "in "+file+", set screenshot to 'only-on-failure'")
	}
}

// withUse adds settings to the top-level use of a Playwright config.
func withUse(config string, settings []string) (string, error) {
	start := regexp.MustCompile(`(?m)(?:defineConfig(?:<[^>]*>)?\(|^export default|^module\.exports *=|^const config\b[^=]*=)\s*\{`).FindStringIndex(config)
	if len(settings) == 0 {
		return config, nil
	} else if start == nil {
		return "", errors.New("nofudge cannot find its settings; add under use: " + strings.Join(settings, " "))
	}
	at, depth, tokens := start[1], 0, regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|'[^'\n]*'|"[^"\n]*"|\buse\s*:\s*\{|[{}]`)
	inside := false
	for _, m := range tokens.FindAllStringIndex(config[at:], -1) {
		token := config[start[1]+m[0] : start[1]+m[1]]
		if inside = depth == 0 && strings.HasPrefix(token, "use"); inside {
			at = start[1] + m[1]
			break
		} else if token == "}" {
			depth--
		} else if token == "{" || strings.HasPrefix(token, "use") {
			depth++
		}
	}
	if !inside {
		settings = []string{"use: { " + strings.TrimSuffix(strings.Join(settings, " "), ",") + " },"}
	}
	gap := regexp.MustCompile(`^\s*`).FindString(config[at:])
	if gap = gap[max(0, strings.LastIndexByte(gap, '\n')):]; gap == "" {
		gap = " "
	}
	return config[:at] + gap + strings.Join(settings, gap) + config[at:], nil
}

// testDir is where Playwright looks for tests.
func (b *builder) testDir() string {
	file := b.PlaywrightConfig()
	named := regexp.MustCompile(`testDir\W+([\w./-]+)['"]`).FindStringSubmatch(string(b.Read(file)))
	return path.Join(path.Dir(file), append(named, "e2e", "e2e")[1])
}

func (b *builder) needs(name, also string) {
	if dir := path.Dir(b.PlaywrightConfig()); !strings.Contains(string(b.Read(path.Join(dir, "package.json")))+string(b.Read("package.json")), `"`+name+`"`) {
		b.Steps = append(b.Steps, "add "+name+" to the development dependencies"+also)
	}
}

func (b *builder) endToEnd() {
	switch stack := b.Main(); {
	case b.PlaywrightConfig() != "":
		b.create(b.testDir()+"/home.spec.ts", template("e2e/home.e2e.ts"))
		b.Steps = append(b.Steps, "see that use.baseURL and webServer are set in "+b.PlaywrightConfig())
	case stack.Serve != "":
		b.create(path.Join(stack.Dir, "playwright.config.ts"), b.render("e2e/config.tmpl", stack))
		b.create(path.Join(stack.Dir, "e2e/home.e2e.ts"), template("e2e/home.e2e.ts"))
		b.needs("@playwright/test", ", and run: "+stack.Exec+" playwright install chromium")
		b.Steps = append(b.Steps, fmt.Sprintf("see that `%s` serves on port %d, as playwright.config.ts assumes", stack.Serve, stack.Port))
	default:
		b.fail("nofudge can start only a Node web app, and a test that it made up for this project would prove nothing\nwrite " + b.Loops()[slices.Index(audit.Names(), audit.EndToEnd)].Proposed)
	}
	b.Steps = append(b.Steps, "extend the test along the main path; if you want console errors and axe violations to fail it too, run nofudge audit --fix proof")
}

func (b *builder) proof() {
	if b.PlaywrightConfig() == "" {
		b.fail("the proof fixture is for Playwright, and there is no playwright.config; nofudge audit --fix end-to-end adds one")
	}
	b.create(b.testDir()+"/proof.ts", template("e2e/proof.ts"))
	b.needs("@axe-core/playwright", "")
	b.Steps = append(b.Steps, "in your tests, import test and expect from proof.ts")
}
