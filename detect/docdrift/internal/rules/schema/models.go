package schema

import (
	"cmp"
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/lang/languages"
	"audit/internal/lang/literal"
	"audit/internal/parallel"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// model is a type into which the code may read configuration.
type model struct {
	decl  *decl.Decl
	file  *index.File
	topic string // its name, folded and without a last word such as Config

	settings []*setting          // its own, and those that it inherits or inlines
	byKey    map[string]*setting // by each name of each, folded
	open     bool                // it takes keys that we cannot list
	// serialised says that the code names its keys, or marks the type as one that is decoded.
	serialised bool
	isTable    bool // it is no type, but a table of defaults or a part of one
}

// setting is a field of a model.
type setting struct {
	names []string // the first is the usual one
	// exact says that only these spellings will do. Otherwise the loader may well turn max-conns into max_conns.
	exact bool
	field *decl.Decl
	file  *index.File
}

func (s *setting) proof() claim.Proof {
	return claim.Proof{Path: s.file.Path, Line: s.field.Line, Says: "declares the key " + s.names[0]}
}

func (s *setting) accepts(name string) bool {
	return !s.exact || slices.ContainsFunc(s.names, func(own string) bool { return strings.EqualFold(own, name) })
}

// defaultValue returns the value of the field's initialiser or of its default tag, or null.
func (s *setting) defaultValue() lang.Value {
	if text, ok := reflect.StructTag(s.field.Tag).Lookup("default"); ok {
		return claim.Literal(text)
	}
	if value, ok := literal.Of(s.file.Language, s.field.Value, nil); ok {
		return value
	}
	return lang.Value{}
}

// lookup returns the setting that a key stands for, or nil.
func (m *model) lookup(key string) *setting {
	if s := m.byKey[product.Fold(key)]; s != nil && s.accepts(key) {
		return s
	}
	return nil
}

func (m *model) keys() []string {
	var keys []string
	for _, s := range m.settings {
		keys = append(keys, s.names[0])
	}
	return keys
}

// models are the types of a snapshot that have fields.
type models struct {
	byName map[string][]*model
	byKey  map[string][]*model // those that configuration may start at, by each folded key
	// byFirstWord holds the same, by the first word of each key.
	byFirstWord map[string][]*model
	// tabled holds the keys of the tables of defaults, each folded with those that enclose it. One that two tables have is nil.
	tabled map[string]*setting
}

var (
	configName = pattern.Lazy(`(?:Config|Configuration|Settings|Options)$`)
	typeName   = pattern.Lazy(`(?:(\w+)(?:\.|::))?([A-Za-z_]\w*)`) // with its package or module
	anyType    = pattern.Lazy(`\b(?:[aA]ny|unknown)\b|interface ?\{\}`)
	mapType    = pattern.Lazy(`\bmap\[|(?:Map|Record)<|\b(?:[dD]ict|Mapping)\[|\[\w+: string\]`)
)

func modelsOf(x *index.Index) *models { return index.Shared(x, readModels) }

func readModels(x *index.Index) *models {
	// The work is bounded, and its result is shared by runs with different contexts.
	found, _ := parallel.Map(context.Background(), product.Code(x, "."), func(f *index.File) []*model {
		var found []*model
		if hasTableName(f, "") {
			found = typesIn(f, tablesFact.Of(f))
		}
		for _, m := range found {
			m.isTable = true
		}
		if mayDeclareModel(f) {
			found = append(found, typesIn(f, withTypes(languages.Declarations(f)))...)
		}
		return found
	})
	all := &models{
		byName: map[string][]*model{}, byKey: map[string][]*model{}, byFirstWord: map[string][]*model{}, tabled: map[string]*setting{},
	}
	list := slices.Concat(found...)
	for _, m := range list {
		all.byName[m.decl.Name] = append(all.byName[m.decl.Name], m)
	}
	for _, m := range list {
		all.fill(m)
		isTop := m.isTable && m.decl.Kind == decl.Type
		if isTop {
			all.addTabled(m.file, m.decl.Members, "")
		}
		if isTop || m.serialised || configName().MatchString(m.decl.Name) {
			all.addRoot(m)
		}
	}
	return all
}

// addRoot records a model at which configuration may start.
func (all *models) addRoot(m *model) {
	for key := range m.byKey {
		all.byKey[key] = append(all.byKey[key], m)
	}
	for _, key := range m.keys() {
		word := firstWord(key)
		if filed := all.byFirstWord[word]; len(filed) == 0 || filed[len(filed)-1] != m {
			all.byFirstWord[word] = append(filed, m)
		}
	}
}

func (all *models) addTabled(f *index.File, fields []decl.Decl, prefix string) {
	for i := range fields {
		name := prefix + fields[i].Name
		folded := product.Fold(name)
		if _, taken := all.tabled[folded]; taken {
			all.tabled[folded] = nil
		} else {
			all.tabled[folded] = &setting{names: []string{name}, field: &fields[i], file: f}
		}
		all.addTabled(f, fields[i].Members, name+".")
	}
}

var hasTableName = index.Probe("the name of a table", func(f *index.File, _ string) bool {
	return mayHoldTable(f, source.CodeWordsOf(f).InCode)
})

// mayDeclareModel goes by a file's words, which spares parsing most files.
func mayDeclareModel(f *index.File) bool {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return source.CodeContains(f, part) })
	}
	switch f.Language {
	case syntax.Go:
		return has("struct ") && has("Config", "Settings", "Options", "yaml", "toml", "json", "mapstructure", "koanf")
	case syntax.Rust:
		return has("Deserialize")
	case syntax.Python:
		return has("class ") && has("Config", "Settings", "BaseModel", "dataclass")
	case syntax.TypeScript:
		return has("interface ", "type ") && has("Config", "Settings", "Options")
	}
	return false
}

