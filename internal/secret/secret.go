// Package secret recognises what must not reach a model, a log or a report.
package secret

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsFile reports whether a file of this name usually holds keys or passwords.
func IsFile(name string) bool {
	name = strings.ToLower(filepath.ToSlash(name))
	base := path.Base(name)
	for folder := range strings.SplitSeq(name, "/") {
		if slices.Contains([]string{".ssh", ".gnupg", ".aws", ".kube", ".azure"}, folder) {
			return true
		}
	}
	if isTemplate(base) {
		return false
	}
	patterns := []string{
		".env*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx", "*.tfvars", "*.tfstate",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", "credentials", "credentials.json", "service-account*.json", "client_secret*.json",
		"secrets.json", "secrets.y*ml", "secrets.toml",
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, base)
		return matched
	})
}

// isTemplate reports whether a name, such as .env.example, is that of a blank to be copied and filled in.
func isTemplate(base string) bool {
	marks := []string{"example", "sample", "template", "tmpl", "dist"}
	stem, isEnv := strings.CutSuffix(base, ".env")
	return slices.Contains(marks, strings.TrimPrefix(path.Ext(base), ".")) ||
		isEnv && slices.Contains(marks, strings.TrimPrefix(stem, ".")) ||
		strings.HasPrefix(base, ".env") && slices.Contains(marks, strings.TrimLeft(base[len(".env"):], "-_"))
}

// IsVariable reports whether an environment variable of this name usually holds a credential.
func IsVariable(name string) bool {
	for word := range strings.SplitSeq(strings.ToUpper(name), "_") {
		if slices.Contains([]string{"KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS", "PAT"}, word) {
			return true
		}
	}
	return false
}

var keyShapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{20,})` +
		`|-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=]+(?:-----END [A-Z ]*PRIVATE KEY-----)?`)
})

// shortest keeps placeholder keys, such as "none", from blanking out ordinary words.
const shortest = 8

// Redact blanks out the known keys, and anything shaped like a common provider's.
func Redact(text string, known ...string) string {
	for _, key := range known {
		if len(key) >= shortest {
			text = strings.ReplaceAll(text, key, "[redacted]")
		}
	}
	return keyShapes().ReplaceAllLiteralString(text, "[redacted]")
}
