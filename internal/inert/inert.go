// Package inert keeps repository text from acting on whatever displays it.
package inert

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"
)

// Line makes text safe as one line of a terminal or a CI log. Control and
// direction characters are spelled out, and nothing reads as a workflow command.
func Line(text string) string {
	line := spell(text)
	// Runners look for "::" after any indentation, and for the older forms anywhere.
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\::`, 1)
	}
	if !strings.Contains(line, "##") {
		return line
	}
	return strings.ReplaceAll(strings.ReplaceAll(line, "##[", `##\[`), "##vso[", `##vso\[`)
}

func spell(text string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) { // as nearly every line of a long report is
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	out.WriteString(text[:plain])
	for _, r := range text[plain:] {
		switch {
		case ' ' <= r && r <= '~':
			out.WriteByte(byte(r))
		case r == '\t':
			out.WriteString("    ")
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Text is [Line] for text whose line breaks are to be kept.
func Text(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Markdown makes text safe inside a Markdown paragraph, heading or table cell.
func Markdown(text string) string {
	text = Line(text)
	var out strings.Builder
	for i, r := range text {
		switch rest := text[i:]; {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case r == '@':
			out.WriteString("@&#8203;") // a mention would notify someone
			continue
		case strings.ContainsRune("\\`*_[]>|&~$#!", r),
			strings.HasPrefix(rest, "://"), r == '.' && strings.HasSuffix(text[:i], "www"), // autolinks
			strings.ContainsRune("-+=.)", r) && strings.Trim(text[:i], " 0123456789") == "": // lists and rules
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return strings.TrimLeft(out.String(), " ")
}

// Data marks off text in a prompt, with a tag that nothing in the text can close.
func Data(about, text string) string {
	tag := "data"
	if strings.Contains(strings.ToLower(text), "</"+tag) {
		sum := sha256.Sum256([]byte(text)) // no text can hold its own hash
		tag += "-" + hex.EncodeToString(sum[:8])
	}
	about = strings.NewReplacer("<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace(Line(about))
	return "<" + tag + ` about="` + about + "\">\n" + strings.TrimSuffix(text, "\n") + "\n</" + tag + ">"
}

// Fence puts text in a Markdown code block that nothing in it can close.
func Fence(label, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + label + "\n" + text + "\n" + fence + "\n"
}
