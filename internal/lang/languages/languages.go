// Package languages lists the resolvers of package lang.
package languages

import (
	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/lang/java"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/lang/script"
)

// Resolvers returns the snapshot's resolver for each language that has one.
func Resolvers(x *index.Index) []lang.Resolver {
	return []lang.Resolver{
		// One on each line.
		python.New(x),
		script.New(x),
		golang.Of(x),
		java.Of(x),
		rust.Of(x),
	}
}
