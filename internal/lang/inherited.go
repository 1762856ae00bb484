package lang

import (
	"slices"
	"strings"
	"sync"

	"audit/internal/syntax/decl"
)

// Inherited returns symbols for members that owner has from its language's own library,
// given their names between spaces. Nothing is known of them but that they exist.
func Inherited(owner *Symbol, names string) []*Symbol {
	var members []*Symbol
	for name := range strings.FieldsSeq(names) {
		d := decl.Decl{Name: name, Kind: decl.Method, Line: owner.Line, Params: []decl.Param{{Variadic: true}}, Dynamic: true}
		members = append(members, &Symbol{Decl: &d, Path: owner.Path, Language: owner.Language, Owner: owner})
	}
	return members
}

// MemberCache remembers the answers of [Resolver.Members]. The zero value is ready, and safe for concurrent use.
type MemberCache struct {
	mu    sync.Mutex
	lists map[*Symbol]func() ([]*Symbol, bool)
}

// Get returns an owner's members, for which it calls list at most once.
func (c *MemberCache) Get(owner *Symbol, list func(*Symbol) ([]*Symbol, bool)) (members []*Symbol, closed bool) {
	c.mu.Lock()
	if c.lists == nil {
		c.lists = map[*Symbol]func() ([]*Symbol, bool){}
	}
	once := c.lists[owner]
	if once == nil {
		once = sync.OnceValues(func() ([]*Symbol, bool) { return list(owner) })
		c.lists[owner] = once
	}
	c.mu.Unlock()
	members, closed = once()
	return slices.Clip(members), closed
}
