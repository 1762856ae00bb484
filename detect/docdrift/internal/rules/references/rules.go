// Package references checks what doc comments, roles and directives say of the code.
package references

import (
	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{
		claim.NewRule(commentOpening, openings, judgeOpening),
		claim.NewRule(deadReference, referencesOf, ofStrength(proved)),
		claim.NewRule(misspeltReference, referencesOf, ofStrength(likely)),
		claim.NewRule(directiveSignature, spelledParams, judgeSpelledParam),
		claim.NewRule(documentedParameter, documentedParams, judgeParam),
		claim.NewRule(commentDefault, statedDefaults, judgeDefault),
	}
}

var (
	describedOnly = &detect.Reason{
		Name: "described-only",
		Doc:  "The manual or a comment defines the name itself, as it does for a setting or a typedef, or Sphinx's settings excuse it.",
	}
	openParameters = &detect.Reason{
		Name: "open-parameters",
		Doc:  "The function can take more than it names: it is variadic, destructures, is decorated or inherits its constructor.",
	}
)

var deadReference = detect.Rule{
	Name: "dead-symbol-reference", Severity: detect.Medium,
	Summary: "A role, directive or doc link names a member that its owner does not have.",
	Doc: "The markup says that the name is a symbol: Sphinx's `:meth:` and its kin, `.. autofunction::` and `.. method::`, " +
		"mkdocstrings' `:::` and cross-references, Go's `[Links]`, `{@link}`, `@see` and rustdoc's links. " +
		"The owner is resolved as the generator would, and all its members are known. " +
		"In Javadoc, some overload must also take the arguments that are given.\n\n" +
		"    Tries :meth:`Context.lookup_value` first.    Context has only lookup_default",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.StillSpelled, claim.StandIn, claim.ReadersOwn, describedOnly},
}

var misspeltReference = detect.Rule{
	Name: "misspelt-reference", Severity: detect.Low,
	Summary: "A reference or a type in a tag is nowhere in the code, and is close to a name that is in scope.",
	Doc: "This speaks where the owner is unknown or can have other members, " +
		"and for a word in a comment that is written like a name. " +
		"A Sphinx role with no module needs no close name, if its own has several words, and one is in a name of the project's.\n\n" +
		"    @returns {SerilizableResult}    the class is SerializableResult",
}

var directiveSignature = detect.Rule{
	Name: "directive-signature", Severity: detect.Medium,
	Summary: "A Sphinx directive gives a function a parameter or a default that it does not have.",
	Doc: "The signature in `.. function::`, `.. method::` or `.. class::`, and its `:param:` fields, are compared with the code. " +
		"Another name for a parameter that is usually given by position is low.\n\n" +
		"    .. function:: moor(boat, rope=None)    the code has moor(boat, line=None)",
	Abstains: []*detect.Reason{openParameters},
}

var documentedParameter = detect.Rule{
	Name: "documented-parameter", Severity: detect.Medium,
	Summary: "A doc comment describes a parameter that its function does not have.",
	Doc: "It reads `@param` in Javadoc and JSDoc, and docstrings in the Sphinx, Google and NumPy styles. " +
		"A class's docstring describes its constructor. A parameter that is not described is no finding. " +
		"In JavaScript and TypeScript, another name in the right place is low.\n\n" +
		"    /** @param username the password */\n    void setPassword(String password);",
	Abstains: []*detect.Reason{openParameters},
}

var commentDefault = detect.Rule{
	Name: "comment-default", Severity: detect.Low,
	Summary: "A doc comment states another default than the code gives a parameter or field.",
	Doc: "The default is that in the signature, the fallback in the body, or the field's initial value.\n\n" +
		"    def beat(interval=2):\n        \"\"\":param interval: Seconds. Default is 30.\"\"\"",
	Abstains: []*detect.Reason{claim.UnknownValue},
}

var commentOpening = detect.Rule{
	Name: "comment-opening", Severity: detect.Low,
	Summary: "The comment on a Go function or type opens with another name, and never gives its own.",
	Doc: "The other name is like the declaration's, or is nowhere in the code: it was renamed, misspelt or copied.\n\n" +
		"    // QueryLabelValues performs a query.\n    LabelValues(label string) Values",
	Abstains: []*detect.Reason{claim.StillSpelled},
}
