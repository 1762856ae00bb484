package references

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/parallel"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var commentsFact = index.Local(index.Fact[comment.File]{
	Name:    "comments",
	Compute: func(f *index.File) (comment.File, error) { return comment.Read(f.Language, f.Text()), nil },
})

// testSourceSet is a folder such as Gradle's src/integrationTest.
var testSourceSet = pattern.Lazy(`(?:^|/)src/(?:\w+Tests?|test[A-Z]\w*)/`)

// CommentPages returns a page for each of the source files whose doc comments make a claim.
func CommentPages(repo *claim.Repository, docs []docmap.Doc) ([]*claim.Page, error) {
	pages, err := parallel.Map(repo.Context, docs, func(doc docmap.Doc) *claim.Page {
		f := repo.Index.File(doc.Path)
		if f == nil || !doc.Named && (!repo.Index.Audits(f) || testSourceSet().MatchString(f.Path)) {
			return nil
		}
		content := commentsFact.Of(f).Document
		if len(content.Parts) == 0 {
			return nil
		}
		if isInternal(f) {
			content.Parts = slices.Clone(content.Parts)
			for i := range content.Parts {
				content.Parts[i].Private = true
			}
		}
		return &claim.Page{Doc: doc, Repository: repo, File: f, Content: &content}
	})
	return slices.DeleteFunc(pages, func(p *claim.Page) bool { return p == nil }), err
}

// isInternal reports whether the file's folder keeps all that it declares from the project's users.
func isInternal(f *index.File) bool {
	folders := "/" + f.Path
	return strings.Contains(folders, "/internal/") || f.Language == syntax.Python && strings.Contains(folders, "/_internal/")
}

// entriesOf returns what the page's comments say of their owners. Other pages have no comments.
func entriesOf(page *claim.Page) []comment.Entry {
	if !page.File.Language.IsCode() {
		return nil
	}
	return commentsFact.Of(page.File).Entries
}

// definedFact is the last names of all that a file's directives and comments define.
var definedFact = index.TrackedList(index.Fact[[]string]{
	Name: "defined",
	Compute: func(f *index.File) (names []string, _ error) {
		var signatures []document.Signature
		if f.Language.IsCode() {
			comments := commentsFact.Of(f)
			names, signatures = slices.Clone(comments.Defines), comments.Document.Signatures
		} else if f.Language.IsDocument() {
			signatures = f.Document().Signatures
		}
		for _, s := range signatures {
			name := signatureName(s)
			names = append(names, name[strings.LastIndexByte(name, '.')+1:])
		}
		return names, nil
	},
}, func(name string) string { return name })

// descriptions are those names, of all pages.
type descriptions map[string]bool

func described(page *claim.Page) descriptions {
	return claim.Shared(page.Repository, func(repo *claim.Repository) descriptions {
		names := descriptions{}
		for _, f := range repo.Files() {
			for _, name := range definedFact.Of(f) {
				names[name] = true
			}
		}
		return names
	})
}
