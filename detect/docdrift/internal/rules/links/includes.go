package links

import (
	"fmt"
	"path"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/syntax"
)

// include is a claim that a file, and a part of it, exist.
type include struct {
	claim.Claim
	of document.Include
}

func readIncludes(page *claim.Page) []include {
	if page.Content != nil {
		return nil
	}
	var includes []include
	for _, inc := range page.Document().Includes {
		// Elsewhere an @ opens the name of a person or a package, and a theme supplies Liquid's includes.
		isImport := syntax.IsAgentFile(page.Path) && site.NamesFile(inc.Target)
		if inc.Syntax == "@" && !isImport || inc.Syntax == "liquid" || inc.Syntax == "" {
			continue
		}
		includes = append(includes, include{claim.Claim{Line: inc.Line, Column: inc.Column, Text: inc.Target}, inc})
	}
	return includes
}

func judgeInclude(page *claim.Page, c include) claim.Ruling {
	v := visitOf(page)
	search := func(sites *site.Map, page *index.File) site.Destination { return sites.Included(page, c.of) }
	there := search(v.sites, page.File)
	guess := fmt.Sprintf("includes of the form %s in %s", c.of.Syntax, v.site.Dir)
	k := kind(guess)
	if c.of.Syntax == "@" {
		guess, k = "", ""
	}
	if there.Status == site.Found {
		v.count(k, there.Path, true)
		return judgePart(there, c.of).Guessing(guess)
	}
	fault := claim.Fault{Category: claim.BrokenLink, Subject: c.Text, Summary: "The included file " + c.Text + " does not exist"}
	if was := v.inBase(search); v.explainMove(&fault, was, there, c.Text) {
		v.respellFromBase(&fault, c.Text, was.Path, movesOf(v.Repository).now(was.Path))
		return claim.False(fault)
	}
	switch {
	case there.Status != site.Missing:
		return claim.Abstain(reasonFor(there.Status))
	case isStandIn(c.Text), v.showsSyntax(c.of, there.Path):
		return claim.Abstain(claim.StandIn)
	case v.isTemplate(), v.sites.IsInput(page.File):
		return claim.Abstain(readElsewhere)
	case v.misreads(k, there.Path):
		return claim.Abstain(unproven)
	}
	v.suggestFile(&fault, there.Path, c.Text)
	if fault.New != "" {
		v.respellFromBase(&fault, c.Text, there.Path, fault.Proof[0].Path)
	}
	fault.Doubtful = fault.New == "" && c.of.Syntax != "@" // no build runs before an agent reads
	return v.disprove(fault, guess)
}

// showsSyntax reports whether an include in a fence may be an example of how to write one.
// Nothing would expand it, or it stands among other text in a page's or a template's language.
func (v *visit) showsSyntax(inc document.Include, wanted string) bool {
	doc := v.Document()
	at := doc.At(inc.Line)
	if inc.Syntax == "@" {
		return !v.Index.IsDir(path.Dir(wanted)) && !strings.HasSuffix(wanted, ".md") // as in @scope/package.js
	}
	if at < 0 || doc.Blocks[at].Kind != document.Code || doc.Blocks[at].EndLine < inc.Line || v.File.Language != syntax.Markdown {
		return false
	}
	language := syntax.LanguageNamed(doc.Blocks[at].Lang)
	isMarkup := language.IsDocument() || language == syntax.HTML || inc.Syntax == "include"
	return isMarkup || v.site.Generator <= site.Unknown && inc.Syntax != "file="
}

// judgePart rules on the region and the lines of an include whose file exists.
func judgePart(there site.Destination, inc document.Include) claim.Ruling {
	file := there.File
	if file == nil || file.Opaque() || inc.Region == "" && inc.Last == 0 || file.Text() == nil {
		return claim.Holds(there.Path, 0)
	}
	fault := claim.Fault{Category: claim.BrokenLink}
	switch {
	case inc.Region != "" && !site.HasRegion(file, inc):
		fault.Subject, fault.Old = inc.Target+"#"+inc.Region, inc.Region
		fault.Summary = fmt.Sprintf("%s has no part %s to include", file.Path, inc.Region)
		fault.Proof = []claim.Proof{{Path: file.Path, Says: "has no region, tag or object of that name"}}
		fault.Proposal = "Name a part that exists, or mark this one again."
	case inc.Last > file.LineCount()+1: // a range often counts the empty line at the end
		fault.Subject, fault.Severity = inc.Target+" lines", detect.Low
		fault.Summary = fmt.Sprintf("%s has no line %d to include", file.Path, inc.Last)
		fault.Proof = []claim.Proof{{Path: file.Path, Says: fmt.Sprintf("ends at line %d", file.LineCount())}}
		fault.Proposal = "Choose the lines again."
	default:
		return claim.Holds(file.Path, 0)
	}
	return claim.False(fault)
}
