package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"audit/internal/app/pipeline"
)

func hookCommand(place *place) *cobra.Command {
	return group("hook", "Install or remove the pre-commit hook", installCommand(place), &cobra.Command{
		Use: "uninstall", Short: "Take this workspace out of the hook that `audit hook install` wrote", Args: cobra.NoArgs,
		RunE: inWorkspace(place, uninstallHook),
	})
}

func installCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "install [PATH...]", Short: "Audit the staged changes before each commit",
		Long: "Install a pre-commit hook that runs `audit " + hookFlags + "`, with the flags\n" +
			"and paths given here. Run it in each workspace that the hook is to audit, and again\n" +
			"to change the flags. It honours core.hooksPath and never replaces another hook.",
		Example: "  audit hook install\n  audit hook install --family doc-drift --fail-on high\n  audit hook install --workspace services/api",
	}
	var f auditFlags
	f.register(cmd)
	for _, implied := range []string{"staged", "since", "only-actionable", "all", "no-write"} {
		_ = cmd.Flags().MarkHidden(implied)
	}
	global := cmd.Flags().Bool("global", false, "agree to write to a core.hooksPath that all your repositories share")
	cmd.RunE = inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, paths []string) error {
		if cmd.Flags().Changed("since") {
			return errors.New("the hook audits what is staged, so it takes no --since")
		}
		if _, err := findHook(ctx, w); err != nil {
			return err
		}
		// A mistake must show now, and not stop the next commit.
		_, badFormat := parseOutputs(f.formats)
		if err := errors.Join(f.check(cmd), badFormat, pipeline.CheckFamilies(f.Families)); err != nil {
			return err
		}
		words, err := hookWords(w, cmd.Flags(), paths)
		if err != nil {
			return err
		}
		return installHook(ctx, w, words, *global)
	})
	return cmd
}

// hookWords returns the flags and paths that were typed, as the hook is to pass them on.
func hookWords(w *pipeline.Workspace, flags *pflag.FlagSet, paths []string) (words []string, err error) {
	locate := func(typed string) (string, error) {
		name, err := w.Locate(typed)
		return fromTop(w, filepath.Join(w.Root, name)), err
	}
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch flag.Name {
			case "workspace", "global", "staged", "only-actionable", "all":
				continue
			case "ledger":
				value = fromTop(w, value)
			case "doc", "code", "doc-map":
				if name, err := locate(value); err == nil {
					value = name
				}
			}
			switch {
			case flag.NoOptDefVal == "":
				words = append(words, "--"+flag.Name, value)
			case value == flag.NoOptDefVal:
				words = append(words, "--"+flag.Name)
			default:
				words = append(words, "--"+flag.Name+"="+value)
			}
		}
	})
	for _, typed := range paths {
		name, err := locate(typed)
		if err != nil {
			return nil, err
		}
		words = append(words, "./"+name) // or it might be taken for a subcommand
	}
	return words, nil
}

func installHook(ctx context.Context, w *pipeline.Workspace, words []string, global bool) error {
	h, err := findHook(ctx, w)
	if err != nil {
		return err
	}
	quoted := []string{hookArguments(w)}
	for _, word := range words {
		quoted = append(quoted, pipeline.ShellWord(word))
	}
	arguments := strings.Join(quoted, " ")
	audits, ours := h.audits()
	switch m := h.manager; {
	case m != nil && m.active:
		entry := strings.ReplaceAll(fmt.Sprintf("\n"+m.entry, arguments), "\n", "\n  ")
		return fmt.Errorf("%s runs this repository's hooks, and they were left alone; add this to %s:%s", m.name, w.Display(m.file), entry)
	case h.exists && !ours:
		return fmt.Errorf("%s is another hook, and was left alone; add this line to it:\n  audit %s || exit", h.file, arguments)
	}
	if err := mayShare(ctx, w, h, global); err != nil {
		return err
	}
	if i := auditOf(w, audits); i >= 0 {
		audits[i] = arguments
	} else {
		audits = append(audits, arguments)
	}
	if err := h.write(audits); err != nil {
		return err
	}
	say("Installed %s: each commit now runs `audit %s`.", w.Display(h.file), strings.Join(audits, "` and `audit "))
	say("Skip it once with `git commit --no-verify`; remove it with `audit hook uninstall`.")
	return nil
}

// mayShare fails if the hook would run in the user's other repositories too, and they have not agreed to that.
func mayShare(ctx context.Context, w *pipeline.Workspace, h hook, agreed bool) error {
	if !filepath.IsAbs(fromTop(w, h.file)) || !w.Repo.HooksAreShared(ctx) {
		return nil
	}
	shared := "core.hooksPath makes " + h.file + " the hook of all your repositories"
	const ownHooks = "give this one its own with `git config core.hooksPath .git/hooks`"
	if w.Root != w.Repo.Root {
		return fmt.Errorf("%s, and the others lack this workspace; %s", shared, ownHooks)
	}
	if agreed || isTerminal(os.Stdin) && (prompter{ctx, bufio.NewReader(os.Stdin)}).confirm(shared+". Audit commits in all of them?") {
		return nil
	}
	return fmt.Errorf("%s, so nothing was written; agree with `audit hook install --global`, or %s", shared, ownHooks)
}

func uninstallHook(ctx context.Context, w *pipeline.Workspace, _ []string) error {
	h, err := findHook(ctx, w)
	if err != nil {
		return err
	}
	audits, ours := h.audits()
	switch i := auditOf(w, audits); {
	case h.manager != nil && h.manager.active:
		return fmt.Errorf("%s runs this repository's hooks; take audit out of %s by hand", h.manager.name, w.Display(h.manager.file))
	case !h.exists:
		say("There is no pre-commit hook to remove.")
		return nil
	case !ours:
		return fmt.Errorf("%s is not as `audit hook install` writes it, and was left alone; edit it by hand", h.file)
	case i >= 0:
		audits = slices.Delete(audits, i, i+1)
	case w.Root == w.Repo.Root:
		audits = nil // at the top, and not a workspace of the hook's: all are meant
	default:
		say("%s does not audit this workspace.", w.Display(h.file))
		return nil
	}
	if len(audits) > 0 {
		if err = h.write(audits); err == nil {
			say("Took this workspace out of %s, which still runs `audit %s`.", w.Display(h.file), strings.Join(audits, "` and `audit "))
		}
		return err
	}
	if err = os.Remove(h.file); err == nil {
		say("Removed %s.", w.Display(h.file))
	}
	return err
}
