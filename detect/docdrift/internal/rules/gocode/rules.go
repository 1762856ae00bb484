package gocode

import "audit/detect/docdrift/internal/claim"

// Rules lists none: those of package examples speak for Go too.
func Rules() []*claim.Rule { return nil }
