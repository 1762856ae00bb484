package files

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"audit/agent/internal/core/tool"
)

// Rewrite prepares the edit of a text file, which need not exist. The change sees
// and returns text as the index has it, in UTF-8 with LF line ends; the file keeps
// its encoding, its byte order mark and the line ends of untouched lines.
func (t *Tree) Rewrite(name string, change func(text string) (string, error)) (tool.Edit, error) {
	e, err := t.open(name)
	if err != nil {
		return e, err
	}
	coding := encodingOf(e.Before)
	decoded, err := coding.NewDecoder().Bytes(e.Before)
	again, _ := coding.NewEncoder().Bytes(decoded)
	if err != nil || !bytes.Equal(again, e.Before) || !utf8.Valid(decoded) || bytes.IndexByte(decoded, 0) >= 0 {
		return e, fmt.Errorf("%s is not text in UTF-8 or UTF-16, and editing would damage it", e.Path)
	}
	old := string(decoded)
	text, err := change(LF(old))
	if err != nil {
		return e, err
	}
	encoded, err := coding.NewEncoder().String(withLineEnds(old, strings.TrimPrefix(LF(text), "\ufeff")))
	e.After = []byte(encoded)
	return e, err
}

// Remove prepares the deletion of a file.
func (t *Tree) Remove(name string) (tool.Edit, error) {
	e, err := t.open(name)
	if err != nil {
		return e, err
	}
	if _, err := t.root.Readlink(name); err == nil {
		return e, fmt.Errorf("%s is a link to %s; remove a link with a command", name, e.Path)
	}
	if e.Before == nil {
		err = fmt.Errorf("there is no file %s", name)
	}
	return e, err
}

func (t *Tree) open(name string) (e tool.Edit, err error) {
	if e.Path, err = t.Writable(name); err == nil {
		e.Before, err = t.load(e.Path)
	}
	return e, err
}

// LF returns text with Unix line ends.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\ufeff")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// withLineEnds gives the lines of text that old also has their old ends, and new
// lines the end that is commonest in old.
func withLineEnds(old, text string) string {
	crlf := strings.Count(old, "\r\n")
	if crlf == 0 {
		return text
	}
	end := "\n"
	if 2*crlf >= strings.Count(old, "\n") {
		end = "\r\n"
	}
	var out strings.Builder
	plain, at := LF(old), 0
	advance := func(to int) string { // over whole lines of plain, returning those of old
		n := to - at
		for line := range strings.Lines(old) {
			if at >= to {
				break
			}
			at += len(LF(line))
			n += len(line) - len(LF(line))
		}
		passed := old[:n]
		old = old[n:]
		return passed
	}
	for _, e := range udiff.Lines(plain, text) {
		out.WriteString(advance(e.Start))
		out.WriteString(strings.ReplaceAll(e.New, "\n", end))
		advance(e.End)
	}
	return out.String() + old
}

// Image returns the data URL of an image that models accept, and nothing for any other file.
func Image(raw []byte) string {
	kind := http.DetectContentType(raw)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(raw)
}
