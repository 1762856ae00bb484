// Package vanished finds the mentions of a name whose last trace a change removes. The
// tree before the change shows that the name was ours, so no owner need be resolved, and
// it works in every language of the lexer.
package vanished

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/syntax"
)

// RuleName names the rule whose proof is the tree before a change.
const RuleName = "removed-name"

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{claim.NewRule(detect.Rule{
		Name: RuleName, Severity: detect.High,
		Summary: "A page mentions a name whose last trace the change removes from the source.",
		Doc: "It runs with `--staged` and `--since`. The name may be a symbol or parameter in any of the twelve languages, or a flag, " +
			"subcommand, environment variable, configuration key or task. The tree before the change must declare it outside " +
			"tests and examples. A symbol must have two words or more, and a private one is low. " +
			"Any other string of two words or more counts, at medium, if the change renames it to one that shares a word.\n\n" +
			"If the change renames `send_file` to `stream_file`, every span, example, heading, table and link label that still has " +
			"`send_file` is a finding, and `--fix` rewrites it. A name that an example declares is the reader's own, unless the example " +
			"overrides it in a subclass or sets it as a key of a configuration file.",
		Abstains: []*detect.Reason{claim.ReadersOwn, claim.OtherPackage},
	}, mentionsOf, judge)}
}

func judge(page *claim.Page, m mention) claim.Ruling {
	c := changeOf(page.Repository)
	if c.survives()[m.Text] {
		return claim.NotOne()
	}
	was := c.suspects[m.Text]
	view := examples.ViewOf(page)
	_, imported := view.Foreign(m.Text)
	switch {
	case imported, view.ForeignReceiver(m.Line, m.Text), isPassedToAnother(page.Index, m):
		return claim.Abstain(claim.OtherPackage)
	case view.Overrides(m.Text), m.isMember():
	case view.Declares(m.Text) && !isQuoted(page, was) && !isSetting(page, m) && !isInherited(page, was):
		return claim.Abstain(claim.ReadersOwn)
	}
	fault := claim.Fault{
		Category: claim.MissingSymbol, Subject: m.Text, Summary: "Nothing is named " + m.Text + " any more",
		Proof: []claim.Proof{was.removal()},
	}
	switch was.sort {
	case private:
		fault.Severity = detect.Low
	case quoted:
		fault.Severity = detect.Medium
	}
	return claim.False(fault)
}

// isQuoted reports whether the page's own declaration of the name copies the one that is gone.
func isQuoted(page *claim.Page, was site) bool {
	const (
		reach      = 5 // lines
		convincing = 2 // words in common, besides the name and the language's own
	)
	ours := namesIn(was.file.Language, was.file.Lines(was.line, was.line+reach))
	for _, b := range page.Document().Blocks {
		if !strings.Contains(b.Text, was.name) {
			continue
		}
		lines := strings.Split(b.Text, "\n")
		for _, d := range declaredInCode(was.file.Language, []byte(b.Text)) {
			if d.name != was.name || !syntax.LanguageNamed(b.Lang).IsCode() {
				continue
			}
			theirs := namesIn(was.file.Language, strings.Join(lines[d.line-1:min(len(lines), d.line+reach)], "\n"))
			common := slices.DeleteFunc(slices.Clone(theirs), func(name string) bool { return name == was.name || !slices.Contains(ours, name) })
			if len(common) >= convincing && 3*len(common) >= len(theirs) {
				return true
			}
		}
	}
	return false
}

// isPassedToAnother reports whether the mention is a flag on a command line that names nothing of the repository's.
func isPassedToAnother(x *index.Index, m mention) bool {
	command, isFlag := strings.CutSuffix(m.lead, "--")
	command = strings.TrimLeft(command, "$> \t")
	if !isFlag || !m.inCode || command == "" || strings.HasPrefix(command, "-") {
		return false
	}
	own := index.Shared(x, ownNames)
	for word := range source.Split(command) {
		if own[strings.ToLower(word)] {
			return false
		}
	}
	return true
}

// programNames are the words by which a command line may call the repository's programs.
type programNames map[string]bool

// ownNames takes them from the names of its folders and source files, and from its top manifests' first lines.
func ownNames(x *index.Index) programNames {
	const head = 1024 // bytes
	names := programNames{}
	add := func(text string) {
		for word := range source.Split(strings.ToLower(text)) {
			names[word] = true
		}
	}
	add(path.Base(x.Root()))
	for _, f := range x.Files() {
		switch {
		case f.Language.IsCode() && x.AuditsPath(f):
			add(strings.TrimSuffix(f.Path, path.Ext(f.Path)))
		case slices.Contains([]string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml", "pom.xml"}, f.Path):
			for line := range strings.Lines(string(f.Peek()[:min(head, len(f.Peek()))])) {
				if strings.Contains(line, "name") || strings.HasPrefix(line, "module ") || strings.Contains(line, "artifactId") {
					add(line)
				}
			}
		}
	}
	return names
}
