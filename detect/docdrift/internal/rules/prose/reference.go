package prose

import (
	"strings"

	"audit/internal/pattern"
)

// reference is code that names something, such as `c.Bind().URI(out)`.
type reference struct {
	steps    []step
	quoted   bool // it has the keyword of a declaration
	relative bool // it begins with a dot, and leaves its owner to the context
}

type step struct {
	name   string
	called bool
	args   string
}

var (
	referenceLead   = pattern.Lazy(`^(?:(?:async|await|new|def|func|function|fn|class|static|pub|type|interface|struct) +)*[*&@]?(?:\[\])?`)
	declarationLead = pattern.Lazy(`^(?:async )?(?:func|def|function) `)
	receiver        = pattern.Lazy(`^(?:func )?\((?:\w+ )?\*?([\w.]+)(?:\[.*?\])?\)[ .]`)
	referenceStep   = pattern.Lazy(`^([A-Za-z_$][\w$]*)(?:<[\w, ]*>|\[[A-Z]\w*\])?`)
	// What may follow a call when it quotes a signature or introduces a heading's remark.
	referenceTail = pattern.Lazy(`^(?:;?$|\s*(?:->|=>|:|=)\s|\s+[(\[*\w])`)
)

// parseReference reads text that is a reference and nothing more.
func parseReference(text string) (ref reference, ok bool) {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, " *&@[") {
		ref.quoted = declarationLead().MatchString(text)
		text = receiver().ReplaceAllString(text, "$1.")
		text = text[len(referenceLead().FindString(text)):]
	}
	text, ref.relative = strings.CutPrefix(text, ".")
	for more := true; more; {
		match := referenceStep().FindStringSubmatch(text)
		if match == nil {
			return ref, false
		}
		s := step{name: match[1]}
		if text = text[len(match[0]):]; strings.HasPrefix(text, "(") {
			end := closer(text)
			if end < 0 {
				return ref, false
			}
			s.called, s.args, text = true, text[1:end], text[end+1:]
		}
		ref.steps = append(ref.steps, s)
		text, more = cutSeparator(text, s.name)
	}
	return ref, text == "" || ref.last().called && referenceTail().MatchString(text)
}

func (r reference) last() step { return r.steps[len(r.steps)-1] }

func cutSeparator(text, owner string) (rest string, ok bool) {
	separators := []string{".prototype.", ".", "::"}
	if isExported(owner) {
		separators = append(separators, "#") // Class#method
	}
	for _, separator := range separators {
		if rest, ok := strings.CutPrefix(text, separator); ok {
			return rest, true
		}
	}
	return text, false
}

// closer returns the offset of the bracket that closes the one with which text begins, or -1.
func closer(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// isFileName reports whether the reference is more likely a file or a host.
func (r reference) isFileName() bool {
	const endings = "go js mjs cjs jsx ts mts tsx py pyi rs java kt rb php c h cc cpp cs vue md mdx txt json jsonc yaml yml toml ini cfg conf env xml html css " +
		"scss lock log sh bash zsh fish ps1 exe so dll wasm zip gz tar png jpg svg sql db csv pem crt key pid sock mod sum proto tmpl com org net io dev app rc config d"
	return !r.last().called && among(endings, r.last().name)
}

// among reports whether the word is in a list that spaces separate.
func among(list, word string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return true
		}
	}
	return false
}

// isPlatform reports whether the name also belongs to a language's own library, so
// that a page may mean that one.
func isPlatform(name string) bool {
	const names = "archive atomic base64 big binary bufio bytes cmp context crypto csv debug driver embed encoding errors exec expvar filepath flag fmt fs gzip hash hex html http " +
		"httptest httputil image io iter json list log mail maps math metrics mime multipart net os path plugin pprof rand reflect regexp rpc runtime signal slices slog " +
		"smtp sort sql strconv strings sync syscall syslog template testing time tls token trace types unicode url user utf8 xml zip " +
		"abc array ast asyncio collections copy datetime email enum functools inspect logging platform queue random re select socket ssl string sys typing uuid warnings " +
		"assert buffer cluster console document dns events https module process stream util window core std " +
		"Array Buffer Client Conn Context Date Duration Element Error Event Exception File FormData Function Future Handler Header Headers Iterator JSON List Logger " +
		"Map Math Node Number Object Option Optional Path Promise Reader Request Response ResponseWriter Result Server Set Socket Stream String Symbol Task Thread Time " +
		"Transport URL Value Vec WebSocket Worker Writer"
	return among(names, name)
}
