package schema

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
)

// object is the keys of a passage that have the same parent, with the model that they are taken to fill.
type object struct {
	kind  passageKind
	path  []string
	keys  []key
	model *model // nil if none fits
	known int    // how many of its names the model has
	inMap bool   // its keys are the reader's own

	distinct, unused []string // kept by the methods that find them
}

// names returns the object's keys, each once.
func (o *object) names() []string {
	if o.distinct == nil {
		seen := map[string]bool{}
		for _, k := range o.keys {
			if !seen[k.Text] && !k.isStandIn() {
				seen[k.Text], o.distinct = true, append(o.distinct, k.Text)
			}
		}
	}
	return slices.Clone(o.distinct)
}

// unusedKeys returns the keys of the model that the object does not have.
func (o *object) unusedKeys() []string {
	if o.unused == nil {
		names := slices.Sorted(slices.Values(o.names()))
		o.unused = slices.DeleteFunc(o.model.keys(), func(key string) bool {
			_, used := slices.BinarySearch(names, key)
			return used
		})
	}
	return slices.Clone(o.unused)
}

// objectsOf returns the objects in the page's passages, each after its parent.
func objectsOf(page *claim.Page) []*object {
	return claim.Once(page, func(page *claim.Page) []*object {
		var all []*object
		for _, p := range passagesOf(page) {
			objects := group(p)
			if len(objects) > 0 && (p.kind == example || len(p.keys) >= minKnown || len(p.keys[0].path) > 1) {
				modelsOf(page.Index).match(page.Document(), objects)
				all = append(all, objects...)
			}
		}
		return all
	})
}

func group(p passage) []*object {
	var objects []*object
	byPath := map[string]*object{}
	for _, k := range p.keys {
		path := k.path[:len(k.path)-1]
		id := strings.Join(path, "\n")
		if byPath[id] == nil {
			byPath[id] = &object{kind: p.kind, path: path}
			objects = append(objects, byPath[id])
		}
		byPath[id].keys = append(byPath[id].keys, k)
	}
	return objects
}

// minKnown is how many keys a model must have in common with an object, if nothing else ties them.
const minKnown = 3

// match finds each object's model: that of its parent's field, or else the one that has most of its keys.
func (all *models) match(doc *document.Document, objects []*object) {
	for i, o := range objects {
		declared, inMap := all.declaredFor(o, objects[:i])
		if o.inMap = inMap; inMap {
			continue
		}
		names := o.names()
		o.model, o.known = all.bestFor(names, o.topics(doc))
		// The field's type may be one of several forms that the value can take.
		if declared != nil && declared.countKnown(names) >= o.known {
			o.model, o.known = declared, declared.countKnown(names)
		}
	}
}

// declaredFor follows the object's path down from the nearest enclosing object that has a model.
// Without one, it starts at the only model that has the path's first key as a table.
func (all *models) declaredFor(o *object, earlier []*object) (m *model, inMap bool) {
	for _, parent := range slices.Backward(earlier) {
		encloses := len(parent.path) < len(o.path) && slices.Equal(parent.path, o.path[:len(parent.path)])
		if encloses && parent.model != nil {
			return all.descend(parent.model, o.path[len(parent.path):])
		}
	}
	if len(o.path) == 0 {
		return nil, false
	}
	for _, root := range all.byKey[product.Fold(o.path[0])] {
		switch found, isMap := all.descend(root, o.path); {
		case isMap:
			inMap = true
		case found != nil && m != nil && found != m:
			return nil, false
		case found != nil:
			m = found
		}
	}
	// Such a start is a guess, which some key must bear out.
	if m != nil && m.countKnown(o.names()) == 0 && !m.nearlyHas(o.names()) {
		return nil, false
	}
	return m, inMap && m == nil
}

func (all *models) descend(m *model, path []string) (found *model, inMap bool) {
	for _, name := range path {
		switch {
		case inMap:
			inMap = false
		case m == nil || m.lookup(name) == nil:
			return nil, false
		default:
			m, inMap = all.valueOf(m.lookup(name))
		}
	}
	if m != nil && len(m.settings) == 0 {
		m = nil
	}
	return m, inMap
}

// topics returns, folded, what the object's parent key and its nearest headings call it.
func (o *object) topics(doc *document.Document) []string {
	topics := []string{product.Fold(strings.Join(o.path, ""))}
	for _, heading := range doc.Trail(o.keys[0].Line) {
		topics = append(topics, strings.Join(claim.Words(heading.Text), ""))
	}
	return topics
}

// bestFor returns the model that has most of the names, if that is too many for chance.
// Of several it takes one that is named for a topic, or else the smallest.
func (all *models) bestFor(names, topics []string) (best *model, known int) {
	fitsBetter := func(m *model) bool {
		if named := slices.Contains(topics, m.topic); named != slices.Contains(topics, best.topic) {
			return named
		}
		return len(m.settings) < len(best.settings)
	}
	counts := map[*model]int{}
	for _, name := range names {
		folded := product.Fold(name)
		for _, m := range all.byKey[folded] {
			if !m.byKey[folded].accepts(name) {
				continue
			}
			counts[m]++
			if counts[m] > known || counts[m] == known && fitsBetter(m) {
				best, known = m, counts[m]
			}
		}
	}
	if best == nil || !most(known, len(names)) {
		return nil, 0
	}
	// Any format may have a name, a type and a version. A key of several words is seldom shared.
	weight := known
	for _, name := range names {
		if best.lookup(name) != nil && isCompound(name) {
			weight++
		}
	}
	if weight <= minKnown && (known < minKnown-1 || !best.nearlyHas(names)) {
		return nil, 0
	}
	return best, known
}

func isCompound(name string) bool { return len(claim.Words(name)) > 1 }

func (m *model) countKnown(names []string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return m.lookup(name) == nil }))
}

// nearlyHas reports whether one of the names is a misspelling of one of the model's keys.
func (m *model) nearlyHas(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, misspelt := product.Misspelt(name, m.keys())
		return misspelt && m.lookup(name) == nil
	})
}
