package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// Effect is the most that a command is known to do.
type Effect uint8

// The effects.
const (
	Unknown     Effect = iota // any program: a grant can cover it
	Prints                    // touches no file
	Reads                     // only reads what its arguments name
	Writes                    // writes what its arguments name
	Wraps                     // runs another command
	Destructive               // deletes, or discards uncommitted work
)

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// Name returns the program without its folder.
func (p Part) Name() string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(p.Args[0])), ".exe")
}

// has reports whether one of the options is given. A short one may stand in a
// cluster, and a long one may be abbreviated or have a value.
func (p Part) has(options string) bool {
	return slices.ContainsFunc(p.Args[1:], func(arg string) bool {
		arg, _, _ = strings.Cut(arg, "=")
		long := strings.HasPrefix(arg, "--")
		return slices.ContainsFunc(strings.Fields(options), func(option string) bool {
			if len(option) == 2 && option[0] == '-' {
				return !long && strings.HasPrefix(arg, "-") && strings.Contains(arg, option[1:])
			}
			return arg == option || long && len(arg) > 2 && strings.HasPrefix(option, arg)
		})
	})
}

// Effect classifies the command.
func (p Part) Effect() Effect {
	effect := p.effect()
	// ./ls is the repository's program, and a variable can make any program load code.
	if (effect == Prints || effect == Reads) && (p.Args[0] != p.Name() || len(p.Assigns) > 0) {
		return Unknown
	}
	return effect
}

func (p Part) effect() Effect {
	switch name := p.Name(); {
	case among(name, "rm rmdir unlink shred dd truncate wipefs fdisk parted kill pkill killall shutdown reboot halt poweroff del erase rd format"),
		strings.HasPrefix(name, "mkfs"), among(name, "chmod chown chgrp") && p.has("-R --recursive"),
		name == "find" && p.has("-delete"), name == "rsync" && p.has("--delete --remove-source-files"):
		return Destructive
	case among(name, "env sudo doas su xargs eval exec command builtin source . alias trap pushd popd nice ionice nohup setsid stdbuf time timeout watch"),
		among(name, "sh bash dash ash zsh ksh fish csh busybox cmd powershell pwsh ssh chroot flock parallel script strace unshare"),
		name == "find" && p.has("-exec -execdir -ok -okdir"), p.inline():
		return Wraps
	case name == "git":
		return p.git()
	case among(name, "sed awk gawk mawk"):
		return p.filter()
	case among(name, "cp mv ln tee touch mkdir chmod chown install"):
		return Writes
	case among(name, "echo pwd true false whoami uname which basename dirname seq"), name == "printf" && !p.has("-v"), name == "date" && len(p.Args) == 1,
		name == "go" && len(p.Args) == 2 && p.Args[1] == "version":
		return Prints
	case p.onlyReads():
		return Reads
	}
	return Unknown
}

// inline reports whether an interpreter is given its program on the command line.
func (p Part) inline() bool {
	if !among(strings.TrimRight(p.Name(), "0123456789."), "python node perl ruby php bun deno") {
		return false
	}
	end := 1 + slices.IndexFunc(p.Args[1:], func(arg string) bool { return arg == "-m" || !strings.HasPrefix(arg, "-") })
	if end == 0 {
		return slices.Contains(p.Args, "-") || len(p.Args) == 1 || p.has("-c -e --eval")
	}
	return Part{Args: p.Args[:end]}.has("-c -e -E -p --eval --print") || p.Args[end] == "eval"
}

func (p Part) onlyReads() bool {
	switch name := p.Name(); name {
	case "find":
		return !p.has("-fprint -fprint0 -fprintf -fls -files0-from")
	case "sort":
		return !p.has("-o --output --compress-program --files0-from")
	case "rg":
		return !p.has("--pre --hostname-bin -z --search-zip -L --follow")
	case "grep", "egrep", "fgrep":
		return !p.has("-R --dereference-recursive")
	case "uniq": // its second operand is where it writes
		return len(slices.DeleteFunc(slices.Clone(p.Args[1:]), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })) < 2 && !slices.Contains(p.Args, "--")
	default:
		return among(name, "cd ls cat head tail wc cut tr nl stat du diff cmp test [ tac rev comm paste fold column od realpath readlink")
	}
}

// Searches reports whether the command prints the content of files that it does not name.
func (p Part) Searches() bool {
	name := p.Name()
	return among(name, "rg ag ack diff") || among(name, "grep egrep fgrep") && p.has("-r -R -d --recursive --dereference-recursive --directories") ||
		name == "git" && slices.Contains(p.Args, "grep") && p.Effect() != Reads // else [Shell.Reveals] can tell
}

func (p Part) git() Effect {
	args := p.Args[1:]
	for len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 || args[0] == "--version" {
		return Prints
	}
	sub := Part{Args: args}
	switch name := args[0]; {
	case strings.HasPrefix(name, "-"), among(name, "config bisect submodule difftool mergetool filter-branch"), name == "rebase" && sub.has("-x --exec"):
		return Wraps // -c and its like name programs for git to run
	case sub.discards():
		return Destructive
	case name != "cat-file" && sub.has("--output --ext-diff --textconv --open-files-in-pager -O --no-index"),
		name == "cat-file" && sub.has("--batch --batch-command --filters --textconv"):
		return Wraps
	case among(name, "status diff log show blame ls-files rev-parse shortlog describe grep"),
		among(name, "cat-file ls-tree diff-tree diff-index diff-files whatchanged rev-list merge-base stash"), // stash only lists or shows by now
		name == "branch" && (len(args) == 1 || len(args) == 2 && among(args[1], "-a -r -v -vv --list --show-current")):
		return Reads
	}
	return Unknown
}

// discards reports whether one of git's subcommands can lose work.
func (p Part) discards() bool {
	switch name := p.Args[0]; name {
	case "checkout":
		return len(p.Args) != 3 || p.Args[1] != "-b"
	case "reset":
		return p.has("--hard --merge --keep")
	case "stash":
		return len(p.Args) == 1 || !among(p.Args[1], "list show")
	case "push":
		return p.has("-f -d --force --force-with-lease --delete --mirror --prune") ||
			slices.ContainsFunc(p.Args, func(arg string) bool { return strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, ":") })
	case "branch", "tag", "switch", "mv":
		return p.has("-d -D -f -M -C --delete --force --discard-changes")
	case "merge", "rebase", "cherry-pick", "revert", "am":
		return p.has("--abort --skip")
	default:
		return among(name, "restore clean rm gc prune reflog update-ref read-tree checkout-index worktree")
	}
}

// Prefix returns the words that a grant for the command would name: the program,
// and its subcommand or script if it takes one.
func (p Part) Prefix() []string {
	name, n := strings.TrimRight(p.Name(), "0123456789."), 1
	if among(name, "git go cargo npm pnpm yarn bun npx deno make just uv pip poetry docker kubectl gh dotnet mvn gradle python node ruby perl php audit") {
		n = 2
	}
	if len(p.Args) > 2 && n == 2 && among(p.Args[1], "run exec tool mod -m") {
		n = 3
	}
	return p.Args[:min(n, len(p.Args))]
}
