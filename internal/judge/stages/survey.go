package stages

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The kinds that only a survey has.
const (
	// Deploy is a command that ships something.
	Deploy = "deploy"
	// Other is a command that does something, though nofudge cannot tell what.
	Other = "other"
)

// Job is a job of a CI system.
type Job struct {
	// Text is the job as it is written, and Line where.
	Text string
	Line int
	// Dangling is a reference to an output that nothing declares, or "".
	Dangling string
	// FollowsDeploy is true when it waits for a job, or an event, that is named for a deployment.
	FollowsDeploy bool
}

// Survey is Read for a whole project. It also follows reusable workflows, included files and
// workspaces, and lists the commands that are no known check.
func Survey(files []string, read Reader) []Check {
	m := &model{read: read, visiting: map[string]bool{}, files: files, surveying: true}
	for _, file := range files {
		if reader := surveyorFor(file); reader != nil && read(file) != nil && !regexp.MustCompile(`(?:^|/)(?:node_modules|vendor|third_party|testdata|(?:__)?fixtures(?:__)?|examples?|templates?|demos?|samples?|playgrounds?|tests?/[^/]+)/|^\.[^/]+/.*package\.json$`).MatchString(file) {
			reader(m, file)
		}
	}
	return m.checks
}

// Trace is Survey for one command that runs in dir.
func Trace(command, dir string, files []string, read Reader) []Check {
	m := &model{read: read, visiting: map[string]bool{}, files: files, surveying: true}
	m.follow("", Check{Stage: Script}, dir, command)
	return m.checks
}

func surveyorFor(file string) func(*model, string) {
	switch base := path.Base(file); {
	case strings.HasPrefix(file, ".git/hooks/"), path.Dir(file) != "." && regexp.MustCompile(`hooks?$`).MatchString(path.Dir(file)) && (base == "pre-commit" || base == "pre-push"):
		return (*model).readHook
	case file == ".travis.yml", file == "bitbucket-pipelines.yml", regexp.MustCompile(`^\.?(?:azure-?pipelines|azure|pipelines)/[^/]+\.ya?ml$`).MatchString(file):
		return (*model).readPipeline
	case file == "Jenkinsfile":
		return (*model).readLoosely
	case file == "package.json":
		return func(m *model, file string) {
			m.readPackage(file)
			m.readPackageHooks(file)
		}
	}
	return readerFor(file)
}

// readPackageHooks reads the hooks that simple-git-hooks and old versions of husky keep in package.json.
func (m *model) readPackageHooks(file string) {
	manifest := m.yaml(file)
	for _, hooks := range []node{manifest.get("simple-git-hooks"), manifest.get("husky").get("hooks"), manifest.get("gitHooks")} {
		for name, stage := range map[string]Stage{"pre-commit": PreCommit, "pre-push": PrePush} {
			if command := hooks.get(name); command.text() != "" {
				m.readCommands(Check{Stage: stage, Entry: name, EntryFile: file, File: file, Line: command.Line}, ".", command.text())
			}
		}
	}
}

// readLoosely finds the calls of known tools in a script of some other language.
func (m *model) readLoosely(file string) {
	m.skim(Check{Stage: CI, Entry: path.Base(file), EntryFile: file, Job: &Job{Text: m.text(file), Line: 1}}, file)
}

func (m *model) skim(at Check, file string) {
	call := regexp.MustCompile(`(?:^|[\s&'"{(])((?:dotnet|npm|pnpm|yarn|npx|go|cargo|make|mvn|\./mvnw|gradle|\./gradlew|pytest|bundle) [^'"{}|;\n]*)`)
	for i, line := range strings.Split(m.text(file), "\n") {
		if found := call.FindStringSubmatch(line); found != nil && !regexp.MustCompile(`^\s*(?:#|//|echo|Write-)`).MatchString(line) {
			at.File, at.Line = file, i+1
			m.readCommands(at, ".", strings.ReplaceAll(found[1], "`", ""))
		}
	}
}

// kindByName says what a script or a task checks, going by its name alone.
func kindByName(name string) string {
	for _, each := range [][2]string{{"tests", `test|spec|e2e|smoke`}, {"types", `typ(?:e|ing)|tsc|mypy`}, {"lint", `lint|style|vet|static|rubocop|clippy|check`}, {"format", `format|fmt`}} {
		if regexp.MustCompile(each[1]).MatchString(strings.ToLower(name)) {
			return each[0]
		}
	}
	return ""
}

