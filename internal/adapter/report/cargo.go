package report

import (
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// cargoText reads what cargo test prints.
type cargoText struct {
	blocks blocks
	totals *result.Counts
}

func (c *cargoText) feed(line string) {
	switch {
	case strings.HasPrefix(line, "test result: "):
		c.blocks.close()
		c.totals = addTotals(c.totals, line)
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		name := strings.TrimSuffix(strings.TrimPrefix(line, "---- "), " stdout ----")
		c.blocks.open(result.Test{Title: strings.Split(name, "::"), Selector: name})
	case line == "failures:":
		c.blocks.close()
	case !strings.HasPrefix(line, "note: run with `RUST_BACKTRACE"):
		c.blocks.add(line)
	}
}

func (c *cargoText) report() (result.Report, bool) {
	out := result.Report{Runner: result.Cargo, Totals: c.totals}
	for test, body := range c.blocks.all(result.Cargo) {
		printed := ""
		if i := strings.Index(body, "thread '"); i > 0 {
			printed, body = body[:i], body[i:]
		}
		test.Problem = newProblem(body)
		if heading, message, found := strings.Cut(test.Problem.Message, "\n"); found && strings.Contains(heading, " panicked at ") {
			test.Problem.Message = message
		}
		test.Problem.Output = printed
		out.Tests = append(out.Tests, test)
	}
	return out, c.totals != nil
}
