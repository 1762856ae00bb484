package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"audit/internal/secret"
)

// Secrets lists the workspace's secret files by absolute path, ignored ones too,
// but not those of installed dependencies.
func (t *Tree) Secrets() []string {
	var found []string
	_ = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "site-packages"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && secret.IsFile(name):
			found = append(found, filepath.Join(t.Dir(), name))
		}
		return nil
	})
	return found
}

// SecretValues returns the values in the workspace's .env files, so that they can be
// blanked out of what a program prints.
func (t *Tree) SecretValues() []string {
	var values []string
	for _, name := range t.Secrets() {
		rel, _ := filepath.Rel(t.Dir(), name)
		if !strings.Contains(filepath.Base(rel), ".env") {
			continue
		}
		raw, _ := t.load(rel)
		for line := range strings.Lines(string(raw)) {
			key, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			// An ordinary word, such as "development", would be blanked out everywhere.
			if value = strings.Trim(value, ` "'`); secret.IsVariable(strings.TrimSpace(key)) || strings.ContainsAny(value, "0123456789@") {
				values = append(values, value)
			}
		}
	}
	return values
}
