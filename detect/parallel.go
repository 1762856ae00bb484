package detect

// Parallel is a [Case] about a page and its translation.
type Parallel interface {
	// Sides returns the left page of the pair and then the right. One of them may not exist.
	Sides() [2]Side
}

// Side is one page of a [Parallel] case.
type Side struct {
	Path          string
	Locale        string // as the path spells it; empty if it names none
	IsTranslation bool
	Differing     []Item // what the other side lacks, or says otherwise
}

// Item is a name or a value on a line of a page, without its markup.
type Item struct {
	Line int
	Text string
}
