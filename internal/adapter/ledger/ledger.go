// Package ledger keeps the records that other tools read of a loop: a chunk.json, the list of
// stops, and a Taskwarrior task. It leaves the rest of each record as it is.
package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/tailscale/hujson"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Attempt is one try at a component.
type Attempt struct {
	Number      int    `json:"attemptNumber"`
	Error       string `json:"error"`
	Agent       string `json:"fixAgent"`
	Description string `json:"fixDescription"`
	// Result is "pass" or "fail".
	Result   string `json:"result"`
	Duration string `json:"duration"`
}

// Component is a part that was worked on.
type Component struct {
	Name     string    `json:"name,omitempty"`
	Type     string    `json:"type"`
	TestFile string    `json:"testFile"`
	Attempts []Attempt `json:"attempts,omitempty"`
	Status   string    `json:"status,omitempty"`
}

// Loop is verification.loop of a chunk.json.
type Loop struct {
	OriginalFeature string               `json:"originalFeature"`
	StartedAt       time.Time            `json:"startedAt"`
	TotalIterations int                  `json:"totalIterations"`
	LastError       *string              `json:"lastError"`
	LastErrorCount  int                  `json:"lastErrorCount"`
	Components      map[string]Component `json:"components"`
	StabilityCheck  struct {
		TestPath       string     `json:"testPath"`
		Feature        string     `json:"feature"`
		RequiredPasses int        `json:"requiredPasses"`
		CurrentPasses  int        `json:"currentPasses"`
		LastPassAt     *time.Time `json:"lastPassAt"`
		ResetReason    *string    `json:"resetReason"`
	} `json:"stabilityCheck"`
}

// document is a JSON object that keeps the order of its members.
type document struct{ hujson.Value }

// open reads a document, or starts one with the text empty.
func open(file, empty string) (*document, error) {
	data, err := limit.ReadFile(file, limit.Settings)
	if errors.Is(err, fs.ErrNotExist) && empty != "" {
		data, err = []byte(empty), nil
	}
	if err != nil {
		return nil, err
	}
	data, _ = io.ReadAll(text.Decode(bytes.NewReader(data))) // memory can be read
	if err := limit.JSON(data); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	value, err := hujson.Parse(data)
	if err != nil || value.Value.Kind() != '{' || !value.IsStandard() {
		return nil, fmt.Errorf("%s is not a JSON object; repair it", file)
	}
	return &document{value}, nil
}

// patch applies one operation of RFC 6902.
func (d *document) patch(op, pointer string, value any) error {
	var operation bytes.Buffer
	encoder := json.NewEncoder(&operation)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode([]any{map[string]any{"op": op, "path": pointer, "value": value}}), d.Patch(operation.Bytes()))
}

func (d *document) save(file string) error {
	d.Minimize()
	var out bytes.Buffer
	if err := json.Indent(&out, d.Pack(), "", "  "); err != nil {
		return err
	}
	return store.Replace(file, append(out.Bytes(), '\n'))
}

// CheckChunk returns an error unless a file can take a loop's state.
func CheckChunk(file string) error {
	_, err := open(file, "")
	return err
}

// WriteChunk sets verification.loop.
func WriteChunk(file string, loop Loop) error {
	d, err := open(file, "")
	if err != nil {
		return err
	}
	if present := d.Find("/verification"); present == nil || present.Value.Kind() == 'n' {
		err = d.patch("add", "/verification", struct{}{})
	}
	if err = errors.Join(err, d.patch("add", "/verification/loop", loop)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return d.save(file)
}
