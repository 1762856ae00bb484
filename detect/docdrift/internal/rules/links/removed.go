package links

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/pattern"
)

// pathWord is a run of the characters of a path. It takes in a scheme or a variable before
// it, so that the end of an address is not read as a path.
var pathWord = pattern.Lazy(`(?:\w+://|[$~])?[\w.@+/-]+`)

// removedMention is a claim about a path that the change removed.
type removedMention struct {
	claim.Claim
	was       string // the file or folder in the base
	isAddress bool   // it ends the address of a link to this repository
}

// removedByName holds the paths that the change removed, by their last parts.
type removedByName map[string][]string

func listRemoved(repo *claim.Repository) removedByName {
	byName := removedByName{}
	for _, name := range movesOf(repo).removed {
		byName[path.Base(name)] = append(byName[path.Base(name)], name)
	}
	return byName
}

func readRemovedPaths(page *claim.Page) []removedMention {
	if page.Change == nil || len(claim.Shared(page.Repository, listRemoved)) == 0 {
		return nil
	}
	mentions := removedAddresses(page)
	read := func(in document.Inline, from, to int) {
		for _, at := range pathWord().FindAllStringIndex(in.Text[from:to], -1) {
			word := strings.TrimRight(in.Text[from+at[0]:from+at[1]], ".")
			if was := removedNamed(page, word); was != "" {
				line, column := in.Place(from + at[0])
				mentions = append(mentions, removedMention{Claim: claim.Claim{Line: line, Column: column, Text: word}, was: was})
			}
		}
	}
	blocks := page.Document().Blocks
	for i := range blocks {
		if blocks[i].Kind == document.Code {
			read(blocks[i].Inline, 0, len(blocks[i].Text))
		}
		for in := range blocks[i].Inlines() {
			from := 0
			for _, span := range in.Spans {
				if span.Linked { // it names a file of another site
					read(in, from, span.Offset)
					from = min(len(in.Text), span.Offset+len(span.Text)+len("``"))
				}
			}
			read(in, from, len(in.Text))
		}
	}
	// An include has a rule of its own.
	return slices.DeleteFunc(mentions, func(m removedMention) bool {
		return slices.ContainsFunc(page.Document().Includes, func(inc document.Include) bool {
			return inc.Line == m.Line && inc.Syntax != "@" && strings.Contains(m.Text, inc.Target)
		})
	})
}

// removedNamed returns the removed path that a word on the page stood for, or "".
func removedNamed(page *claim.Page, word string) string {
	removed := claim.Shared(page.Repository, listRemoved)[path.Base(word)]
	// A bare word such as docs is not plainly a path, and one that starts with a slash is not ours.
	if len(removed) == 0 || !strings.ContainsAny(word[1:], "./") || strings.ContainsAny(word[:1], "/$~") {
		return ""
	}
	for _, exact := range []string{path.Join(path.Dir(page.Path), word), path.Clean(word)} {
		if slices.Contains(removed, exact) && (strings.Contains(word, "/") || len(site.Of(page.Index).Ending(word)) == 0) {
			return exact
		}
		if page.Index.File(exact) != nil || page.Index.IsDir(exact) {
			return ""
		}
	}
	// A page may leave out the start of a path, if that leaves no doubt.
	was := site.Of(page.Change.Before).Ending(word)
	if word[0] == '.' || len(was) != 1 || len(site.Of(page.Index).Ending(word)) > 0 || !slices.Contains(removed, was[0]) {
		return ""
	}
	return was[0]
}

func judgeRemovedPath(page *claim.Page, c removedMention) claim.Ruling {
	now := movesOf(page.Repository).now(c.was)
	if now == "" && site.Of(page.Index).Hidden(c.was) {
		return claim.Abstain(unseen)
	}
	if !c.isAddress && isReadersFile(page, c, now) {
		return claim.Abstain(otherTree)
	}
	fault := claim.Fault{
		Category: claim.BrokenLink, Subject: strings.TrimPrefix(c.Text, "./"), Summary: "The path " + c.Text + " names no file",
		Proof: []claim.Proof{{Says: "the change deleted " + c.was}}, Proposal: "Name what replaced it, or remove the passage.",
	}
	if now == "" {
		return claim.False(fault)
	}
	fault.New = cmp.Or(rebase(c.Text, c.was, now), now) + finalSlash(c.Text)
	if strings.HasPrefix(c.Text, "../") {
		fault.New = respell(c.Text, c.was, now, path.Dir(page.Path))
	}
	fault.Sure, fault.Proposal = true, ""
	fault.Proof = []claim.Proof{{Path: now, Says: "is where the change moved " + c.was}}
	return claim.False(fault)
}

// isReadersFile reports whether a manual may mean a file of the reader's that only shares
// its name with one of ours, as setup.py and src/index.js do.
func isReadersFile(page *claim.Page, c removedMention, now string) bool {
	if guidesContributors(page.Path) {
		return false
	}
	isBeside := path.Dir(page.Path) != "." && site.Within(path.Dir(page.Path), c.was)
	if isBeside {
		return false
	}
	// In a README, docs/ and ./install.sh are ours. Any other bare name must be too particular to be anyone else's.
	isMarked := isReadme(page.Path) && strings.Contains(c.Text, "/")
	if !isMarked && !strings.Contains(strings.Trim(c.Text, "./"), "/") {
		return now == "" || len(claim.Words(site.Stem(c.Text))) < 2 || c.Text[0] == '.'
	}
	isShortened := path.Clean(c.Text) != c.was && !strings.HasPrefix(c.Text, "../")
	return isShortened && !page.Describes(c.was) || bool(claim.Once(page, isForeign))
}
