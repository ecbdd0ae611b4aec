package guard

import (
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/nofudge/nofudge/internal/base/limit"
	posix "github.com/nofudge/nofudge/internal/base/shell"
)

// unknown stands in a word for a part that only running the command could tell. temporary is the
// unknown name of a file or folder outside the project.
const (
	unknown   = "\uE000"
	temporary = "/tmp/" + unknown
)

func isUnknown(s string) bool        { return strings.Contains(s, unknown) }
func withoutUnknown(s string) string { return strings.ReplaceAll(s, unknown, "…") }

// Bounds on the work for one command, far above what any real one takes.
const (
	maxSteps = 20_000
	maxDepth = 24
	maxText  = 1 << 20
)

// shell is the state of one shell process. Every branch of a command is taken to run.
type shell struct {
	*judge
	dir       string
	vars      map[string]expand.Variable
	functions map[string]*syntax.Stmt
	aliases   map[string]string
	params    []string
	// dirs is the stack of pushd.
	dirs      []string
	exportAll bool
}

func (j *judge) newShell() *shell {
	s := &shell{judge: j, dir: j.Dir, vars: map[string]expand.Variable{}, functions: map[string]*syntax.Stmt{}, aliases: map[string]string{}}
	for name, value := range j.Place.Exported {
		s.export(name, value)
	}
	return s
}

// fork returns a subshell.
func (s *shell) fork() *shell {
	sub := *s
	sub.vars, sub.functions, sub.aliases = maps.Clone(s.vars), maps.Clone(s.functions), maps.Clone(s.aliases)
	return &sub
}

// child returns a shell that this one starts as a program, and which sees only what is exported.
func (s *shell) child(params []string) *shell {
	sub := s.fork()
	maps.DeleteFunc(sub.vars, func(_ string, v expand.Variable) bool { return !v.Exported })
	sub.params = params
	return sub
}

func (s *shell) export(name, value string) {
	s.vars[name] = expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
}

// environment is what the command itself has exported.
func (s *shell) environment() map[string]string {
	env := map[string]string{}
	for name, v := range s.vars {
		if v.Exported && v.Set {
			env[name] = v.Str
		}
	}
	return env
}

// Get implements expand.Environ.
func (s *shell) Get(name string) expand.Variable {
	if v, ok := s.vars[name]; ok {
		return v
	}
	value, known := s.Getenv(name)
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, s.params...)}
	case err == nil && n > len(s.params), name == "IFS", !known && s.defaulted[name]:
		if name != "IFS" {
			return expand.Variable{}
		}
		value = " \t\n"
	case err == nil && n > 0:
		value = s.params[n-1]
	case name == "PWD":
		value = s.dir
	case name == "HOME":
		value = s.Home
	case !known:
		value = unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Each implements expand.Environ.
func (s *shell) Each(func(string, expand.Variable) bool) {}

func (s *shell) config(words ...*syntax.Word) *expand.Config {
	for _, word := range words {
		if len(word.Parts) > 1 || word.Lit() == "" {
			syntax.Walk(word, func(node syntax.Node) bool {
				if param, ok := node.(*syntax.ParamExp); ok && param.Exp != nil && param.Param != nil {
					s.defaulted[param.Param.Value] = true
				}
				_, isCommand := node.(*syntax.CmdSubst)
				return !isCommand
			})
		}
	}
	return &expand.Config{
		Env: s,
		CmdSubst: func(w io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(w, s.fork().statements(sub.Stmts, ""))
			return err
		},
		ProcSubst: func(sub *syntax.ProcSubst) (string, error) {
			name := "/dev/fd/" + strconv.Itoa(s.steps)
			s.written[name] = s.fork().statements(sub.Stmts, "")
			return name, nil
		},
	}
}

