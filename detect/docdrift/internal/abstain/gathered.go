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

// frontPages lists, by the name of its folder, each page that is that folder's index or README.
type frontPages map[string][]*index.File

func readFrontPages(repo *claim.Repository) frontPages {
	pages := frontPages{}
	for _, f := range repo.Index.Files() {
		if stem := strings.ToLower(stemOf(f.Path)); f.Language.IsDocument() && (stem == "index" || stem == "readme") {
			folder := path.Base(path.Dir(f.Path))
			pages[folder] = append(pages[folder], f)
		}
	}
	return pages
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// isGathered reports whether the page stands among copies, as api/open.md is one of src/open/README.md.
// It goes by the folder, since the page's own original may be gone.
func isGathered(page *claim.Page) bool {
	const sampled = 5
	originals, dir := claim.Shared(page.Repository, readFrontPages), path.Dir(page.Path)
	siblings := slices.DeleteFunc(slices.Clone(page.Index.Under(dir)), func(f *index.File) bool {
		return !f.Language.IsDocument() || path.Dir(f.Path) != dir
	})
	paired := slices.DeleteFunc(slices.Clone(siblings), func(f *index.File) bool { return len(originals[stemOf(f.Path)]) == 0 })
	if len(paired) < sampled || 2*len(paired) <= len(siblings) {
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
