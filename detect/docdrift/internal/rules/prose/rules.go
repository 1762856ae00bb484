package prose

import (
	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/prose/ownerless"
)

var describedElsewhere = &detect.Reason{
	Name: "described-elsewhere",
	Doc:  "The list lacks the name, but the manual has it in another place.",
}

var namesake = &detect.Reason{
	Name: "namesake",
	Doc:  "Most other names that the documents give this owner are missing too, so they mean another of the same name.",
}

// Rules lists the package's rules, those with the surest owner first.
func Rules() []*claim.Rule {
	return append([]*claim.Rule{
		claim.NewRule(qualifiedName, readQualified, judgeMember),
		claim.NewRule(listedName, readListed, judgeListed),
		claim.NewRule(writtenSignature, readSignatures, judgeSignature),
		claim.NewRule(statedType, readTypes, judgeType),
		claim.NewRule(statedDefault, readDefaults, judgeDefault),
		claim.NewRule(guessedMember, readGuessed, judgeGuessed),
		claim.NewRule(undocumentedOption, readListings, judgeListing),
	}, ownerless.Rules()...)
}

var qualifiedName = detect.Rule{
	Name:     "qualified-name",
	Severity: detect.High,
	Summary:  "Text or a heading names a member that its package, type or variable does not have.",
	Doc: "The name before the dot is one of the repository's packages or types, or a variable whose type " +
		"an example on the page shows. All its members are known, and the name after the dot is none of them.\n\n" +
		"    Connect with `Client.Dial`.\n\n" +
		"is false if Client has only DialContext. If the owner is a variable or a plain word such as Client, " +
		"it must also have a similar member, or the name must stand nowhere in the source.",
	Abstains: []*detect.Reason{
		claim.UnknownOwner, claim.OpenOwner, claim.OtherPackage, claim.ReadersOwn, claim.StandIn, claim.StillSpelled, namesake,
	},
}

var guessedMember = detect.Rule{
	Name:     "guessed-member",
	Severity: detect.Low,
	Summary:  "Text names a member that is missing from the type or package which its owner is named like.",
	Doc: "The name before the dot is only like one of ours: `reply` for the type Reply, or a package or type, " +
		"such as `log` or `Request`, that the platform may have too.\n\n" +
		"    Finish with `reply.sendFile()`.\n\n" +
		"is false if Reply has a similar member and sendFile stands nowhere in the source. " +
		"The similar member is enough if most of the page's other uses of `reply` fit Reply.",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.ReadersOwn, claim.StandIn, claim.StillSpelled, namesake},
}

var listedName = detect.Rule{
	Name:     "listed-name",
	Severity: detect.Medium,
	Summary:  "A table, list or run of headings has an entry that the owner of the other entries lacks.",
	Doc: "The entries vote for the type or function that has most of their names, and the headings above them " +
		"settle a tie. An entry that this owner lacks is false if it is a misspelling, if the page names the owner, " +
		"or if it stands nowhere in the source. It is low if the owner is in some doubt, or is a module or a type " +
		"that can have other members; those must have nearly all of a long list.\n\n" +
		"    | Field    | Type     |\n    |----------|----------|\n    | TTL      | Duration |\n" +
		"    | MaxBytes | int      |\n    | Index    | []string |\n\n" +
		"under the heading Config is false if Config has TTL, MaxBytes and IndexNames.",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner, claim.StandIn, claim.StillSpelled},
}

var writtenSignature = detect.Rule{
	Name:     "written-signature",
	Severity: detect.Medium,
	Summary:  "A signature or call in text, a heading or a list item does not fit the function's parameters.",
	Doc: "It has too many parameters, too few for Go, the same ones in another order, or a name that a Python " +
		"function lacks. It must fit none of the overloads. A heading or item that gives no owner takes that " +
		"of its neighbours.\n\n" +
		"    ### shop.Move(to, from)\n\n" +
		"is false of `func Move(from, to string)`.",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.OpenOwner},
}

var statedType = detect.Rule{
	Name:     "stated-type",
	Severity: detect.Medium,
	Summary:  "An entry of a table or list gives an option a type that it cannot have.",
	Doc: "Pages write types loosely, so only broad sorts are compared: text, flag, number, duration, list, " +
		"mapping and function. In Go, two types of other packages are compared by name.\n\n" +
		"    - `retries` (string): how often to try again.\n\n" +
		"is false if retries is a number.",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.UnknownValue},
}

var statedDefault = detect.Rule{
	Name:     "stated-default",
	Severity: detect.Medium,
	Summary:  "The page gives an option, parameter or constant another value than the code does.",
	Doc: "A default is read from a table's column, a sentence, a line such as `Default: 5`, or a signature " +
		"in a heading. It must differ from the code's in every unit in which it may be meant. " +
		"A zero, empty or null value in the code contradicts nothing, as it often means \"work it out later\". " +
		"The page must name the owner, or list its other options. The finding is low unless the statement " +
		"itself names the owner, or the other defaults beside it hold.\n\n" +
		"    `TTL` defaults to 24 hours.\n\n" +
		"is false if the code has `TTL: time.Hour`.",
	Abstains: []*detect.Reason{claim.UnknownOwner, claim.UnknownValue},
}

var undocumentedOption = detect.Rule{
	Name:     "undocumented-option",
	Severity: detect.Low,
	Summary:  "A table, list or signature gives nearly all of an owner's options or parameters, and lacks one.",
	Doc: "It gives at least four options for each that it lacks, and lacks two at most. A list of items has six or more. Methods, and what the " +
		"code marks as hidden, deprecated or internal, are no omission. In a change, the finding says which " +
		"option the change added.\n\n" +
		"A table of nine fields of Config is incomplete if Config has a tenth, IdleTimeout, that no page names.",
	Abstains: []*detect.Reason{describedElsewhere},
}