// typesIn returns the types among the declarations, and within them.
func typesIn(f *index.File, decls []decl.Decl) []*model {
	var found []*model
	for i := range decls {
		d := &decls[i]
		isAnonymousType := d.Kind == decl.Field && len(d.Members) > 0
		if d.Kind == decl.Type || isAnonymousType {
			found = append(found, &model{decl: d, file: f, topic: product.Fold(cmp.Or(configName().ReplaceAllString(d.Name, ""), d.Name))})
		}
		found = append(found, typesIn(f, d.Members)...)
	}
	return found
}

// withTypes copies the declarations that are or may hold a type, as a model would keep the whole list in memory.
func withTypes(decls []decl.Decl) []decl.Decl {
	var kept []decl.Decl
	for i := range decls {
		if d := &decls[i]; d.Kind == decl.Type || len(d.Members) > 0 {
			kept = append(kept, *d)
		}
	}
	return slices.Clone(kept)
}

// fill lists a model's settings.
func (all *models) fill(m *model) {
	if m.byKey != nil {
		return
	}
	m.byKey = map[string]*setting{}
	marks := strings.Join(slices.Concat(m.decl.Decorators, m.decl.Bases), " ")
	m.serialised = strings.Contains(marks, "Deserialize") || strings.Contains(marks, "BaseModel") || strings.Contains(marks, "BaseSettings")
	m.open = m.decl.Dynamic && m.file.Language.IsScript()
	for i := range m.decl.Members {
		all.addField(m, &m.decl.Members[i])
	}
	if m.file.Language == syntax.Python || m.file.Language.IsScript() {
		for _, base := range m.decl.Bases {
			if !slices.Contains([]string{"BaseModel", "BaseSettings", "TypedDict"}, decl.CalleeName(base)) {
				all.inline(m, base)
			}
		}
	}
}

