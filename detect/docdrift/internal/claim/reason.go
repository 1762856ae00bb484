package claim

import "audit/detect"

// The reasons for which several rules abstain. One that a single rule has stands beside that rule.
var (
	UnknownOwner = &detect.Reason{Name: "unknown-owner", Doc: "Nothing shows which of the repository's types, modules or programs the name belongs to."}
	OpenOwner    = &detect.Reason{Name: "open-owner", Doc: "The owner can have members that its source does not list, so a name's absence proves nothing."}
	OtherPackage = &detect.Reason{Name: "other-package", Doc: "The page imports, installs or runs another package, whose name this may be."}
	ReadersOwn   = &detect.Reason{Name: "readers-own", Doc: "The page declares the name itself."}
	StandIn      = &detect.Reason{Name: "placeholder", Doc: "The name stands for one of the reader's choosing."}
	StillSpelled = &detect.Reason{Name: "in-source", Doc: "The owner is only a guess, and the source does spell the name."}
	NotCode      = &detect.Reason{Name: "not-code", Doc: "The example does not parse as its language, so it is output or a sketch."}
	UnknownValue = &detect.Reason{Name: "unknown-value", Doc: "The code's value or type cannot be known without running it."}
)
