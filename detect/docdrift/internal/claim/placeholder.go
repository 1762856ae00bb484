package claim

import "slices"

// Placeholder reports whether the name stands for one of the reader's choosing.
func Placeholder(name string) bool {
	words := Words(name)
	if len(words) == 0 || slices.Contains([]string{"my", "your", "some", "an"}, words[0]) {
		return true
	}
	// A bar may be a progress bar, unless it is all of the name.
	if len(words) == 1 && words[0] == "bar" {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"foo", "baz", "qux", "foobar", "xxx", "xx", "xyz", "something", "whatever"}, word)
	})
}
