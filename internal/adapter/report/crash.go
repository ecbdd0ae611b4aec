package report

import (
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// crashes finds the last stack trace in printed output.
type crashes struct {
	// recent holds the lines before a stack, where Node and Java print the message.
	recent [12]string
	count  int
	block  *text.Ends
	// more says whether a line still belongs to the block, and whether it is the last that does.
	more func(line string) (belongs, last bool)
}

func (c *crashes) feed(line string) {
	defer func() { c.recent[c.count%len(c.recent)], c.count = line, c.count+1 }()
	if c.more != nil {
		belongs, last := c.more(line)
		if belongs {
			c.block.Add(line + "\n")
		}
		if !belongs || last {
			c.more = nil
		}
		if belongs {
			return
		}
	}
	trimmed := strings.TrimLeft(line, " \t")
	lead := ""
	switch {
	case line == "Traceback (most recent call last):", strings.HasPrefix(line, `  File "`):
		c.more = func(l string) (bool, bool) { return true, indentOf(l) == 0 }
	case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "):
		lines := 0
		c.more = func(string) (bool, bool) { lines++; return true, lines > 200 }
	case strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at "):
		c.more = func(l string) (bool, bool) { return l != "" && !strings.HasPrefix(l, "note: "), false }
	case strings.HasPrefix(trimmed, "at ") && trimmed != line:
		if _, ok := frameIn(line); !ok {
			return
		}
		lead = c.lead()
		c.more = func(l string) (bool, bool) {
			return indentOf(l) > 0 || l == "}" || strings.HasPrefix(l, "Caused by: "), false
		}
	default:
		return
	}
	c.block = &text.Ends{Size: keptOutput}
	c.block.Add(lead + line + "\n")
}

// lead returns the recent lines from the exception's first line on, with Node's excerpt before it.
func (c *crashes) lead() string {
	var lines []string
	for i := max(0, c.count-len(c.recent)); i < c.count; i++ {
		lines = append(lines, c.recent[i%len(c.recent)])
	}
	from := max(0, len(lines)-1)
	for i := len(lines) - 1; i >= 0; i-- {
		if stacks().exception.MatchString(strings.TrimSpace(lines[i])) {
			from = i
			break
		}
	}
	for i := max(0, from-5); i < from; i++ {
		if stacks().header.MatchString(lines[i]) {
			from = i
		}
	}
	return strings.Join(append(lines[from:], ""), "\n")
}

func (c *crashes) last() *result.Problem {
	if c.block == nil {
		return nil
	}
	said := c.block.String()
	if goCrash(said) != "" {
		return goProblem(said)
	}
	problem := newLoadProblem(said)
	if len(problem.Frames) == 0 {
		return nil
	}
	return problem
}
