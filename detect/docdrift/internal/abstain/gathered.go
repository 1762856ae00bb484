package abstain

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
)

// Gathered is the reason for a page that a script has copied, and will copy again.
var Gathered = &detect.Reason{
	Name: "gathered-page",
	Doc:  "Most pages in the folder are copies of pages that stand beside the code, so a script writes them.",
}

// frontPages knows the pages that are a folder's index or README, and those that are named after such a folder.
type frontPages struct {
	byName map[string][]*index.File // by their folder's name
	paired map[string][]*index.File // by folder, its pages that have such a name
	pages  map[string]int           // by folder, how many it has
}

func readFrontPages(repo *claim.Repository) frontPages {
	fronts := frontPages{map[string][]*index.File{}, map[string][]*index.File{}, map[string]int{}}
	documents := slices.DeleteFunc(slices.Clone(repo.Index.Files()), func(f *index.File) bool { return !f.Language.IsDocument() })
	for _, f := range documents {
		if stem := strings.ToLower(stemOf(f.Path)); stem == "index" || stem == "readme" {
			folder := path.Base(path.Dir(f.Path))
			fronts.byName[folder] = append(fronts.byName[folder], f)
		}
	}
	for _, f := range documents {
		dir := path.Dir(f.Path)
		fronts.pages[dir]++
		if len(fronts.byName[stemOf(f.Path)]) > 0 {
			fronts.paired[dir] = append(fronts.paired[dir], f)
		}
	}
	return fronts
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// isGathered reports whether the page stands among copies, as api/open.md is one of src/open/README.md.
// It goes by the folder, since the page's own original may be gone.
func isGathered(page *claim.Page) bool {
	const sampled = 5
	fronts := claim.Shared(page.Repository, readFrontPages)
	originals, dir := fronts.byName, path.Dir(page.Path)
	paired := fronts.paired[dir]
	if len(paired) < sampled || 2*len(paired) <= fronts.pages[dir] {
		return false
	}
	copies := 0
	for _, f := range paired[:sampled] {
		if slices.ContainsFunc(originals[stemOf(f.Path)], func(original *index.File) bool {
			return repeats(page.DocumentOf(f), page.DocumentOf(original))
		}) {
			copies++
		}
	}
	return 2*copies > sampled
}

// repeats reports whether a page has nearly all the paragraphs of another. It may have more.
func repeats(page, original *document.Document) bool {
	const nearlyAll = 0.8
	known := map[string]bool{}
	for _, b := range page.Blocks {
		known[b.Text] = true
	}
	shared, total := 0, 0
	for _, b := range original.Blocks {
		if b.Kind != document.Paragraph {
			continue
		}
		total++
		if known[b.Text] {
			shared++
		}
	}
	return total > 0 && float64(shared) >= nearlyAll*float64(total)
}
