package prose

import (
	"strings"
	"unicode"

	"audit/detect/docdrift/internal/claim"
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
		text = text[len(match[0]):]
		if strings.HasPrefix(text, "(") {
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

func (r reference) first() string   { return r.steps[0].name }
func (r reference) last() step      { return r.steps[len(r.steps)-1] }
func (r reference) qualified() bool { return len(r.steps) > 1 }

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
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// maxEnding is the length of the longest common ending of a file's or a host's name, as in .yaml.
const maxEnding = 4

// mayBeFileName reports whether the reference reads as well as a file or a host, as do shop.yaml and shop.org.
func (r reference) mayBeFileName() bool {
	last := r.last()
	return r.qualified() && !last.called && len(last.name) <= maxEnding && strings.ToLower(last.name) == last.name
}

func isExported(name string) bool { return 'A' <= name[0] && name[0] <= 'Z' }

// isCompound reports whether the name has several words, which no word of plain text has.
func isCompound(name string) bool { return len(claim.Words(name)) > 1 }

// style is the convention in which a name is written.
type style struct {
	capital, allCapitals, underscores, private, sigil bool
}

func styleOf(name string) style {
	return style{
		capital:     isExported(name),
		allCapitals: strings.ToUpper(name) == name,
		underscores: strings.Contains(name, "_"),
		private:     name[0] == '_',
		sigil:       name[0] == '$',
	}
}

// sameStyle reports whether two names follow one convention. Otherwise one may be
// the other's spelling in a settings file or a template.
func sameStyle(a, b string) bool { return styleOf(a) == styleOf(b) }

// inflects reports whether name is the other in the plural, with another number, or with an X for "any".
func inflects(name, other string) bool {
	const wildcards = "0123456789XN*"
	switch {
	case name == other+"s" && isExported(name):
		return true
	case strings.TrimRight(name, wildcards) == strings.TrimRight(other, wildcards):
		return true
	}
	return strings.Map(withoutDigit, name) == strings.Map(withoutDigit, other)
}

func withoutDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
