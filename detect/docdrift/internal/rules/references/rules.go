// Package references checks what doc comments, roles and directives say of the code.
package references

import "audit/detect/docdrift/internal/claim"

// Rules lists the package's rules.
func Rules() []*claim.Rule { return nil }

// Comments returns a page for each source file that has doc comments worth judging.
func Comments(*claim.Repository) ([]*claim.Page, error) { return nil, nil }
