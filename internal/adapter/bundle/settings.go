package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Settings are the fields of loop.json that nofudge acts on. A pointer is nil when the field is not given.
type Settings struct {
	Version             int     `json:"version,omitempty"`
	Verify              string  `json:"verify"`
	FinalVerify         string  `json:"finalVerify,omitempty"`
	VerifyMode          string  `json:"verifyMode,omitempty"`
	VerifySkill         string  `json:"verifySkill,omitempty"`
	VerifyLogMode       string  `json:"verifyLogMode,omitempty"`
	Setup               string  `json:"setup,omitempty"`
	Research            string  `json:"research,omitempty"`
	MaxIterations       *int    `json:"maxIterations,omitempty"`
	StagnationThreshold *int    `json:"stagnationThreshold,omitempty"`
	MaxCostUSD          float64 `json:"maxCostUsd,omitempty"`
	Metric              *Metric `json:"metric,omitempty"`

	Runtime                      string `json:"runtime,omitempty"`
	Model                        string `json:"model,omitempty"`
	ReasoningEffort              string `json:"reasoningEffort,omitempty"`
	EscalateReasoningEffort      string `json:"escalateReasoningEffort,omitempty"`
	ReasoningEscalationStep      *int   `json:"reasoningEscalationStep,omitempty"`
	EscalateModel                string `json:"escalateModel,omitempty"`
	EscalateModelReasoningEffort string `json:"escalateModelReasoningEffort,omitempty"`
	EscalateAfterStagnation      *int   `json:"escalateAfterStagnation,omitempty"`

	TaskwarriorUUID string `json:"taskwarriorUuid,omitempty"`
	ExportRunReport *bool  `json:"exportRunReport,omitempty"`
	ExportPack      *bool  `json:"exportPack,omitempty"`
}

// Efforts are the tiers of reasoning effort, from the lowest.
func Efforts() []string { return []string{"none", "low", "medium", "high", "xhigh"} }

// foreign are the fields of agent-looper that nofudge does not act on.
const foreign = `verifyPreflight costPreset handoffModel handoffMinIteration delayMs mode maxConsecutiveTransientAgentErrors deliverables deliverableNudges preview
	postQualityReview reviewRisk loopRiskProfile reviewRuntime reviewSecondaryRuntime reviewModel reviewSecondaryModel maxReviewCycles unparseableReviewRetries
	hitlProvider hitlCheck hitlFileDir hitlCommand hitlLinearTeam taskwarriorProject notifyCommand notifyPrComment skills plugins skillDisclosure reviewGate
	reviewGateHitl reviewReproduce reviewReproduceAgent stallProbes lessons pauseAfterIteration injectFailureContext hitlOnFailure requireNotify trustConfig
	reviewBlockerRecheck syncOnSuccess syncPostgres notifyTelegram telegramAttachReview completionSignal exportTranscript smokeScripts siblingRepos`

func object(data string) (map[string]json.RawMessage, error) {
	if err := limit.JSON([]byte(data)); err != nil {
		return nil, err
	}
	standard, err := hujson.Standardize([]byte(data + "\n"))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(standard, &fields) != nil || fields == nil {
		return nil, errors.New(`it is not a JSON object; write it like {"verify": "COMMAND"}`)
	}
	return fields, nil
}

// readSettings reads loop.json, over the defaults in agent-looper's settings for the repository.
func (b *Bundle) readSettings(own, shared string) error {
	fields, err := object(own)
	if err != nil {
		return err
	}
	var known []string
	for field := range reflect.TypeFor[Settings]().Fields() {
		known = append(known, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch near := text.Nearest(key, slices.Concat(known, strings.Fields(foreign))); {
		case slices.Contains(known, key) || key == "$schema":
		case near == "" || near == key:
			b.Warnings = append(b.Warnings, fmt.Sprintf("nofudge does not act on the field %q", key))
		default:
			b.Warnings = append(b.Warnings, fmt.Sprintf("there is no field %q; did you mean %q?", key, near))
		}
	}
	repository, _ := object(shared) // most repositories have none
	all, _ := object(string(repository["defaults"]))
	for _, key := range known {
		value := fields[key]
		if value == nil {
			value = all[key]
		}
		if key == "taskwarriorUuid" && value != nil && value[0] >= '0' && value[0] <= '9' {
			return CheckUUID(string(value))
		} else if value != nil && json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", key, value), &b.Settings) != nil {
			return fmt.Errorf("%s cannot be %s; text needs quotes, and a number has none", key, text.Line(string(value), 60))
		}
	}
	if err := b.validate(); err != nil {
		return errors.New(strings.Join(append([]string{err.Error()}, b.Warnings...), "\n"))
	}
	return nil
}

// CheckUUID returns an error unless a task is named by its UUID.
func CheckUUID(id string) error {
	if !regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString(id) {
		return fmt.Errorf("the task %q is not named by its UUID, and Taskwarrior gives its numbers to other tasks; task ID uuids prints the UUID", id)
	}
	return nil
}

func (s Settings) validate() error {
	oneOf := func(name, value string, allowed ...string) error {
		if value != "" && !slices.Contains(allowed, value) {
			return fmt.Errorf("%s is %q; use %s", name, value, strings.Join(allowed, " or "))
		}
		return nil
	}
	within := func(name string, value *int, least, most int) error {
		if value != nil && (*value < least || *value > most) {
			return fmt.Errorf("%s is %d; it must be from %d to %d", name, *value, least, most)
		}
		return nil
	}
	command := func(name, line string) error {
		if err := shell.Check(line); err != nil {
			return fmt.Errorf("%s is not a valid shell command: %w", name, err)
		}
		return nil
	}
	metric := cmp.Or(s.Metric, &Metric{Command: ":"})
	switch {
	case s.Version > 1:
		return fmt.Errorf("it is version %d, and this nofudge reads up to 1; upgrade nofudge", s.Version)
	case strings.TrimSpace(s.Verify) == "":
		return errors.New(`it has no verify command; add "verify": "COMMAND"`)
	case metric.Command == "":
		return errors.New("its metric has no command; add one that prints a number")
	case s.MaxCostUSD < 0:
		return errors.New("maxCostUsd cannot be negative; leave it out for no bound")
	case s.TaskwarriorUUID != "" && CheckUUID(s.TaskwarriorUUID) != nil:
		return CheckUUID(s.TaskwarriorUUID)
	}
	return cmp.Or(
		command("verify", s.Verify), command("finalVerify", s.FinalVerify), command("setup", s.Setup), command("metric.command", metric.Command),
		oneOf("verifyMode", s.VerifyMode, "command", "skill"), oneOf("verifyLogMode", s.VerifyLogMode, "inline", "sidecar"), oneOf("metric.better", metric.Better, "lower", "higher"),
		oneOf("reasoningEffort", s.ReasoningEffort, Efforts()...), oneOf("escalateReasoningEffort", s.EscalateReasoningEffort, Efforts()...),
		oneOf("escalateModelReasoningEffort", s.EscalateModelReasoningEffort, Efforts()...),
		within("maxIterations", s.MaxIterations, 1, 50), within("stagnationThreshold", s.StagnationThreshold, 0, 10),
		within("reasoningEscalationStep", s.ReasoningEscalationStep, 1, 2), within("escalateAfterStagnation", s.EscalateAfterStagnation, 1, 10),
	)
}
