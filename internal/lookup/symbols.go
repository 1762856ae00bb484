package lookup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/languages"
	"audit/internal/parallel"
	"audit/internal/secret"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"
)

// Symbol is one declaration in a file.
type Symbol struct {
	Name      string // with its owner, as in Client.Dial
	Line      int
	Signature string
	Public    bool
}

// Symbols finds declarations.
func Symbols() Tool {
	type args struct {
		Name string `json:"name,omitempty" description:"All or part of a name, such as Dial or Client.Dial, in any letter case."`
		Path string `json:"path,omitempty" description:"Only in this file or folder."`
	}
	return define("symbols", "Find declarations by name, or list those of a file or folder.", func(ctx context.Context, x *index.Index, a args) (string, error) {
		files, err := under(x, a.Path)
		if err != nil {
			return "", err
		}
		name := strings.ToLower(strings.TrimSuffix(a.Name, "()"))
		if name == "" && a.Path == "" && len(files) > maxRows {
			return "", errors.New("give a name or a path")
		}
		found, err := parallel.Map(ctx, files, func(f *index.File) []string { return declaring(f, name) })
		return rows(slices.Concat(found...)), err
	})
}

func declaring(f *index.File, name string) (lines []string) {
	// Searching the text first spares most files the parser.
	if f.Language == syntax.Unknown || !bytes.Contains(bytes.ToLower(f.Peek()), []byte(name[strings.LastIndexByte(name, '.')+1:])) {
		return nil
	}
	for _, s := range Outline(f) {
		if strings.Contains(strings.ToLower(s.Name), name) {
			lines = append(lines, fmt.Sprintf("%s:%d: %s  %s", f.Path, s.Line, s.Name, clip([]byte(s.Signature), maxLineBytes)))
		}
	}
	return lines
}

// Outline returns what a file declares, in the order of its lines.
func Outline(f *index.File) []Symbol {
	if secret.IsFile(f.Path) {
		return nil
	}
	all := flatten("", languages.Declarations(f))
	if len(all) == 0 && f.Language.IsCode() {
		all = introduced(f)
	}
	slices.SortStableFunc(all, func(a, b Symbol) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name)) })
	return slices.CompactFunc(all, func(a, b Symbol) bool { return a.Line == b.Line && a.Name == b.Name })
}

func flatten(owner string, decls []decl.Decl) (all []Symbol) {
	for _, d := range decls {
		if d.Receiver != "" {
			d.Name = d.Receiver + "." + d.Name
		}
		if d.From == "" && d.Name != "" && d.Line > 0 {
			all = append(all, Symbol{owner + d.Name, d.Line, cmp.Or(d.Signature, string(d.Kind)), d.Public})
			all = append(all, flatten(owner+d.Name+".", d.Members)...)
		}
	}
	return all
}

// introduced goes by tokens, for the languages whose declarations nothing reads:
// a name follows a declaring keyword, or follows its type and precedes parameters.
func introduced(f *index.File) (all []Symbol) {
	text := f.Text()
	tokens := lex.Append(nil, f.Language, text)
	word := func(i int) string { return string(text[tokens[i].Start:tokens[i].End]) }
	declaring := strings.Fields("fn fun def function class struct enum trait interface record module namespace object union type")
	types := strings.Fields("void int long short char bool boolean float double byte string public private protected")
	for i := 1; i+1 < len(tokens); i++ {
		if tokens[i].Kind != lex.Ident || tokens[i].First {
			continue
		}
		typed := word(i+1) == "(" && (tokens[i-1].Kind == lex.Ident || slices.Contains(types, word(i-1)))
		if line := int(tokens[i].Line); typed || slices.Contains(declaring, word(i-1)) && tokens[i+1].Kind != lex.Ident {
			all = append(all, Symbol{word(i), line, strings.TrimSpace(f.Lines(line, line)), true})
		}
	}
	return all
}