// surveyCall deals with a command in the ways that only a survey needs. It reports whether that settles it.
func (m *model) surveyCall(at Check, dir string, words, operands []string) bool {
	record := func(kind string) bool {
		at.Tool, at.Kind, at.Args = words[0], kind, words[1:]
		m.checks = append(m.checks, at)
		return true
	}
	line, manager := strings.Join(words, " "), slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, words[0])
	switch {
	case regexp.MustCompile(`^(?:(?:npm|pnpm|yarn|cargo|uv|poetry|changeset|lerna|wrangler|firebase|fly|flyctl|netlify|serverless|sls|cdk|sam|gcloud|kamal|cap|mvn|gradle)\b.* (?:deploy|publish|release)\b|` +
		`(?:git|docker|gem|dotnet nuget) push|twine upload|kubectl (?:apply|set|rollout)|helm (?:upgrade|install)|terraform apply|pulumi up|gh release|aws s3 (?:sync|cp)|` +
		`(?:vercel|semantic-release|release-it|goreleaser|gh-pages|scp|ssh|ansible-playbook)\b|(?:node |sh |bash |python3? |make |just )?\S*(?:deploy|publish)\S*)`).MatchString(line):
		record(Deploy)
		return !manager && words[0] != "make" // a script of that name may run checks too
	case words[0] == "turbo", words[0] == "nx", words[0] == "lerna", manager && regexp.MustCompile(` (?:-r|--recursive|--filter|-F|--workspaces?|-ws?|workspaces?)\b`).MatchString(line):
		return m.inWorkspaces(at, dir, words) || !manager && record(cmp.Or(kindByName(line), Other))
	case manager && slices.ContainsFunc(words[:len(words)-1], func(word string) bool {
		return word == "--prefix" || word == "-C" || word == "--dir" || word == "--cwd"
	}):
		i := slices.IndexFunc(words, func(word string) bool {
			return word == "--prefix" || word == "-C" || word == "--dir" || word == "--cwd"
		})
		m.run(at, path.Join(dir, words[i+1]), slices.Concat(words[:i], words[i+2:]))
		return true
	case words[0] == "docker" || words[0] == "docker-compose" || words[0] == "podman" || words[0] == "xargs":
		// What it starts is the first word that names a tool. A service or an image may have such a name too, so the later of two in a row counts.
		starts := func(i int) bool {
			return i < len(words) && (kindOf(words[i])+kindOf(strings.Join(words[i:min(i+2, len(words))], " ")) != "" || slices.Contains(strings.Fields("npm pnpm yarn npx make bundle uv poetry node ruby python python3 sh bash"), words[i]))
		}
		for i := 1; i < len(words) && (words[0] == "xargs" || slices.Contains(words, "run") || slices.Contains(words, "exec")); i++ {
			if starts(i) && (words[0] == "xargs" || !starts(i+1) || words[i] == "npx") {
				m.run(at, dir, words[i:])
				return true
			}
		}
	case regexp.MustCompile(`^(?:node --check|ruby -w?c|py_compile)\b`).MatchString(line):
		return record("lint")
	case regexp.MustCompile(`^(?:python3? )?(?:\S*manage\.py|django-admin) test\b`).MatchString(line):
		return record("tests")
	case strings.HasPrefix(line, "pre-commit run") && m.onlyTidies():
		at.Tool, at.Kind, at.Args = "pre-commit run", "format", words[2:]
		m.checks = append(m.checks, at)
		return true
	case words[0] == "rake":
		return record(map[bool]string{true: "tests", false: cmp.Or(kindByName(strings.Join(operands, " ")), Other)}[len(operands) == 0])
	case words[0] == "tox" || words[0] == "nox":
		return record(cmp.Or(kindByName(strings.Join(operands, " ")), map[bool]string{true: Other, false: "tests"}[strings.Contains(line, "docs")]))
	case (words[0] == "mvn" || words[0] == "gradle") && regexp.MustCompile(`(?i)checkstyle|spotless|pmd|spotbugs|detekt|lint`).MatchString(line):
		record("lint")
		return !regexp.MustCompile(` (?:test|verify|check|build|install|package)\b`).MatchString(line)
	case (words[0] == "mvn" || words[0] == "gradle") && (regexp.MustCompile(`skipTests|test\.skip|-x test| (?:test-compile|testClasses)$`).MatchString(line) || !regexp.MustCompile(`(?i)test|verify|check|build|install|package`).MatchString(line)):
		return record("build")
	case slices.Contains([]string{"wdio", "testcafe", "nightwatch", "detox", "cucumber", "behave"}, words[0]), words[0] == "rails" && strings.Contains(line, " test:"):
		return record("tests")
	case slices.ContainsFunc(words, func(word string) bool { return path.Ext(word) == ".ps1" }):
		m.skim(at, path.Join(dir, at.written(words[slices.IndexFunc(words, func(word string) bool { return path.Ext(word) == ".ps1" })])))
		return true
	}
	return false
}

// onlyTidies reports whether pre-commit is set up with no hook that checks the code.
func (m *model) onlyTidies() bool {
	const file = ".pre-commit-config.yaml"
	return m.read(file) != nil && !slices.ContainsFunc(Read([]string{file}, m.read), func(c Check) bool { return c.Kind != "format" }) &&
		!regexp.MustCompile(`(?m)id: .*(?:lint|vet|clippy|type|test\b)`).MatchString(m.text(file))
}

