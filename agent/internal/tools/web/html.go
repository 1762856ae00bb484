package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// Markdown converts a page, without its navigation and what a reader would not see.
func Markdown(source string, at *url.URL) (string, error) {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", fmt.Errorf("the page is not usable HTML: %w", err)
	}
	title := textOf(first(doc, "title"))
	if moved, err := at.Parse(attribute(first(doc, "base"), "href")); err == nil {
		at = moved
	}
	for _, n := range dom.FindAllNodes(doc, unseen) {
		dom.RemoveNode(n)
	}
	convert := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	text, err := convert.ConvertNode(doc, converter.WithDomain(at.String()))
	if title != "" {
		return "Title: " + title + "\n\n" + string(text), err
	}
	return string(text), err
}

func unseen(n *html.Node) bool {
	_, hidden := dom.GetAttribute(n, "hidden")
	return hidden || slices.Contains([]string{"nav", "svg", "template"}, dom.NodeName(n)) ||
		strings.Contains(strings.ReplaceAll(attribute(n, "style"), " ", ""), "display:none") ||
		strings.HasPrefix(attribute(n, "src"), "data:")
}

// first returns the first element of that name below n. It and the helpers below take nil.
func first(n *html.Node, name string) *html.Node {
	if n == nil {
		return nil
	}
	return dom.FindFirstNode(n, func(n *html.Node) bool { return dom.NodeName(n) == name })
}

func textOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	return strings.Join(strings.Fields(dom.CollectText(n)), " ")
}

func attribute(n *html.Node, name string) string {
	if n == nil {
		return ""
	}
	return dom.GetAttributeOr(n, name, "")
}
