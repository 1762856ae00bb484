package llm

import (
	"regexp"
	"strconv"
	"strings"
)

// Caps on a reply, in tokens. Providers count the cap, used or not, against a limit of tokens a
// minute. So it starts small, and grows when a reply does not fit.
const (
	firstCap         = 2048
	firstStreamedCap = 8192 // a turn of chat may write a whole file, and the user sees it start again
	capGrowth        = 4
	leastCap         = 256 // a smaller number in a complaint is not the allowed cap
)

// dialect is the profile as the server's complaints have amended it.
type dialect struct {
	profile
	neededCap          int  // the largest cap that a reply has needed
	toolsWithoutEffort bool // tools need reasoning_effort "none"
	noStreamOptions    bool
}

// capFor returns the cap with which a request starts.
func (d *dialect) capFor(req Request) int {
	if req.Stream != nil {
		return max(firstStreamedCap, d.neededCap)
	}
	return max(firstCap, d.neededCap)
}

// amend notes what a refusal says about later requests, and reports whether this one is worth
// sending again in the new form. Names tell nothing of what a gateway or a deployment accepts,
// but its complaints do.
func (d *dialect) amend(sent *exchange, req Request, complaint string) bool {
	used := sent.dialect
	says := func(word string) bool { return strings.Contains(complaint, word) }
	toolsOnChat := len(req.Tools) > 0 && !used.responses
	switch allowed := allowedCap(complaint, sent.replyCap); {
	case allowed > 0:
		d.output = min(d.output, allowed)
	case says("max_completion_tokens") && !used.completionTokens:
		d.completionTokens = true
	case (says("response_format") || says("json_schema")) && used.json != jsonInPrompt:
		d.json = jsonInPrompt
	case says("reasoning_effort") && says("tools") && !used.toolsWithoutEffort:
		d.toolsWithoutEffort = true
	case toolsOnChat && (says("/responses") || says("reasoning_effort") && used.toolsWithoutEffort):
		d.responses = true
	case says("stream_options") && !used.noStreamOptions:
		d.noStreamOptions = true
	case says("prompt_cache_options") && used.cacheOptions:
		d.cacheOptions = false
	default:
		return false
	}
	return true
}

var (
	capNamePattern = regexp.MustCompile(`(?i)max_?(completion|output|new)?_?tokens`)
	// A number that is joined to a word is part of a model's name.
	capPattern = regexp.MustCompile(`(?:^|[^\w-])(\d+)\b( \(exclusive\))?`)
)

// allowedCap returns the cap that a complaint about the one that was sent would accept, or 0.
func allowedCap(complaint string, sent int) (allowed int) {
	if strings.Contains(complaint, overMinuteLimit) && sent > firstCap {
		return max(firstCap, sent/2)
	}
	if !capNamePattern.MatchString(complaint) {
		return 0
	}
	for _, found := range capPattern.FindAllStringSubmatch(complaint, -1) {
		n, _ := strconv.Atoi(found[1])
		if found[2] != "" {
			n--
		}
		if leastCap <= n && n < sent {
			allowed = max(allowed, n)
		}
	}
	return allowed
}
