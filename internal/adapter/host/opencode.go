package host

import (
	"cmp"
	_ "embed"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/nofudge/nofudge/internal/base/text"
)

//go:embed opencode-plugin.mjs
var opencodeSource string

func opencode() Host {
	return Host{
		Name: "opencode", Title: "OpenCode", Program: "opencode", Signs: []string{".opencode", "opencode.json", "opencode.jsonc"}, ReportsCost: true,
		Setup:  Setup{File: ".opencode/plugins/nofudge.js", Whole: opencodePlugin, Rules: []string{"AGENTS.md", "CLAUDE.md"}},
		decode: decodeOpencode, encode: encodeOpencode, launch: launchOpencode, read: events(readOpencode),
	}
}

func opencodePlugin(program string) string {
	value := text.JSON(program)
	if strings.HasSuffix(program, FromNpm) && !filepath.IsAbs(program) {
		value = "decodeURIComponent(new URL(" + text.JSON("../../"+program) + ", import.meta.url).pathname)"
	}
	return strings.Replace(opencodeSource, "const program = 'nofudge';", "const program = "+value+";", 1)
}

// decodeOpencode reads the two arguments of a plugin's callback, with what the plugin adds.
func decodeOpencode(payload []byte, event string) (Event, error) {
	p, err := parse(payload)
	if err != nil {
		return Event{}, err
	}
	input, output := p.inner("input"), p.inner("output")
	for name, sign := range map[string]any{"tool.execute.before": output["args"], "tool.execute.after": input["args"], "experimental.text.complete": output["text"]} {
		if sign != nil {
			event = cmp.Or(event, name)
		}
	}
	e := Event{
		Session: cmp.Or(input.text("sessionID"), p.inner("properties").text("sessionID")), Dir: p.text("cwd"), Narrated: p["narrated"] == true,
		Output: cmp.Or(output.text("output"), output.inner("metadata").text("output")), ExitCode: output.inner("metadata").count("exit"), Said: output.text("text"),
	}
	e.Moment, err = momentOf(cmp.Or(event, p.text("type")))
	e.Tentative = e.Moment == Stop
	e.readTool(input.text("tool"), map[bool]any{true: output["args"], false: input["args"]}[e.Moment == Before])
	return e, err
}

func encodeOpencode(_ Event, r Reply) any {
	return object{"deny": r.Deny, "block": r.Block, "context": r.Context, "notice": r.Notice}
}

func launchOpencode(job Job) (Launch, error) {
	l := Launch{Args: job.arguments("run --format json", "--agent plan", ""), Env: map[string]string{}}
	l.option("-m", job.Model)
	l.option("--variant", job.Effort)
	// It adds a $schema to the project's settings, which would pass for the worker's edit.
	settings := filepath.Join(job.Root, "opencode.json")
	if before, err := os.ReadFile(settings); err == nil {
		l.After = func(*Stream) {
			after, _ := os.ReadFile(settings)    // if it is gone, that is an edit
			after, _ = hujson.Standardize(after) // it may leave a comma at the end
			was, _ := parse(before)
			is, _ := parse(after)
			if delete(is, "$schema"); was != nil && was["$schema"] == nil && reflect.DeepEqual(was, is) {
				_ = os.WriteFile(settings, before, 0o644) // at worst it shows as an edit
			}
		}
	}
	const inline = "OPENCODE_CONFIG_CONTENT"
	extra, err := parse([]byte(cmp.Or(os.Getenv(inline), "{}")))
	if job.Guard == "" || err != nil {
		return l, nil //nolint:nilerr // OpenCode will say what is wrong with the user's variable
	}
	file, err := job.write("nofudge.js", opencodePlugin(job.Guard))
	plugins, _ := extra["plugin"].([]any) // there may be none
	extra["plugin"] = append(plugins, (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String())
	l.Env[inline] = text.JSON(extra)
	return l, err
}

func readOpencode(s *Stream, event object) {
	switch part := event.inner("part"); event.text("type") {
	case "step_start":
		s.Done = false
	case "text":
		s.say(part.text("text"))
	case "tool_use":
		s.use(part.text("tool"), part.inner("state")["input"])
	case "step_finish": // there is no closing event
		tokens := part.inner("tokens")
		s.Done = part.text("reason") == "stop"
		s.spend(tokens.count("input") + tokens.count("output") + tokens.count("reasoning") + tokens.inner("cache").count("write"))
		if cost := part.number("cost"); cost > 0 { // it gives 0 for a model whose price it does not know
			s.Usage = s.Usage.Plus(Usage{Cost: &cost})
		}
	case "error":
		data := event.inner("error", "data")
		seconds, _ := strconv.Atoi(data.inner("responseHeaders").text("retry-after")) // it may not say
		s.Done, s.RetryAfter = true, time.Duration(seconds)*time.Second
		s.fail(data.count("statusCode"), event.inner("error").text("name")+": "+data.text("message"))
	}
}
