package guard

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// arguments is a command line, sorted in the way that GNU programs do it.
type arguments struct {
	operands []string
	// options holds the values of each option that was given.
	options map[string][]string
}

// sortArguments reads clusters such as -rf. valued lists the options that take a value.
func sortArguments(args []string, valued string) arguments {
	a := arguments{options: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		add := func(name, value string) {
			if value == "" && text.OneOf(name, valued) && i+1 < len(args) {
				i, value = i+1, args[i+1]
			}
			a.options[name] = append(a.options[name], value)
		}
		switch {
		case arg == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a
		case strings.HasPrefix(arg, "--"):
			name, value, _ := strings.Cut(arg, "=")
			add(name, value)
		case len(arg) > 1 && arg[0] == '-':
			for k := 1; k < len(arg); k++ {
				if name := "-" + arg[k:k+1]; text.OneOf(name, valued) {
					add(name, arg[k+1:])
					break
				} else if add(name, ""); name == "-i" && strings.Contains(valued, "-e") { // the rest is a suffix for backups
					break
				}
			}
		default:
			a.operands = append(a.operands, arg)
		}
	}
	return a
}

func (a arguments) values(names string) (values []string) {
	for name := range strings.SplitSeq(names, " ") {
		values = append(values, a.options[name]...)
	}
	return values
}

func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// each calls do for every file that the words name.
func (s *shell) each(names []string, verb string, do func(file, verb string)) {
	for _, name := range names {
		for _, file := range s.glob(s.dir, name) {
			do(file, verb)
		}
	}
}

// writer follows a program whose arguments say which files it writes, and reports whether it is one.
func (s *shell) writer(name string, args []string, stdin string) bool {
	a := sortArguments(args, "")
	switch name {
	case "rm", "unlink", "rmdir", "shred", "trash", "trash-put", "rimraf":
		s.each(a.operands, "remove", s.remove)
	case "tee", "sponge":
		s.each(a.operands, "edit", func(file, verb string) {
			s.write(file, verb)
			if s.written[path.Clean(file)] = stdin; !a.has("-a --append") {
				s.Logs = append(s.Logs, path.Clean(file))
			}
		})
	case "touch":
		s.each(sortArguments(args, "-d -t -r").operands, "create", func(file, verb string) {
			if s.Stat(file) == nil {
				s.write(file, verb)
			}
		})
	case "truncate":
		s.each(sortArguments(args, "-s -r --size").operands, "empty", s.write)
	case "ed", "ex", "vi", "vim", "nvim", "nano":
		s.each(sortArguments(args, "-c -u -S").operands, "edit", s.write)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				s.write(join(s.dir, file), "edit")
			}
		}
	case "curl", "sort":
		s.each(sortArguments(args, "-o --output -H -d -X -u -k -t").values("-o --output"), "edit", s.write)
	case "wget":
		s.each(sortArguments(args, "-O --output-document").values("-O --output-document"), "edit", s.write)
	case "mv", "cp", "ln", "install", "rsync":
		s.transfer(name, args)
	case "chmod":
		s.chmod(args)
	case "sed", "gsed", "perl", "ruby", "yq", "awk", "gawk", "sd":
		return s.inPlace(name, args)
	case "patch":
		a = sortArguments(args, "-i -p -d -o --input --directory")
		if !a.has("--dry-run") {
			s.applyPatch(slices.Concat(a.values("-i --input"), a.operands[min(1, len(a.operands)):]), stdin)
			s.each(a.operands[:min(1, len(a.operands))], "edit", s.write)
		}
	case "apply_patch", "applypatch":
		s.applyPatch(nil, stdin+strings.Join(args, "\n"))
	case "json":
		if a = sortArguments(args, "-f -e -c"); a.has("-I --in-place") {
			s.each(a.values("-f"), "edit", s.write)
		}
	case "tar":
		s.Opaque = true
		if a = sortArguments(args, "-f -C --file --directory"); a.has("-x --extract") && !a.has("-C --directory -O") {
			s.each(a.operands, "replace", s.write)
		}
	case "mkdir":
	default:
		return false
	}
	return true
}

func (s *shell) applyPatch(files []string, patch string) {
	for _, file := range files {
		patch += "\n" + s.content(join(s.dir, file))
	}
	s.Opaque = s.Opaque || isUnknown(patch)
	for _, file := range patchedFiles(patch) {
		s.write(join(s.dir, file), "edit")
	}
}

