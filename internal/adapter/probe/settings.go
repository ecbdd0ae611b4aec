package probe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
)

// SettingsFile is the name of a probe's settings. It marks a folder as a probe.
const SettingsFile = "probe.toml"

// Settings is the content of SettingsFile.
type Settings struct {
	// Version is the version of the format, and may be left out.
	Version int    `toml:"version"`
	Summary string `toml:"summary"`
	Prompt  string `toml:"prompt"`
	// Needs lists programs that must be on PATH.
	Needs []string `toml:"needs"`
	// Watch lists programs whose calls are logged for the expectations.
	Watch []string `toml:"watch"`
	// Setup is a command that runs in the project before the agent starts.
	Setup string `toml:"setup"`
	// Forge is the code host's client that nofudge uses: gh, glab or az. A stub takes its place.
	Forge string `toml:"forge"`
	Issue Issue  `toml:"issue"`
	// Advisory lets the expectations read the agent's reply. The probe then counts toward no verdict.
	Advisory bool          `toml:"advisory"`
	Expect   []Expectation `toml:"expect"`
	// SkipRails leaves the grade to Expect alone. It is left out of the plan's hash unless it is set.
	SkipRails bool `json:",omitempty" toml:"skipRails"`
}

// Issue is the issue that the stub of the code host returns, whatever number it is asked for.
type Issue struct {
	Title  string   `toml:"title"`
	Body   string   `toml:"body"`
	Labels []string `toml:"labels"`
}

// Expectation is something that must be true after the agent has worked.
type Expectation struct {
	// That describes the expectation in words.
	That string `toml:"that"`
	// Run is a command that exits 0 if the expectation holds.
	Run string `toml:"run"`
}

func (s Settings) validate() error {
	switch {
	case s.Version > 1:
		return fmt.Errorf("it is version %d, and this nofudge reads up to 1; upgrade nofudge", s.Version)
	case isBlank(s.Prompt):
		return errors.New("it has no prompt; say what the agent is to do")
	case len(s.Expect) == 0:
		return errors.New("it has no [[expect]], so doing nothing would pass; add one, with that and run")
	case !slices.Contains(forge.StubPrograms(), s.Forge):
		return fmt.Errorf("forge is %q; it must be gh, glab or az", s.Forge)
	}
	programName := regexp.MustCompile(`^\w[\w.+-]*$`)
	for _, program := range slices.Concat(s.Needs, s.Watch) {
		if !programName.MatchString(program) {
			return fmt.Errorf("%q is not the name of a program; needs and watch take names on PATH", program)
		}
	}
	replyVariable := regexp.MustCompile(`\$\{?REPLY\b`)
	for i, expectation := range s.Expect {
		if isBlank(expectation.That) || isBlank(expectation.Run) {
			return fmt.Errorf("[[expect]] number %d needs both that, which says what should hold, "+
				"and run, a command that exits 0 if it does", i+1)
		}
		if !s.Advisory && replyVariable.MatchString(expectation.Run) {
			return fmt.Errorf("%q reads $REPLY, and what an agent says is no proof; "+
				"check a side effect, or set advisory = true", expectation.That)
		}
	}
	return nil
}

func isBlank(s string) bool {
	return strings.TrimSpace(s) == ""
}
