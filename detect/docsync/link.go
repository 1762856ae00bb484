package docsync

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"audit/internal/locale"
)

// address is a link's target without its locale, anchor, query or extension.
type address struct {
	site  string // empty within the project
	page  string // the last part of the path
	local bool   // it named a language other than English
}

func addressOf(target string) (a address) {
	u, err := url.Parse(target)
	if err != nil {
		return a
	}
	keep := func(parts []string) []string {
		return slices.DeleteFunc(parts, func(part string) bool {
			a.local = a.local || locale.Is(part) && !locale.IsEnglish(part)
			return locale.Is(part) || slices.Contains([]string{"", ".", "..", "www", "index", "readme"}, part)
		})
	}
	a.site = strings.Join(keep(strings.Split(strings.ToLower(u.Hostname()), ".")), ".")
	name := strings.ToLower(u.Path)
	if slices.Contains([]string{".md", ".mdx", ".markdown", ".html", ".htm"}, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name, _ = locale.CutSuffix(name)
	if parts := keep(strings.Split(name, "/")); len(parts) > 0 {
		a.page = parts[len(parts)-1]
	}
	a.local = a.local || isForeign(name)
	return a
}

// links notes the targets that one side has and the other has not.
func (c *comparison) links() {
	left, right := strayLinks(c.left, c.right), strayLinks(c.right, c.left)
	if len(left) != len(right) || len(c.left.Links) != len(c.right.Links) {
		c.only(c.left, hint, kindLink, left...)
		c.only(c.right, hint, kindLink, right...)
		return
	}
	// A link to another site, or to its edition in another language, may be the translator's choice.
	for i := range left {
		a, b := addressOf(left[i].Text), addressOf(right[i].Text)
		if a.site == b.site && (a.site == "" || !a.local && !b.local) && !isForeign(a.page+b.page) {
			c.differ(minor, right[i].Text, left[i], right[i], "link")
		}
	}
}

func strayLinks(have, lack *passage) (stray []term) {
	if len(have.Links) == 0 {
		return nil
	}
	known := map[address]bool{}
	for _, link := range lack.Links {
		a := addressOf(link.Text)
		known[address{page: a.page}] = true
	}
	for _, link := range have.Links {
		a := addressOf(link.Text)
		// The other side may write it as a tag, a bare address or a reference.
		if !known[address{page: a.page}] && (a.page != "" || a.site != "") && !lack.doc.words().hasAddress(a) {
			stray = append(stray, link)
		}
		known[address{page: a.page}] = true
	}
	return stray
}

func (v vocabulary) hasAddress(a address) bool { return mentions(v, a.site+" "+a.page) }
