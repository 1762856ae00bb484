package links

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var (
	// pathShape is a file's path, perhaps with a line number, or a folder's with its final slash.
	pathShape = pattern.Lazy(`^(?:@?\./)?((?:[\w.@-]+/)+[\w-][\w.-]*\.[a-z]{1,4}|(?:[\w.@-]+/){2,})(?::\d+)?$`)
	// imagined finds the words that make a path an example, or a file that is yet to be.
	imagined = pattern.Lazy(`(?i)\b(?:creat|add|new|generat|writ|produc|output|cop[iy]|sav|nam|mov|put|plac|emit|buil[dt]|` +
		`e\.g|for (?:example|instance)|such as|like|if |your|upstream|repo\b)|→|->|submodule|仓库|例如|新建|创建|添加|生成`)
	// produced finds the same after the path.
	produced = pattern.Lazy(`(?i)^[^.\n]{0,20}\b(?:generated|created|written|produced|(?:git-?)?ignored|if (?:it exists|present))\b`)
)

// spelledPath is a claim that a path which a page spells out is one of the repository's.
type spelledPath struct {
	claim.Claim
	before, after string // the rest of its paragraph or cell
}

// guidesContributors reports whether the page's paths are the repository's. Those in a
// manual are more often the reader's.
func guidesContributors(page string) bool {
	name := strings.ToLower(path.Base(page))
	starts := []string{"contributing", "architecture.", "hacking."}
	return syntax.IsAgentFile(page) || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

func readPaths(page *claim.Page) []spelledPath {
	if page.Content != nil || !guidesContributors(page.Path) {
		return nil
	}
	return claim.Once(page, spelledPaths)
}

func spelledPaths(page *claim.Page) []spelledPath {
	var paths []spelledPath
	blocks := page.Document().Blocks
	for i := range blocks {
		for in := range blocks[i].Inlines() {
			for _, span := range in.Spans {
				if match := pathShape().FindStringSubmatch(span.Text); match != nil && !span.Linked {
					name := match[1]
					if syntax.IsAgentFile(page.Path) && importsPath(page, name) {
						name = name[1:]
					}
					end := min(len(in.Text), span.Offset+len(span.Text)+len("``"))
					paths = append(paths, spelledPath{placeIn(span, name), in.Text[:span.Offset], in.Text[end:]})
				}
			}
		}
	}
	// Cursor's rules link to a file from the project's root.
	for _, link := range page.Document().Links {
		if name, ok := strings.CutPrefix(link.Target, "mdc:"); ok && pathShape().MatchString(name) {
			paths = append(paths, spelledPath{Claim: claim.Claim{Line: link.Line, Text: name}})
		}
	}
	return paths
}

// importsPath reports whether an @ leads one of the repository's folders, as it does to have an agent load a file.
func importsPath(page *claim.Page, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return len(top) > 1 && top[0] == '@' && page.Index.IsDir(top[1:])
}

func placeIn(span document.Span, text string) claim.Claim {
	c := claim.Claim{Line: span.Line, Text: text}
	if span.Column > 0 {
		c.Column = span.Column + strings.Index(span.Text, text)
	}
	return c
}

// findPath returns a file or folder that the path names from some folder, or "".
func findPath(page *claim.Page, sites *site.Map, name string) string {
	for _, exact := range []string{path.Join(path.Dir(page.Path), name), path.Clean(name)} {
		if page.Index.File(exact) != nil || page.Index.IsDir(exact) {
			return exact
		}
	}
	if ending := sites.Ending(name); len(ending) > 0 {
		return ending[0]
	}
	return ""
}

// foreign says that most of the paths on a page are not the repository's.
type foreign bool

func isForeign(page *claim.Page) foreign {
	paths, dead := claim.Once(page, spelledPaths), 0
	for _, p := range paths {
		if findPath(page, site.Of(page.Index), p.Text) == "" && !wasInBase(page, p.Text) {
			dead++
		}
	}
	return 2*dead > len(paths)
}

func wasInBase(page *claim.Page, name string) bool {
	return page.Change != nil && len(site.Of(page.Change.Before).Ending(name)) > 0
}

// describesOwnTree reports whether an agent loads the page for work on this repository.
// A skill may be one that the project hands to its users.
func describesOwnTree(name string) bool {
	return syntax.IsAgentFile(name) && (site.Stem(name) != "skill" || strings.HasPrefix(name, "."))
}

func judgePath(page *claim.Page, c spelledPath) claim.Ruling {
	v := visitOf(page)
	if there := findPath(page, v.sites, c.Text); there != "" {
		return claim.Holds(there, 0)
	}
	top, rest, _ := strings.Cut(c.Text, "/")
	home := path.Dir(page.Path)
	if !page.Index.IsDir(path.Join(home, top)) {
		home = "."
	}
	wanted := path.Join(home, c.Text)
	isOwn := describesOwnTree(page.Path)
	switch {
	case top == "..", v.sites.Hidden(wanted), v.sites.Hidden(path.Join(path.Dir(page.Path), c.Text)):
		return claim.Abstain(unseen)
	case isStandIn(c.Text), namesAlternatives(v, c.Text), slices.ContainsFunc(strings.Split(path.Dir(c.Text), "/"), isStandIn):
		return claim.Abstain(claim.StandIn)
	case imagined().MatchString(c.before), produced().MatchString(c.after), v.isTemplate():
		return claim.Abstain(otherTree)
	case !isOwn && bool(claim.Once(page, isForeign)), startsElsewhere(page, top):
		return claim.Abstain(otherTree)
	}
	meant, sure := v.successor(wanted)
	startsHere := page.Index.IsDir(path.Join(home, top))
	topRenamed := isOwn && strings.HasSuffix(meant, "/"+path.Clean(rest)) && !strings.HasSuffix(rest, "/")
	switch {
	case !startsHere && !topRenamed:
		return claim.Abstain(otherTree)
	case !sure && mayBeLocal(c.Text, meant) && !wasInBase(page, c.Text):
		return claim.Abstain(otherTree)
	case meant == "" && (!isOwn && !page.Index.IsDir(path.Dir(wanted)) || !seemsKept(page, c.Text)):
		return claim.Abstain(otherTree)
	}
	fault := claim.Fault{
		Category: claim.BrokenLink, Subject: c.Text, Summary: "The path " + c.Text + " names no file",
		Proof: []claim.Proof{{Says: "the repository has no " + wanted}}, Proposal: "Name a file that exists, or remove the passage.",
	}
	if meant != "" {
		fault.New, fault.Sure, fault.Proposal = strings.TrimPrefix(meant, home+"/")+finalSlash(c.Text), sure, ""
		fault.Proof = []claim.Proof{{Path: meant, Says: "exists, and " + wanted + " does not"}}
	}
	return claim.False(fault)
}

// mayBeLocal reports whether the path is one of a tool's own files, which each checkout has or lacks.
// It is data in a hidden folder, and no such folder has a file of its name.
func mayBeLocal(name, meant string) bool {
	if name[0] != '.' || syntax.LanguageOf(name).IsCode() {
		return false
	}
	top, _, _ := strings.Cut(name, "/")
	return path.Base(meant) != path.Base(name) || !strings.HasPrefix(meant, top)
}

// startsElsewhere reports whether the page's paths that begin with the folder describe a layout which
// many packages share: another of them is found in several places, but not from the root or the page.
func startsElsewhere(page *claim.Page, top string) bool {
	sites, isShared := site.Of(page.Index), false
	for _, other := range claim.Once(page, spelledPaths) {
		if strings.HasPrefix(other.Text, top+"/") && len(sites.Ending(other.Text)) > 1 {
			there := findPath(page, sites, other.Text)
			isShared = isShared || there != path.Clean(other.Text) && there != path.Join(path.Dir(page.Path), other.Text)
		}
	}
	return isShared
}

// seemsKept reports whether a path with no successor is of a sort that the repository keeps, rather than
// something to be written: it is source code, or the page names another thing in its folder that exists.
func seemsKept(page *claim.Page, name string) bool {
	if syntax.LanguageOf(name).IsCode() || strings.HasSuffix(name, "/") && holdsCode(page, name) {
		return true
	}
	dir := path.Dir(path.Clean(name))
	return slices.ContainsFunc(claim.Once(page, spelledPaths), func(other spelledPath) bool {
		isInside := strings.HasPrefix(path.Clean(other.Text), dir+"/")
		return isInside && findPath(page, site.Of(page.Index), other.Text) != ""
	})
}

// holdsCode reports whether the folder in which the path starts has source files.
func holdsCode(page *claim.Page, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return top[0] != '.' && slices.ContainsFunc(page.Index.Under(top), func(f *index.File) bool { return f.Language.IsCode() })
}

// namesAlternatives reports whether the last slash means "or", as in Encoder/Decoder.java and metrics4/5:
// what follows it, put for all or the end of what precedes it, names a sibling of that.
func namesAlternatives(v *visit, name string) bool {
	name = path.Clean(name)
	first, second := path.Base(path.Dir(name)), path.Base(name)
	for _, one := range v.sites.Namesakes(first) {
		for kept := range len(first) {
			if kept == 0 && v.Index.IsDir(one) {
				continue // a file that moved up from the folder
			}
			isSibling := func(other string) bool { return other != one && path.Dir(other) == path.Dir(one) }
			if slices.ContainsFunc(v.sites.Namesakes(first[:kept]+second), isSibling) {
				return true
			}
		}
	}
	return false
}

func finalSlash(name string) string { return name[len(strings.TrimSuffix(name, "/")):] }