func (all *models) addField(m *model, field *decl.Decl) {
	if field.Name == "model_config" {
		m.open = m.open || strings.Contains(field.Value, "allow") || strings.Contains(field.Value, "alias_generator")
		return
	}
	if field.Kind != decl.Field {
		return
	}
	s := &setting{field: field, file: m.file}
	skipped := m.file.Language == syntax.Go && !field.Public && !field.Embedded
	inline := field.Embedded
	for _, key := range slices.DeleteFunc(slices.Clone(field.Keys), func(k decl.Key) bool { return !namesSetting(k, field) }) {
		m.serialised, skipped = true, key.Skipped && len(s.names) == 0
		inline = key.Inline || inline && (key.Name == "" || key.Name == field.Name)
		if key.Name != "" && !key.Skipped {
			s.names = slices.Concat(s.names, []string{key.Name}, key.Aliases)
			s.exact = m.file.Language != syntax.Python
		}
	}
	switch {
	case skipped:
	case inline:
		all.inline(m, field.Type)
	default:
		if len(s.names) == 0 {
			s.names = []string{field.Name}
		}
		m.add(s)
	}
}

// namesSetting tells the tags of decoders from those of validators and databases.
func namesSetting(key decl.Key, field *decl.Decl) bool {
	decoders := []string{"json", "yaml", "toml", "ini", "hcl", "mapstructure", "koanf", "cfg", "config", "serde", "pydantic"}
	return slices.Contains(decoders, key.Format) || key.Format == "flag" && product.Fold(key.Name) == product.Fold(field.Name)
}

func (m *model) add(s *setting) {
	if m.byKey[product.Fold(s.names[0])] != nil {
		return
	}
	m.settings = append(m.settings, s)
	for _, name := range s.names {
		m.byKey[product.Fold(name)] = s
	}
}

// inline gives a model the settings of a type that it extends, embeds or flattens.
func (all *models) inline(m *model, typ string) {
	inner := all.resolve(typ, m.file)
	if inner == nil || inner == m || mapType().MatchString(typ) {
		m.open = true
		return
	}
	all.fill(inner)
	m.open, m.serialised = m.open || inner.open, m.serialised || inner.serialised
	for _, s := range inner.settings {
		m.add(s)
	}
}

// resolve returns the model that a type expression names within any wrappers, or nil if it
// names none or several. Of namesakes it takes the one in the named package, or else in the same file or folder.
func (all *models) resolve(typ string, from *index.File) *model {
	var found *model
	for _, match := range typeName().FindAllStringSubmatch(typ, -1) {
		qualifier, candidates := match[1], all.byName[match[2]]
		for _, isNear := range []func(*model) bool{
			func(m *model) bool { return m.decl.Kind == decl.Type },
			func(m *model) bool { return m.isIn(qualifier) },
			func(m *model) bool { return m.file == from },
			func(m *model) bool { return path.Dir(m.file.Path) == path.Dir(from.Path) },
		} {
			if near := slices.DeleteFunc(slices.Clone(candidates), func(m *model) bool { return !isNear(m) }); len(near) > 0 {
				candidates = near
			}
		}
		switch {
		case len(candidates) == 0 || candidates[0].decl.Kind != decl.Type:
		case qualifier != "" && from.Language == syntax.Go && path.Dir(candidates[0].file.Path) == path.Dir(from.Path):
			return nil // a package does not qualify its own types
		case len(candidates) > 1 || found != nil:
			return nil
		default:
			found = candidates[0]
		}
	}
	return found
}

// isIn reports whether the model's file or folder has the name of a package or module.
func (m *model) isIn(name string) bool {
	dir, file := path.Split(m.file.Path)
	return path.Base(dir) == name || strings.TrimSuffix(file, path.Ext(file)) == name
}

// isFreeForm reports whether a setting of this key takes values of any type.
func (all *models) isFreeForm(key string) bool {
	return slices.ContainsFunc(all.byKey[product.Fold(key)], func(m *model) bool {
		s := m.lookup(key)
		return s != nil && anyType().MatchString(s.field.Type)
	})
}

// valueOf returns the model of a setting's value, or nil. If isMap, that is of the
// values of a map, whose keys are the reader's.
func (all *models) valueOf(s *setting) (value *model, isMap bool) {
	for _, m := range all.byName[s.field.Name] {
		if m.decl == s.field && m.isTable {
			return nil, false // the reader may add keys to a default value
		}
		if m.decl == s.field {
			return m, strings.HasPrefix(s.field.Type, "map[")
		}
	}
	return all.resolve(s.field.Type, s.file), mapType().MatchString(s.field.Type)
}
