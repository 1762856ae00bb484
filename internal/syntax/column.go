package syntax

import "bytes"

// Column returns the column of an offset in text, in bytes from 1. It is 0 far
// into a minified line, where counting for each name would take quadratic time.
func Column(text []byte, offset int) int {
	const reach = 1024
	start := max(0, offset-reach)
	newline := bytes.LastIndexByte(text[start:offset], '\n')
	if newline < 0 && start > 0 {
		return 0
	}
	return offset - start - newline
}
