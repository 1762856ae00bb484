// Package docmap says which code each document describes and which documents
// translate each other. It reads the doc-map file, and infers what that leaves out.
package docmap

// Map is a doc-map resolved against one snapshot: every path in it is
// workspace-relative and no glob is left.
type Map struct {
	Docs     []Doc    // the documents that doc-drift checks, sorted by path
	Pairs    []Pair   // sorted
	Comments []Doc    // the source files whose doc comments doc-drift checks, sorted by path
	Unread   []string // documents in formats that audit does not read, sorted
	Warnings []string
}

// Doc ties one document to the code that it describes.
type Doc struct {
	Path      string
	Code      []string // files or folders; "." is the whole workspace
	Artifacts []string // files compared verbatim
	Note      string   // guidance for a model
	Inferred  bool
	Named     bool // the doc-map or --doc names it, rather than a glob
}

// Pair is a document and its translation. One of the two may not exist.
type Pair struct {
	Left, Right string // Left leads the comparison
	Inferred    bool
}
