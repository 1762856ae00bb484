package detect

// Rule is one named check of a family. The settings can turn it off or give it
// another severity.
type Rule struct {
	Name     string   // lower-case words with dashes, unique among all families
	Severity Severity // of its findings, or the highest where they vary
	Summary  string   // one sentence
	Doc      string   // what it proves, and an example; Markdown
	Abstains []*Reason
}

// Reason is why a rule declines to judge.
type Reason struct {
	Name string // lower-case words with dashes
	Doc  string // one sentence
}

// Outcome is what became of a [Claim].
type Outcome string

// The outcomes.
const (
	Holds     Outcome = "holds"
	False     Outcome = "false"
	Abstained Outcome = "abstained"
)

// Claim is one thing that a document says, with what a rule made of it.
type Claim struct {
	At      Location
	Text    string // the name, target or value, as the page has it
	Rule    string
	Outcome Outcome
	Reason  *Reason // set if the rule abstained
	// Key is that of the seed which the claim gives, or would have given but for the
	// abstention. It is empty if the rule did not get as far as a fault.
	Key string
	// Declaration is what the claim is about, if the rule found that.
	Declaration *Location
}

// PassedOver is a page of which no claim was judged. Its ledger entries are kept.
type PassedOver struct {
	Path   string
	Reason *Reason
}
