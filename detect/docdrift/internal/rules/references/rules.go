// Package references checks what doc comments, roles and directives say of the code.
package references

import (
	"audit/detect/docdrift/internal/claim"
	"audit/docmap"
)

// Rules lists the package's rules.
func Rules() []*claim.Rule { return nil }

// Comments returns a page for each source file that has doc comments worth judging.
func Comments(*claim.Repository) ([]*claim.Page, error) { return nil, nil }

// CommentPages returns a page for each of the source files that has doc comments worth judging.
func CommentPages(*claim.Repository, []docmap.Doc) ([]*claim.Page, error) { return nil, nil }
