package links

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	pathShape = pattern.Lazy(`^(?:\./)?((?:[\w.@-]+/)+[\w-][\w.-]*\.[a-z]{1,4})(?::\d+)?$`)
	// Words that make a path an example, or a file that is yet to be.
	imagined = pattern.Lazy(`(?i)\b(?:creat|add|new|generat|writ|produc|output|cop[iy]|sav|nam|mov|put|plac|emit|buil[dt]|e\.g|for (?:example|instance)|such as|like|if |your|upstream|repo\b|→|->)|submodule|仓库|例如|新建|创建|添加|生成`)
)

// guidesContributors reports whether the page's paths are the repository's. Those in a
// manual are more often the reader's.
func guidesContributors(page string) bool {
	name := strings.ToLower(path.Base(page))
	return slices.ContainsFunc([]string{"agents.", "claude.", "gemini.", "copilot-instructions.", "contributing", "architecture.", "hacking."}, func(start string) bool {
		return strings.HasPrefix(name, start)
	})
}

// spelledPaths reports the files that code spans name and that have moved or gone.
func (v visit) spelledPaths() []claim.Fault {
	if !guidesContributors(v.page.Path) {
		return nil
	}
	var faults []claim.Fault
	sound := 0
	blocks := v.page.Document().Blocks
	for i := range blocks {
		for in := range blocks[i].Inlines() {
			for _, span := range in.Spans {
				switch match := pathShape().FindStringSubmatch(span.Text); {
				case match == nil || span.Linked:
				case v.isSomewhere(match[1]):
					sound++
				case !imagined().MatchString(in.Text[:span.Offset]):
					faults = append(faults, v.missingPath(match[1], span)...)
				}
			}
		}
	}
	if sound < len(faults) {
		return nil // the page is about another tree
	}
	return faults
}

// isSomewhere reports whether the path exists from any folder.
func (v visit) isSomewhere(name string) bool {
	return slices.ContainsFunc(v.byName()[stem(name)], func(known string) bool { return strings.HasSuffix("/"+known, "/"+name) }) ||
		v.index.File(path.Join(path.Dir(v.page.Path), name)) != nil
}

func (v visit) missingPath(name string, span document.Span) []claim.Fault {
	top, _, _ := strings.Cut(name, "/")
	home := path.Dir(v.page.Path)
	if !v.index.IsDir(path.Join(home, top)) {
		home = "."
	}
	wanted := path.Join(home, name)
	if top == "." || top == ".." || !v.index.IsDir(path.Join(home, top)) || v.hidden(wanted) || slices.ContainsFunc(strings.Split(name, "/"), isStandIn) {
		return nil
	}
	fault := claim.Fault{
		Page: v.page, Line: span.Line, Category: claim.BrokenLink, Subject: name, Old: name, Summary: "The path " + name + " names no file",
		Proof: []claim.Proof{{Says: "the repository has no " + wanted}}, Proposal: "Name a file that exists, or remove the passage.",
	}
	if meant, sure := v.successor(wanted); meant != "" {
		fault.New, fault.Sure, fault.Proposal = strings.TrimPrefix(meant, home+"/"), sure, ""
		fault.Proof = []claim.Proof{{Path: meant, Says: "exists, and " + wanted + " does not"}}
	} else if !v.index.IsDir(path.Dir(wanted)) {
		return nil
	}
	return []claim.Fault{fault}
}
