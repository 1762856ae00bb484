// Package chains has no rules: package examples judges Rust and Java.
package chains

import "audit/detect/docdrift/internal/claim"

// Rules lists none.
func Rules() []*claim.Rule { return nil }
