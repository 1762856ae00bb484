package links

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"audit/detect/docdrift/internal/claim"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/document/site"
)

// Navigation returns a page for each MkDocs configuration with a nav, whose entries are its references.
func Navigation(repo *claim.Repository) []*claim.Page {
	var pages []*claim.Page
	for _, s := range site.Of(repo.Index).Configured(site.MkDocs) {
		for _, f := range s.Config {
			var root yaml.Node
			// MkDocs itself reports a file that does not parse.
			if !repo.Index.AuditsPath(f) || !repo.Index.IsDir(s.Dir) || yaml.Unmarshal(f.Text(), &root) != nil {
				continue
			}
			if entries := entriesOf(navOf(&root)); len(entries) > 0 {
				content := &document.Document{References: entries}
				pages = append(pages, &claim.Page{Doc: docmap.Doc{Path: f.Path}, Repository: repo, File: f, Content: content})
			}
		}
	}
	return pages
}

func navOf(root *yaml.Node) *yaml.Node {
	for _, settings := range root.Content {
		for i := 0; i+1 < len(settings.Content); i += 2 {
			if settings.Content[i].Value == "nav" {
				return settings.Content[i+1]
			}
		}
	}
	return &yaml.Node{}
}

// entriesOf returns the pages that are named at or below the node.
func entriesOf(n *yaml.Node) []document.Reference {
	// Plugins have entries of their own, such as "... | glob=*.md".
	if n.Kind == yaml.ScalarNode && site.IsPage(n.Value) && !strings.ContainsAny(n.Value, "|!") {
		return []document.Reference{{Kind: document.ToPage, Role: "nav", Target: n.Value, Line: n.Line}}
	}
	var entries []document.Reference
	for i, child := range n.Content {
		if isTitle := n.Kind == yaml.MappingNode && i%2 == 0; !isTitle {
			entries = append(entries, entriesOf(child)...)
		}
	}
	return entries
}
