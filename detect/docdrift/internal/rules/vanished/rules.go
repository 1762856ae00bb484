// Package vanished finds the mentions of a name whose last trace a change removes.
package vanished

import "audit/detect/docdrift/internal/claim"

// Rules lists the package's rules.
func Rules() []*claim.Rule { return nil }
