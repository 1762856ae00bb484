// Package nodes holds what the readers that work on a syntax tree share.
package nodes

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/syntax/tree"
)

// Expression returns the source of a value or type, unless it is so long that it must be data.
func Expression(n tree.Node) string { return Bounded(n.Text()) }

// Bounded is [Expression] for source that is at hand.
func Bounded(source string) string {
	const most = 64 << 10
	if len(source) > most {
		return "(…)"
	}
	return source
}

// Compact puts source on one line.
func Compact(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	text = strings.Join(strings.Fields(text), " ")
	for _, pair := range [...][2]string{{"( ", "("}, {", )", ")"}, {" )", ")"}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// Brief returns the first line of source, marked if there is more.
func Brief(text string) string {
	const most = 200
	line, _, _ := strings.Cut(text, "\n")
	if line = strings.ToValidUTF8(line[:min(len(line), most)], ""); line != text {
		return line + " …"
	}
	return line
}

// Header returns a declaration up to its body, which may be absent, on one line and without comments.
func Header(n, body tree.Node) string {
	end := n.End()
	if body.Exists() {
		end = body.Start()
	}
	var text strings.Builder
	source, from := n.TextUpTo(end), 0
	for inner := range n.Descendants() {
		if inner.Start() >= end {
			break
		}
		if (inner.IsComment() || inner.Is("decorator")) && inner.End() <= end && inner.Start()-n.Start() >= from {
			text.WriteString(source[from : inner.Start()-n.Start()])
			from = inner.End() - n.Start()
		}
	}
	text.WriteString(source[from:max(from, end-n.Start())])
	return strings.TrimSpace(Compact(text.String()))
}

// Enclosing returns the nearest ancestor that has one of the kinds.
func Enclosing(n tree.Node, kinds ...string) tree.Node {
	for n = n.Parent(); n.Exists() && !n.Is(kinds...); {
		n = n.Parent()
	}
	return n
}

// SlashedDoc returns the /** */ or /// comment above a Java or Rust declaration.
func SlashedDoc(n tree.Node) string {
	var lines []string
	for above := n.Prev(); above.IsComment() || above.Is("attribute_item"); above = above.Prev() {
		if text := strings.TrimSpace(above.Text()); strings.HasPrefix(text, "///") || strings.HasPrefix(text, "/**") {
			for _, line := range slices.Backward(strings.Split(strings.TrimSuffix(text[3:], "*/"), "\n")) {
				lines = append(lines, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*")))
			}
		}
	}
	slices.Reverse(lines)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Skipping turns the error of a parse that was past its limits into one that skips the file by name.
func Skipping(err error) error {
	if errors.Is(err, tree.ErrLimit) {
		return fmt.Errorf("%w: %w", index.ErrSkip, err)
	}
	return err
}
