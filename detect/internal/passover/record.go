package passover

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	// The folders in which site generators and decision tools keep records.
	recordFolder = pattern.Lazy(`(?i)(?:^|/)[._]?(?:blogs?|posts|archived?|adrs?|rfcs?|decisions|proposals?|plans|drafts?|old|legacy|deprecated)/`)
	recordName   = pattern.Lazy(`(?i)(?:^|/)(?:\d{4}-\d\d-\d\d|(?:rfc|adr)(?:$|[-_]?\d)|announcing[-_]|old$)|\d[-_]announcement$|(?:^|[/_. -])roadmap$`)
	recordTitle  = pattern.Lazy(`(?i)^(?:rfc|adr|proposal)\b[ :-]*(?:\d|:)|^(?:plan|prd):|(?:implementation|migration|refactor\w*) plan\b|design proposal\b`)
	// The line with which a proposal or decision says how far it has come.
	statusLine = pattern.Lazy(`(?im)^\W*status\W+(?:proposed|draft|accepted|approved|rejected|superseded|implemented|planned|in progress|completed?|done)\b`)
	// Whatever its status is, a record says who wrote it or when. A manual's page does not.
	statusField = pattern.Lazy(`(?im)^\W*status\W{0,3}:`)
	originField = pattern.Lazy(`(?im)^\W*(?:authors?|author\(s\)|created|creation[- ]date|deciders)\W{0,3}:`)
)

func isDatedRecord(name string, doc *document.Document) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	if recordFolder().MatchString(name) || recordName().MatchString(stem) || recordTitle().MatchString(Title(doc)) {
		return true
	}
	if isOfNumberedSeries(stem) || strings.EqualFold(path.Base(stem), "todo") && isConventional(stem) {
		return true
	}
	header, chapters := headerOf(doc), proposalChapters(doc)
	if statusField().MatchString(header) && (chapters > 0 || originField().MatchString(header)) {
		return true
	}
	const beyondChance = 2
	return statusLine().MatchString(header) || chapters >= beyondChance
}

// proposalChapter has a group for each kind of chapter that the templates for proposals and plans ask for.
var proposalChapter = pattern.Lazy(`(?i)^[\W\d]*(?:goals (?:and|&) )?(?:(non[- ]?goals|out of scope)|` +
	`(alternatives(?: considered)?$|(?:considered|rejected) (?:options|alternatives))|((?:open|unresolved) (?:questions|points))|` +
	`(proposed \w+|detailed design)|((?:acceptance|success) criteria|definition of done)|(risks(?:$| and | & ))|(rollout$|(?:implementation|test) plan))`)

// proposalChapters counts the kinds of chapter in which the page weighs work that is still to be done.
func proposalChapters(doc *document.Document) int {
	kinds := map[int]bool{}
	for _, b := range doc.Blocks {
		if b.Kind != document.Heading {
			continue
		}
		if groups := proposalChapter().FindStringSubmatch(b.Text); groups != nil {
			kinds[slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })] = true
		}
	}
	return len(kinds)
}

// isRecord is a probe, as one page's passing over rests on another's answer.
var isRecord = index.Probe("being a record", func(f *index.File, _ string) bool { return isDatedRecord(f.Path, f.Document()) })

// continuesRecords reports whether the page is named like its neighbours, as are
// rewrite-plan.md and rewrite-inventory.md, and most of those are records.
func continuesRecords(x *index.Index, name string) bool {
	const (
		fewest  = 2
		sampled = 12
	)
	dir, base := path.Split(name)
	word, _, isCompound := strings.Cut(base, "-")
	if !isCompound {
		return false
	}
	prefix, files := dir+word+"-", x.Files()
	first, _ := slices.BinarySearchFunc(files, prefix, func(f *index.File, prefix string) int { return strings.Compare(f.Path, prefix) })
	records, others := 0, 0
	for _, f := range files[first:min(len(files), first+sampled)] {
		switch {
		case f.Path == name || !strings.HasPrefix(f.Path, prefix) || !f.Language.IsDocument() || path.Dir(f.Path) != path.Dir(name):
		case isRecord(f, ""):
			records++
		default:
			others++
		}
	}
	return records >= fewest && records > others
}

var serialName = pattern.Lazy(`^([a-z]{3,4})[-_]\d{3,4}\b`)

// isOfNumberedSeries reports whether a page is numbered after its folder, as the proposal peps/pep-0008 is.
func isOfNumberedSeries(stem string) bool {
	folder, base := path.Split(strings.ToLower(stem))
	match := serialName().FindStringSubmatch(base)
	return match != nil && strings.TrimSuffix(path.Base(folder), "s") == match[1]
}

// headerOf returns the page's front matter and opening text, with a line for each field or row.
func headerOf(doc *document.Document) string {
	const preamble = 8 // blocks
	var header strings.Builder
	for _, b := range doc.Blocks[:min(len(doc.Blocks), preamble)] {
		if b.Kind == document.Paragraph {
			header.WriteString(b.Text + "\n")
		}
		for _, row := range b.Rows {
			for _, cell := range row.Cells {
				header.WriteString(cell.Text + ": ")
			}
			header.WriteString("\n")
		}
	}
	if doc.Meta["status"] != "" {
		for key := range doc.Meta {
			header.WriteString(key + ":\n")
		}
	}
	return header.String()
}
