// Package schema checks the configuration keys in a document's examples, tables and spans:
// against a JSON Schema of the repository, or against the types into which its code reads them.
package schema

import "audit/detect/docdrift/internal/claim"

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{schemaKeyRule(), configKeyRule(), defaultRule(), undocumentedKeyRule()}
}

// most reports whether part is at least two thirds of the whole: the share from which
// some keys are taken to be those of the owner that has them.
func most(part, whole int) bool { return 3*part >= 2*whole }
