package syntax

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's bytes as valid UTF-8 with no byte order mark and
// with LF line ends, which is the only text that the parsers ever see.
func Decode(raw []byte) (text []byte, err error) {
	// Nearly every file needs no decoding, which would cost as much as lexing it.
	if text = bytes.TrimPrefix(raw, []byte("\ufeff")); !utf8.Valid(text) {
		text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	}
	if bytes.IndexByte(text, '\r') >= 0 { // ReplaceAll would copy in any case
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		if EndsLinesWithCR(text) {
			text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		}
	}
	return text, err
}

// EndsLinesWithCR reports whether at least half of the lines end in a bare carriage return.
// In any other file a stray one ends no line, so that lines keep the numbers that git gives them.
func EndsLinesWithCR(text []byte) bool {
	bare := bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	return bare > 0 && bare >= bytes.Count(text, []byte("\n"))
}