// noteShipping lists a script or a make target whose name says that it ships something, whatever it runs.
func (m *model) noteShipping(at Check, name, file string) {
	verb := regexp.MustCompile(`(?i)(?:^|[^a-z])(?:deploy|publish|upload|ship|push)(?:$|[^a-z])|^release(?:$|[^a-z])`).FindStringIndex(name)
	if m.surveying && verb != nil && (verb[0] == 0 || !isCheckName(name)) && !regexp.MustCompile(`^pre.push$`).MatchString(name) {
		at.Tool, at.Kind, at.File, at.Line = name, Deploy, file, lineOf(m.text(file), `"`+name+`"`, "\n"+name+":")
		m.checks = append(m.checks, at)
	}
}

// written returns the word of the written command that ends in a program's name.
func (c Check) written(program string) string {
	words := strings.Fields(strings.ReplaceAll(c.Written, `\`, "/"))
	return append(slices.DeleteFunc(words, func(word string) bool { return !strings.HasSuffix(word, program) }), program)[0]
}

// inWorkspaces runs each of the words that names a script, in every package that has one.
func (m *model) inWorkspaces(at Check, dir string, words []string) (found bool) {
	for _, file := range m.files {
		if inner := path.Dir(file); path.Base(file) == "package.json" && !strings.Contains(file, "node_modules/") {
			for _, name := range strings.FieldsFunc(strings.Join(words[1:], " "), func(r rune) bool { return r == ' ' || r == ',' || r == '=' }) {
				// To nx the root is a project too, with the scripts that do not call nx.
				if inner != dir || words[0] == "nx" && !strings.Contains(m.scripts(dir)[name], "nx ") {
					found = m.runScript(at, inner, name, nil) || found
				}
			}
		}
	}
	return found
}

// unknown lists a command that is no known check, unless it only prepares or tells something.
func (m *model) unknown(at Check, words []string) {
	const idle = "true : echo printf sleep cd set pwd exit export mkdir cp mv rm ls cat tee touch chmod ln tar unzip zip git gh apt apt-get brew choco pip pip3 uv poetry gem bundle rustup corepack source . " +
		"date test [ sed awk grep find sort head tail tr cut wc jq which command docker husky husky.sh dirname basename xargs read shift trap local return playwright shell info warning error"
	tells := regexp.MustCompile(`^(?:echo|print|log|err|error|warn|die|fail|say|msg)(?:$|[_-])`).MatchString(words[0])
	if m.surveying && !tells && !strings.HasPrefix(words[0], "$(") && !slices.Contains(strings.Fields(idle), words[0]) && !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"install", "restore", "download", "build", "--version", "version"}, word)
	}) {
		name := words[0]
		if len(words) > 1 && name != "curl" && !strings.Contains(words[1], " ") { // a sentence is a message
			name += " " + words[1]
		}
		at.Tool, at.Kind, at.Args = words[0], cmp.Or(kindByName(name), Other), words[1:]
		m.checks = append(m.checks, at)
	}
}

// surveyAction lists a step that uses an action which is no known check.
func (m *model) surveyAction(at Check, uses string) {
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	for _, each := range [][2]string{
		{Deploy, `deploy|vercel|netlify|wrangler|gh-pages|publish|release`}, {"audit", `codeql-action/analyze|scorecard|trivy|snyk|osv-scanner|zizmor|lychee|link-check|cargo-deny|audit`},
		{"lint", `lint|rubocop|standard-ruby|clippy`}, {Other, `/\.github/workflows/`},
	} {
		if m.surveying && regexp.MustCompile(each[1]).MatchString(name) {
			at.Tool, at.Kind, at.Written = uses, each[0], "uses: "+uses
			m.checks = append(m.checks, at)
			return
		}
	}
}

// describeJob notes what a survey needs of a GitHub job.
func describeJob(workflow, job node) *Job {
	j := &Job{Text: job.source(), Line: job.Line - 1, FollowsDeploy: slices.Contains(workflow.get("on").texts(), "deployment_status")}
	isDeploy := regexp.MustCompile(`(?i)deploy|preview|staging|\bprod`).MatchString
	j.FollowsDeploy = j.FollowsDeploy || isDeploy(strings.Join(job.get("needs").texts(), " ")) || isDeploy(workflow.get("on").get("workflow_run").source())
	for _, ref := range regexp.MustCompile(`\b(needs|steps)\.([\w-]+)\.outputs\.([\w-]+)`).FindAllStringSubmatch(j.Text, -1) {
		other := workflow.get("jobs").get(ref[2])
		declared := slices.Contains(job.get("needs").texts(), ref[2]) && (other.get("outputs").get(ref[3]).Node != nil || other.get("uses").Node != nil)
		if ref[1] == "steps" {
			declared = slices.ContainsFunc(job.get("steps").items(), func(step node) bool { return step.get("id").text() == ref[2] })
		}
		if !declared {
			j.Dangling = ref[0]
		}
	}
	return j
}
