package gocode

import "audit/detect/docdrift/internal/claim"

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{claim.Legacy("gocode", Check)}
}