// fields expands words, but for their globs, which only the programs that write files need.
func (s *shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		if lit := word.Lit(); lit != "" && !strings.ContainsAny(lit, `\{~`) {
			fields = append(fields, lit)
			continue
		}
		more, err := expand.Fields(s.config(word), word)
		if err != nil || len(fields)+len(more) > maxSteps {
			more = []string{unknown}
		}
		fields = append(fields, more...)
	}
	return fields
}

func (s *shell) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	value, err := expand.Literal(s.config(word), word)
	if err != nil || len(value) > maxText {
		return unknown
	}
	return value
}

// source follows a script, and returns what it prints. A shell runs the lines before a syntax error.
func (s *shell) source(script, stdin string) string {
	parsed, err := parse(syntax.LangBash, script)
	if limit.Passed(err) {
		s.object(Objection{Rule: SkipHooks, What: "The command cannot be judged: " + err.Error() + ".", Instead: "Split it, and write long text with your edit tool."})
		return unknown
	} else if err != nil {
		s.Opaque = true
		// The user's shell may be zsh, and bash reads (( as two brackets when no arithmetic follows.
		zsh, _ := parse(syntax.LangZsh, script)
		nested, _ := parse(syntax.LangBash, strings.ReplaceAll(strings.ReplaceAll(script, "((", "( ("), "((", "( ("))
		parsed = slices.MaxFunc([][]*syntax.Stmt{parsed, zsh, nested}, func(a, b []*syntax.Stmt) int { return len(a) - len(b) })
	}
	return s.statements(parsed, stdin)
}

// parse returns the statements before the first error.
func parse(language syntax.LangVariant, script string) (list []*syntax.Stmt, failure error) {
	for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(posix.Source(script)) {
		if failure = err; stmt != nil && err == nil {
			list = append(list, stmt)
		}
	}
	return list, failure
}

func (s *shell) statements(list []*syntax.Stmt, stdin string) (out string) {
	for _, stmt := range list {
		if more := s.statement(stmt, stdin); len(out) < maxText {
			out += more
		}
	}
	return out
}

// statement follows one statement, and returns what it prints, with unknown for what cannot be told.
func (s *shell) statement(stmt *syntax.Stmt, stdin string) string {
	if s.steps++; stmt == nil || s.steps > maxSteps {
		return unknown
	}
	if stmt.Background {
		s = s.fork()
	}
	var targets []string
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = s.heredoc(r)
		case syntax.WordHdoc:
			stdin = s.literal(r.Word) + "\n"
		case syntax.RdrIn:
			stdin = s.content(join(s.dir, s.literal(r.Word)))
		case syntax.DplIn:
		default:
			name := strings.Join(s.fields(r.Word), " ")
			if _, err := strconv.Atoi(name); r.Op == syntax.DplOut && (err == nil || name == "-") {
				continue
			}
			for _, file := range s.glob(s.dir, name) {
				if s.write(file, "edit"); r.N == nil || r.N.Value == "1" {
					if targets = append(targets, path.Clean(file)); r.Op != syntax.AppOut && r.Op != syntax.AppAll {
						s.written[path.Clean(file)], s.Logs = "", append(s.Logs, path.Clean(file))
					}
				}
			}
		}
	}
	out := s.command(stmt.Cmd, stdin)
	for _, file := range targets {
		s.written[file], out = s.written[file]+out, ""
	}
	return out
}

