// Package commands checks what a document tells its reader to type: the flags and
// subcommands of the repository's own programs, its tasks, and its environment variables.
package commands

import (
	"slices"

	"audit/detect/docdrift/internal/claim"
)

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{
		subcommandRule(),
		commandFlagRule(),
		misplacedFlagRule(),
		listedFlagRule(),
		proseFlagRule(),
		flagDefaultRule(),
		undocumentedFlagRule(),
		taskRule(),
		variableRule(),
	}
}

// isStandIn reports whether the name stands for any other, as in "ship COMMAND --flag".
func isStandIn(name string) bool {
	if claim.Placeholder(name) {
		return true
	}
	// These are the words of a syntax summary, and of a demonstration of the error message.
	generic := []string{
		"flag", "flags", "option", "options", "opt", "arg", "args", "command", "cmd", "subcommand",
		"target", "script", "task", "recipe", "name", "unknown", "invalid", "x",
	}
	return !slices.ContainsFunc(claim.Words(name), func(word string) bool { return !slices.Contains(generic, word) })
}

// most reports whether part is at least two thirds of the whole: the share from which
// a list of names is taken to be about the owner that has them.
func most(part, whole int) bool { return 3*part >= 2*whole }
