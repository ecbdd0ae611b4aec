package check

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/cause"
	"github.com/nofudge/nofudge/internal/judge/outline"
)

// maxEarlierTests bounds how far back the search for a test that leaked goes.
const maxEarlierTests = 500

// A company is the tests of one run. It tells what those that ran before a failure may have left behind.
type company struct {
	tests []result.Test
	view  locate.View

	// The fields below are filled on first use.
	inOrder  []result.Test
	passedIn map[string]string
	files    map[string]*outline.File
	scripts  map[string]cause.Script
}

// addTo completes the evidence about one of the tests with what the others show.
func (c *company) addTo(evidence *cause.Evidence, t result.Test, mask *redact.Masker) {
	if c.files == nil {
		c.index()
	}
	evidence.PassedIn = c.passedIn[keyInAnyProject(t)]
	evidence.Own = c.scriptOf(t, mask)
	position, _ := slices.BinarySearchFunc(c.inOrder, t, compareStarts)
	for _, earlier := range c.inOrder[max(0, position-maxEarlierTests):position] {
		evidence.Earlier = append(evidence.Earlier, c.scriptOf(earlier, mask))
	}
}

func (c *company) index() {
	c.passedIn = map[string]string{}
	c.files = map[string]*outline.File{}
	c.scripts = map[string]cause.Script{}
	for _, t := range c.tests {
		if !t.Setting.Began.IsZero() {
			c.inOrder = append(c.inOrder, t)
		}
		if t.Status == result.Passed {
			c.passedIn[keyInAnyProject(t)] = t.Project
		}
	}
	slices.SortStableFunc(c.inOrder, compareStarts)
}

func compareStarts(a, b result.Test) int { return a.Setting.Began.Compare(b.Setting.Began) }

func keyInAnyProject(t result.Test) string {
	t.Project = ""
	return t.Key()
}

// scriptOf reads what a test's code does. The script is empty if the code cannot be found.
func (c *company) scriptOf(t result.Test, mask *redact.Masker) cause.Script {
	if script, known := c.scripts[t.Key()]; known {
		return script
	}
	file, parsed := c.files[t.File]
	if !parsed {
		file = outline.ParseTests(t.File, c.view.Read(t.File))
		c.files[t.File] = file
	}
	script := cause.ReadScript(file, t, mask.Text)
	c.scripts[t.Key()] = script
	return script
}