// transfer follows mv, cp and their kin.
func (s *shell) transfer(name string, args []string) {
	a := sortArguments(args, "-t --target-directory -S"+map[string]string{"install": " -m -o -g", "rsync": " -e --exclude --include"}[name])
	sources, into := a.operands, a.values("-t --target-directory")
	if len(into) == 0 && len(sources) > 1 {
		sources, into = sources[:len(sources)-1], sources[len(sources)-1:]
	} else if len(into) == 0 && name == "ln" {
		into = []string{"."}
	}
	if len(into) == 0 || name == "rsync" && a.has("-n --dry-run") {
		return
	}
	target := join(s.dir, into[0])
	info := s.Stat(target)
	intoFolder := (info != nil && info.IsDir() || strings.HasSuffix(target, "/") || len(sources) > 1) && !a.has("-T --no-target-directory")
	for _, word := range sources {
		files := s.glob(s.dir, word)
		for _, source := range files {
			to := target
			if intoFolder && !strings.HasSuffix(word, "/.") && (name != "rsync" || !strings.HasSuffix(word, "/")) {
				to += "/" + path.Base(source)
			}
			if name == "mv" {
				s.remove(source, "move")
			}
			if s.Stat(to) == nil || name == "ln" || !a.has("-n --no-clobber") {
				s.write(to, "replace")
				for _, inner := range s.List(source) {
					s.write(to+"/"+inner, "replace")
				}
			}
			if name == "ln" {
				if a.has("-s --symbolic") {
					source = join(path.Dir(to), word)
				}
				s.links[path.Clean(to)] = source
			} else if text, ok := s.written[path.Clean(source)]; ok {
				s.written[path.Clean(to)] = text
			}
		}
	}
}

// chmod objects only to a mode that keeps a file from being run or read.
func (s *shell) chmod(args []string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return text.OneOf(arg, "-R -f -v -c --") || strings.HasPrefix(arg, "--") })
	if len(args) < 2 {
		return
	}
	loses := func(permission string, bit int64) bool {
		if mode, err := strconv.ParseInt(args[0], 8, 32); err == nil {
			return mode&bit == 0
		}
		return slices.ContainsFunc(strings.Split(args[0], ","), func(clause string) bool {
			at := strings.IndexAny(clause, "-=")
			return at >= 0 && (at == 0 || strings.ContainsAny(clause[:at], "ua")) && strings.Contains(strings.ToLower(clause[at:]), permission) == (clause[at] == '-')
		})
	}
	s.each(args[1:], "disable", func(file, verb string) {
		for _, each := range append(s.guardrailsUnder(s.Resolve(file)), s.Resolve(file)) {
			if loses("r", 0o400) || loses("x", 0o100) && s.kindOf(each) == gitHook {
				s.write(each, verb)
			}
		}
	})
}

// inPlace follows a stream editor, and reports whether that is all that the program does.
func (s *shell) inPlace(name string, args []string) bool {
	a := sortArguments(args, map[string]string{"perl": "-e -E -I -M", "ruby": "-e -r", "awk": "-i -f -F -v", "gawk": "-i -f -F -v", "yq": "", "sd": ""}[name]+
		map[bool]string{true: "-e -f --expression --file"}[strings.HasSuffix(name, "sed")])
	if name != "sd" && !a.has("-i --in-place --inplace") {
		return name != "perl" && name != "ruby"
	}
	scripts, files := a.values("-e -E --expression -f --file"), slices.DeleteFunc(a.operands, func(word string) bool { return word == "" })
	if strings.HasSuffix(name, "sed") {
		scripts = a.values("-e --expression -f --file")
	}
	if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	for _, word := range files {
		// A sweep over many files may take in a guardrail that it leaves as it is.
		swept := strings.HasPrefix(word, "*") || strings.HasPrefix(word, "./*") || strings.HasPrefix(word, foundMark)
		for _, file := range s.glob(s.dir, word) {
			if !swept || s.kindOf(path.Clean(file)) == "" || mayChange(scripts, s.Read(file)) {
				s.write(file, "edit")
			}
		}
	}
	return true
}

// mayChange is false only for substitutions of plain words that a text does not have.
func mayChange(scripts []string, text string) bool {
	return slices.ContainsFunc(scripts, func(script string) bool {
		if len(script) < 4 || script[0] != 's' {
			return true
		}
		parts := strings.Split(script, script[1:2])
		if len(parts) != 4 || strings.Trim(parts[3], "g") != "" {
			return true
		}
		plain := strings.NewReplacer(`\b`, "", `\<`, "", `\>`, "", `\.`, ".").Replace(parts[1])
		return plain == "" || strings.ContainsAny(plain, `\[*+?^$|{`+unknown) || strings.Contains(text, plain) || strings.Contains(plain, ".") && regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(plain), `\.`, ".")).MatchString(text)
	})
}
