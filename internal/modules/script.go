package modules

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
)

// Script resolves a JavaScript or TypeScript specifier as written in the file
// from, which may be any path, such as a document's. Build output is mapped back
// to its source. The result is nil for what the workspace does not hold.
func (r *Resolver) Script(from, specifier string) *index.File {
	specifier, _, _ = strings.Cut(specifier, "?") // a bundler's option
	if specifier == "" {
		return nil
	}
	if IsRelative(specifier) {
		return r.relative(path.Join(path.Dir(from), specifier), strings.HasSuffix(specifier, "/") || path.Base(specifier) == "." || path.Base(specifier) == "..")
	}
	if f := r.configured(from, specifier); f != nil {
		return f
	}
	if p, subpath := r.PackageNamedBy(specifier); p != nil {
		return r.exported(p, subpath)
	}
	return r.aliased(from, specifier)
}

// IsRelative reports whether a specifier names a path from the importing file.
func IsRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "." || first == ".."
}

func (r *Resolver) relative(name string, folderOnly bool) *index.File {
	if !folderOnly {
		if f := r.scriptFile(name); f != nil {
			return f
		}
	}
	if p := r.packages().byDir[name]; p != nil {
		if f := r.exported(p, "."); f != nil {
			return f
		}
	}
	if f := r.scriptFile(path.Join(name, "index")); f != nil {
		return f
	}
	if p := r.PackageOf(name); p != nil {
		rel, _ := Below(p.Dir, name)
		return r.source(p, rel)
	}
	return nil
}

// aliased resolves a package's "#imports", and the aliases of its source folder
// that frameworks set up in bundler configuration, which is code.
func (r *Resolver) aliased(from, specifier string) *index.File {
	p := r.PackageOf(from)
	if p == nil {
		return nil
	}
	switch alias, rest, _ := strings.Cut(specifier, "/"); alias {
	case "@", "~":
		return r.firstScript(p.Dir, path.Join("src", rest), rest, path.Join("app", rest))
	case "$lib":
		return r.firstScript(p.Dir, path.Join("src/lib", rest))
	}
	return r.firstSource(p, substitute(p.imports, specifier))
}

// firstScript returns the first of the names in dir that is a module: a file, or a folder with an index.
func (r *Resolver) firstScript(dir string, names ...string) *index.File {
	for _, name := range names {
		name = path.Join(dir, name)
		if f := r.scriptFile(name); f != nil {
			return f
		}
		if f := r.scriptFile(path.Join(name, "index")); f != nil {
			return f
		}
	}
	return nil
}

// scriptFile finds the file for a name that has no extension, or that of its compiled form.
func (r *Resolver) scriptFile(name string) *index.File {
	ext := path.Ext(name)
	switch stem := strings.TrimSuffix(name, ext); ext {
	case ".js", ".jsx":
		if f := First(r.x, stem+".ts", stem+".tsx", name, stem+".jsx", stem+".d.ts"); f != nil {
			return f
		}
	case ".mjs":
		return First(r.x, stem+".mts", name, stem+".d.mts")
	case ".cjs":
		return First(r.x, stem+".cts", name, stem+".d.cts")
	}
	for _, ext := range [...]string{"", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte", ".json"} {
		// With no extension at all, a file is a shell script or a licence.
		if f := r.x.File(name + ext); f != nil && path.Ext(f.Path) != "" {
			return f
		}
	}
	return nil
}

func (r *Resolver) firstSource(p *Package, targets []string) *index.File {
	for _, target := range targets {
		if f := r.source(p, target); f != nil {
			return f
		}
	}
	return nil
}

// source finds a path within a package, or the file from which it is built.
func (r *Resolver) source(p *Package, target string) *index.File {
	target = path.Clean(target)
	stem := scriptStem(target)
	var names []string
	if c := r.configs()[p.Dir]; c != nil && c.outDir != "" && c.rootDir != "" {
		if rest, ok := Below(c.outDir, path.Join(p.Dir, stem)); ok {
			names = append(names, path.Join(c.rootDir, rest))
		}
	}
	// Builds nest, as in dist/esm/index.js.
	for rest := stem; ; {
		folder, after, ok := strings.Cut(rest, "/")
		if !ok || !isBuildFolder(folder) {
			break
		}
		rest = after
		names = append(names, path.Join(p.Dir, "src", rest), path.Join(p.Dir, "source", rest))
		if r.firstScript(p.Dir, target) == nil || folder == "dist" {
			names = append(names, path.Join(p.Dir, rest), path.Join(p.Dir, "lib", rest))
		}
	}
	return r.firstScript(".", append(names, path.Join(p.Dir, target), path.Join(p.Dir, stem), path.Join(p.Dir, "src", stem))...)
}

func isBuildFolder(name string) bool {
	return slices.Contains([]string{
		"dist", "build", "lib", "out", "output", "distribution", "esm", "cjs", "es", "mjs", "umd", "commonjs",
		"types", "typings", "dts", "dist-types", "dist-es", "dist-cjs", "prod", "dev", "node", "browser",
	}, name)
}

// scriptStem drops the extensions that a build adds, as in index.esm.min.js and index.d.ts.
func scriptStem(name string) string {
	for {
		switch ext := path.Ext(name); ext {
		case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".d", ".min", ".esm", ".es", ".umd":
			name = strings.TrimSuffix(name, ext)
		default:
			return name
		}
	}
}
