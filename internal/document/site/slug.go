package site

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"audit/internal/pattern"
)

// slugger is one generator's way from a heading to its anchor.
type slugger struct {
	slug    func(heading string) string
	repeat  string // stands between a slug and the number of its repetition
	anyCase bool   // the reader's browser is helped to a lower-case anchor
}

func sluggerOf(g Generator) slugger {
	switch g {
	case VitePress:
		return slugger{slug: vitepressSlug, repeat: "-"}
	case MkDocs:
		return slugger{slug: mkdocsSlug, repeat: "_"}
	case Docsify:
		return slugger{slug: docsifySlug, repeat: "-", anyCase: true}
	case Docusaurus, Hugo, MdBook:
		return slugger{slug: githubSlug, repeat: "-"}
	}
	return slugger{slug: githubSlug, repeat: "-", anyCase: true}
}

// numbered returns a function that gives each heading of a page its own anchor.
func (s slugger) numbered() func(heading string) string {
	uses := map[string]int{}
	return func(heading string) string {
		base := s.slug(heading)
		slug := base
		for uses[slug] > 0 || slug == "" && s.repeat == "_" { // MkDocs numbers even the first empty slug
			uses[base] = max(uses[base], 1)
			slug = base + s.repeat + strconv.Itoa(uses[base])
			uses[base]++
		}
		uses[slug]++
		return slug
	}
}

func githubSlug(heading string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == ' ':
			return '-'
		case c == '-' || unicode.In(c, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(c)
		}
		return -1
	}, heading)
}

func vitepressSlug(heading string) string {
	unaccented := strings.Map(func(c rune) rune {
		if c < ' ' || c >= 0x300 && c <= 0x36f {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(heading))
	words := strings.FieldsFunc(unaccented, func(c rune) bool {
		return unicode.IsSpace(c) || isASCIIMark(c) || strings.ContainsRune("“”‘’", c)
	})
	return guardDigit(strings.Join(words, "-"))
}

func mkdocsSlug(heading string) string {
	kept := strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII || isASCIIMark(c) && c != '-' && c != '_' {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(heading))
	return dashes().ReplaceAllString(strings.TrimSpace(kept), "-")
}

func docsifySlug(heading string) string {
	kept := strings.Map(func(c rune) rune {
		if c >= 0x2000 && c <= 0x206f || c >= 0x2e00 && c <= 0x2e7f || isASCIIMark(c) && c != '-' && c != '_' {
			return -1
		}
		return unicode.ToLower(c)
	}, strings.TrimSpace(heading))
	return guardDigit(dashes().ReplaceAllString(kept, "-"))
}

var dashes = pattern.Lazy(`[-\s]+`)

func isASCIIMark(c rune) bool {
	return c < unicode.MaxASCII && (unicode.IsPunct(c) || unicode.IsSymbol(c))
}

// guardDigit keeps a slug usable as a CSS selector.
func guardDigit(slug string) string {
	if slug != "" && slug[0] >= '0' && slug[0] <= '9' {
		return "_" + slug
	}
	return slug
}

// skeleton is what all sluggers agree on: a heading's letters and digits.
func skeleton(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, norm.NFKD.String(s))
}