func (s *shell) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if lit := r.Word.Lit(); lit == "" || strings.Contains(lit, `\`) { // a quoted one is not expanded
		return r.Hdoc.Lit()
	}
	body, err := expand.Document(s.config(r.Hdoc), r.Hdoc)
	if err != nil {
		return unknown
	}
	return body
}

// content is the text of a file, as this command has left it.
func (s *shell) content(file string) string {
	if text, ok := s.written[path.Clean(file)]; ok {
		return text
	}
	if isUnknown(file) {
		return unknown
	}
	return s.Read(file)
}

func (s *shell) command(cmd syntax.Command, stdin string) string {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.call(c, stdin)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return s.fork().statement(c.Y, s.fork().statement(c.X, stdin))
		}
		first := s.statement(c.X, stdin)
		if second := s.statement(c.Y, stdin); c.Op == syntax.AndStmt {
			return first + second
		}
		return first
	case *syntax.Subshell:
		return s.fork().statements(c.Stmts, stdin)
	case *syntax.Block:
		return s.statements(c.Stmts, stdin)
	case *syntax.IfClause:
		out := s.statements(c.Cond, stdin) + s.statements(c.Then, stdin)
		if c.Else != nil {
			s.command(c.Else, stdin)
		}
		return out
	case *syntax.WhileClause:
		lines := strings.Split(strings.TrimSuffix(stdin, "\n"), "\n")
		for _, line := range lines[:min(len(lines), 100)] {
			s.statements(c.Cond, line)
			s.statements(c.Do, "")
		}
	case *syntax.ForClause:
		return s.loop(c, stdin)
	case *syntax.CaseClause:
		s.literal(c.Word)
		for _, item := range c.Items {
			s.statements(item.Stmts, stdin)
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = c.Body
		}
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.TimeClause:
		return s.statement(c.Stmt, stdin)
	case *syntax.CoprocClause:
		s.fork().statement(c.Stmt, "")
	default: // a test or arithmetic, which may hold commands
		syntax.Walk(cmd, func(node syntax.Node) bool {
			sub, isCommand := node.(*syntax.CmdSubst)
			if isCommand {
				s.fork().statements(sub.Stmts, "")
			}
			return !isCommand
		})
	}
	return ""
}

func (s *shell) loop(c *syntax.ForClause, stdin string) (out string) {
	words, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		return s.statements(c.Do, stdin)
	}
	values := s.params
	if words.InPos.IsValid() {
		values = s.fields(words.Items...)
	}
	for _, value := range values[:min(len(values), 100)] {
		s.set(words.Name.Value, value)
		out += s.statements(c.Do, stdin)
	}
	return out
}

func (s *shell) set(name, value string) {
	_, inherited := s.Getenv(name)
	v, known := s.vars[name]
	s.vars[name] = expand.Variable{Set: true, Kind: expand.String, Str: value, Exported: v.Exported || s.exportAll || inherited && !known}
}

func (s *shell) assign(a *syntax.Assign) {
	name, old := a.Name.Value, s.vars[a.Name.Value]
	if !a.Append {
		old.Str, old.List = "", nil
	}
	if a.Array == nil {
		s.set(name, old.Str+s.literal(a.Value))
		return
	}
	list := slices.Clone(old.List)
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			list = append(list, s.fields(element.Value)...)
		}
	}
	s.vars[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: list}
}

func (s *shell) declare(c *syntax.DeclClause) {
	exports, withdraws := c.Variant.Value == "export", false
	for _, a := range c.Args {
		names := []string{}
		if a.Name != nil {
			if names = append(names, a.Name.Value); !a.Naked {
				s.assign(a)
			}
		} else {
			for _, word := range s.fields(a.Value) {
				name, value, assigns := strings.Cut(word, "=")
				switch {
				case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+"):
					withdraws = withdraws || word == "+x" || exports && word == "-n"
					exports = exports || strings.Contains(word, "x")
					continue
				case assigns:
					s.set(name, value)
				}
				names = append(names, name)
			}
		}
		for _, name := range names {
			if v := s.vars[name]; exports {
				v.Exported = !withdraws
				s.vars[name] = v
			}
		}
	}
}

func (s *shell) call(c *syntax.CallExpr, stdin string) string {
	args := s.fields(c.Args...)
	if len(args) == 0 {
		for _, a := range c.Assigns {
			s.assign(a)
		}
		return ""
	}
	if len(c.Assigns) > 0 {
		s = s.fork()
		for _, a := range c.Assigns {
			s.assign(a)
			s.export(a.Name.Value, s.vars[a.Name.Value].Str)
		}
	}
	return s.run(args, stdin)
}
