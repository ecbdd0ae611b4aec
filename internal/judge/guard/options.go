package guard

import "strings"

// optionTable describes the options of a git subcommand. In both lists, an option that ends in "="
// needs a value, and one that ends in "?" takes one only when it is attached.
type optionTable struct {
	// short gives each letter with its long name, if the guard needs that, as in "n:no-verify".
	short, long string
}

func optionsOf(subcommand string) optionTable {
	switch subcommand {
	case "commit":
		return optionTable{"n:no-verify m= F= C= c= t= U= u? S?", "verify verbose dry-run message= file= author= date= reedit-message= reuse-message= fixup= squash= template= cleanup= trailer= " +
			"pathspec-from-file= pathspec-file-nul unified= inter-hunk-context= reset-author signoff status short edit amend all allow-empty allow-empty-message only include interactive patch quiet"}
	case "push":
		return optionTable{"n:dry-run f:force d:delete o=", "verify verbose dry-run force force-with-lease force-if-includes follow-tags mirror all branches tags delete prune porcelain progress " +
			"repo= receive-pack= exec= push-option= recurse-submodules= set-upstream signed atomic quiet"}
	case "merge":
		return optionTable{"m= F= s= X= S?", "verify verify-signatures verbose message= file= strategy= strategy-option= cleanup= into-name= abort quit squash stat signoff"}
	case "pull":
		return optionTable{"r:rebase s= X= o= S? j?", "verify verify-signatures verbose rebase strategy= strategy-option= cleanup= depth= deepen= upload-pack= server-option= squash stat recurse-submodules"}
	case "rebase":
		return optionTable{"x:exec= s= X= C= S? r?", "verify verbose exec= onto= strategy= strategy-option= whitespace= empty= abort quit skip stat signoff"}
	}
	return optionTable{"n:no-verify C= p= S?", "verify whitespace= directory= exclude= include= patch-format= resolvemsg= quoted-cr= empty= abort quit"}
}

// option is one that is in force, with how it was written.
type option struct{ written, value string }

type options struct {
	given    map[string]option
	operands []string
}

func (o options) has(name string) bool {
	_, ok := o.given[name]
	return ok
}

func (o options) value(name string) string { return o.given[name].value }

// set applies an option. The last of an option and its opposite wins.
func (o options) set(name string, given option) {
	if positive, negated := strings.CutPrefix(name, "no-"); negated {
		delete(o.given, positive)
	}
	delete(o.given, "no-"+name)
	o.given[name] = given
}

// parseOptions reads arguments as git does: clusters, values, and any prefix that names one option.
func parseOptions(subcommand string, args []string) options {
	table, o := optionsOf(subcommand), options{given: map[string]option{}}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch {
		case arg == "--" || arg == "--end-of-options":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case arg == "-h" || arg == "--help":
			o.set("help", option{})
		case strings.HasPrefix(arg, "--"):
			written, value, attached := strings.Cut(arg[2:], "=")
			name, valued := table.complete(written)
			if valued && !attached {
				value = next()
			}
			o.set(name, option{arg, value})
		case len(arg) > 1 && arg[0] == '-':
			for k := 1; k < len(arg); k++ {
				name, takes := table.letter(arg[k])
				value := map[bool]string{true: arg[k+1:]}[takes != 0]
				if takes == '=' && value == "" {
					value = next()
				}
				if o.set(name, option{"-" + arg[k:k+1], value}); takes != 0 {
					break
				}
			}
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

func (t optionTable) letter(c byte) (name string, takes byte) {
	for entry := range strings.SplitSeq(t.short, " ") {
		if entry[0] == c {
			if last := entry[len(entry)-1]; last == '=' || last == '?' {
				entry, takes = entry[:len(entry)-1], last
			}
			_, name, _ = strings.Cut(entry, ":")
		}
	}
	return name, takes
}

// complete returns the long option that a prefix stands for, or "" when it fits none or several.
func (t optionTable) complete(written string) (name string, valued bool) {
	fits := 0
	for entry := range strings.SplitSeq(t.long, " ") {
		positive, needs := strings.CutSuffix(entry, "=")
		for _, full := range []string{positive, "no-" + positive} {
			if full == written {
				return full, needs && full == positive
			} else if strings.HasPrefix(full, written) {
				fits, name, valued = fits+1, full, needs && full == positive
			}
		}
	}
	if fits != 1 {
		return "", false
	}
	return name, valued
}
