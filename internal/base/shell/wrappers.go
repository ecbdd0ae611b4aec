package shell

// Wrapper gives, for a program that runs another, its options that take a value and the
// number of operands before the other's name.
func Wrapper(name string) (valued string, operands int, ok bool) {
	switch name {
	case "command", "builtin", "nohup", "setsid", "caffeinate", "unbuffer", "chronic", "noglob", "busybox":
	case "exec":
		valued = "-a"
	case "time":
		valued = "-f -o --format --output"
	case "sudo", "doas":
		valued = "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir"
	case "nice", "ionice", "stdbuf":
		valued = "-n -c -i -o -e --adjustment --class"
	case "watch":
		valued = "-n --interval"
	case "timeout", "gtimeout":
		valued, operands = "-k -s --kill-after --signal", 1
	case "flock":
		valued, operands = "-w -E --timeout", 1
	case "taskset", "chrt":
		operands = 1
	case "env", "cross-env":
		valued = "-u -C -S --unset --chdir --split-string"
	case "npx", "bunx", "pnpx", "uvx":
		valued = "-p -c --package --call --from --with --python"
	default:
		return "", 0, false
	}
	return valued, operands, true
}
