package shell

import (
	"regexp"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// WantsPowerShell reports whether the user pastes commands into PowerShell. Git Bash sets MSYSTEM.
func WantsPowerShell(getenv func(string) string) bool {
	if named := getenv("NOFUDGE_SHELL"); named != "" {
		return named == "powershell"
	}
	return runtime.GOOS == "windows" && getenv("MSYSTEM") == ""
}

// PowerShell rewrites a command line for PowerShell 7.3 or later. Further arguments can still go
// at its end. A line that needs a POSIX shell is handed to one.
func PowerShell(command string) string {
	if line, ok := translate(command); ok {
		return line
	}
	return "sh -c " + quotePowerShell(command)
}

func quotePowerShell(word string) string {
	// An unquoted word that starts with a dash is split at a dot or a colon, and one that starts with a digit may be read as a number.
	if regexp.MustCompile(`^(?:--?[a-zA-Z][\w-]*|[a-zA-Z][\w./-]*)$`).MatchString(word) {
		return word
	}
	return "'" + regexp.MustCompile(`['‘’‚‛]`).ReplaceAllString(word, "$0$0") + "'"
}

func translate(command string) (string, bool) {
	file, err := Parse(command)
	if err != nil || len(file.Stmts) != 1 {
		return "", false
	}
	return translateStatement(file.Stmts[0])
}

func translateStatement(s *syntax.Stmt) (string, bool) {
	if s.Negated || s.Background || len(s.Redirs) > 0 {
		return "", false
	}
	if both, is := s.Cmd.(*syntax.BinaryCmd); is && both.Op == syntax.AndStmt {
		first, ok := translateStatement(both.X)
		second, also := translateStatement(both.Y)
		return first + " && " + second, ok && also
	}
	call, is := s.Cmd.(*syntax.CallExpr)
	if !is || len(call.Args) == 0 {
		return "", false
	}
	var line string
	for _, assign := range call.Assigns {
		value, ok := literal(assign.Value)
		if !ok {
			return "", false
		}
		line += "Set-Item env:" + assign.Name.Value + " " + quotePowerShell(value) + " && "
	}
	var words, quoted []string
	for _, arg := range call.Args {
		word, ok := literal(arg)
		if words, quoted = append(words, word), append(quoted, quotePowerShell(word)); isAllArguments(arg) {
			quoted[len(quoted)-1] = "@args"
		} else if !ok {
			return "", false
		}
	}
	switch {
	case len(words) == 2 && words[0] == "cd":
		quoted[0] = "Set-Location -LiteralPath"
	case len(words) > 3 && words[0] == "sh" && words[1] == "-c" && words[3] == "sh": // it moves its arguments into place
		inner, ok := translate(words[2])
		return line + strings.Join(append([]string{"& { " + inner + " }"}, quoted[4:]...), " "), ok
	case quoted[0][0] == '\'':
		line += "& "
	}
	return line + strings.Join(quoted, " "), true
}

func isAllArguments(word *syntax.Word) bool {
	var b strings.Builder
	return syntax.NewPrinter().Print(&b, word) == nil && b.String() == `"$@"`
}

// literal returns a word's value, if the shell would expand nothing in it.
func literal(word *syntax.Word) (value string, ok bool) {
	if word == nil {
		return "", true
	}
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			if value += part.Value; part.Dollar {
				return "", false
			}
		case *syntax.Lit:
			if value += strings.ReplaceAll(part.Value, `\'`, "'"); strings.ContainsAny(strings.ReplaceAll(part.Value, `\'`, ""), `*?[~{\`) {
				return "", false
			}
		default:
			return "", false
		}
	}
	return value, true
}
