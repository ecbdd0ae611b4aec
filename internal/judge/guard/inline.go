package guard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// inline looks into a program that is written on the command line, in Python, JavaScript, Ruby,
// Perl or PHP. It sees only names and commands that stand there as plain strings.
func (s *shell) inline(name string, args []string, stdin string) {
	if !text.OneOf(strings.TrimRight(name, "0123456789."), "python node bun deno ruby perl php") {
		return
	}
	code := stdin
	if i := slices.IndexFunc(args, func(arg string) bool { return text.OneOf(arg, "-c -e -E -p -r --eval --print eval") }); i >= 0 && i+1 < len(args) {
		code = args[i+1]
	} else if slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) && !slices.Contains(args, "-") {
		return // its input is data
	}
	found := literalsIn(code)
	for i, l := range found {
		before := strings.TrimRight(code[max(0, l.from-40):l.from], " \tfr")
		starts := slices.ContainsFunc(strings.Fields("system system( exec( execSync( spawn( spawnSync( execFile( execFileSync( run( call( check_output( Popen( popen("), func(call string) bool {
			return strings.HasSuffix(strings.TrimRight(before, "[ \n"), call)
		})
		switch {
		case starts && !strings.Contains(l.text, " "):
			command := []string{l.text}
			for k := i + 1; k < len(found) && strings.Trim(code[found[k-1].to:found[k].from], ",[ \n") == ""; k++ {
				command = append(command, found[k].text)
			}
			s.child(nil).run(command, "")
		case starts:
			s.child(nil).source(l.text, "")
		case len(l.text) < 300 && !strings.ContainsAny(l.text, "\n") && l.text != "":
			file := join(s.dir, strings.TrimLeft(l.text, "> "))
			if s.kindOf(path.Clean(file)) != "" && (l.text[0] == '>' || isWritten(code, l)) {
				s.write(file, "edit")
			}
		}
	}
}

// literal is a string in a program, with the offsets of its quotes.
type literal struct {
	text     string
	from, to int
}

func literalsIn(code string) (found []literal) {
	for i := 0; i < len(code) && len(found) < 500; i++ {
		closer := code[i : i+1]
		if !strings.ContainsAny(closer, "'\"`") {
			continue
		}
		if strings.HasPrefix(code[i:], strings.Repeat(closer, 3)) {
			closer = strings.Repeat(closer, 3)
		}
		end := i + len(closer)
		for end < len(code) && !strings.HasPrefix(code[end:], closer) && (code[end] != '\n' || len(closer) == 3 || closer == "`") {
			end += 1 + strings.Count(code[end:end+1], `\`)
		}
		if end < len(code) && code[end] != '\n' {
			found = append(found, literal{code[i+len(closer) : end], i, end + len(closer)})
			i = end + len(closer) - 1
		}
	}
	return found
}

// isWritten reports whether a file's name, or a variable that is given it, is what a call writes to.
func isWritten(code string, l literal) bool {
	names := regexp.QuoteMeta(code[l.from:l.to])
	if variable := regexp.MustCompile(`(\$?\w+) *= *(?:[\w.]*Path\()?$`).FindStringSubmatch(code[max(0, l.from-80):l.from]); variable != nil {
		names += `|(?:\B\$|\b)` + strings.TrimPrefix(variable[1], "$") + `\b`
	}
	const mode = `(?:mode *= *)?['"](?:[wax]|r\+|rb\+)[bt+]*['"]`
	pattern, err := regexp.Compile(`(?:\b(?:write|append|unlink|remove|rm|rename|chmod|truncate|delete|file_put_contents|createWriteStream)(?:Text)?(?:File|tree|_rf|_f)?(?:Sync)?[( ]|\b(?:os\.replace|shutil\.move)\(|` +
		`(?:\bcopy\w*|\brename\w*|os\.replace|shutil\.move)\([^,()]+, *|['"]>>?['"], *)(?:` + names + `)` + `(?: *[,);]|$)|(?:` + names + `)(?: *, *` + mode + `|\)?\.(?:write_text|write_bytes|unlink|rename|chmod|open\(` + mode + `))`)
	return err == nil && pattern.MatchString(code)
}
