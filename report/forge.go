package report

import (
	"net/url"
	"strconv"
	"strings"
)

// forge makes links into the site that hosts a repository. The zero forge makes relative ones.
type forge struct {
	home                 string // the repository's page
	files, commits, line string // what precedes a commit and a path, a commit, and a line's number
}

// forgeAt reads an address from which git clones. It drops any user name and token.
func forgeAt(remote string) forge {
	if host, name, scp := strings.Cut(remote, ":"); scp && !strings.Contains(remote, "://") && strings.Contains(host, ".") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(name, "/")
	}
	address, err := url.Parse(remote)
	if err != nil || address.Hostname() == "" {
		return forge{}
	}
	site := url.URL{Scheme: "https", Host: address.Hostname()}
	if address.Scheme == "http" || address.Scheme == "https" {
		site.Scheme, site.Host = address.Scheme, address.Host // the port of ssh is not the site's
	}
	if strings.ContainsAny(site.Host, `<>()"'`) {
		return forge{} // it would end a Markdown link
	}
	home := site.String() + escapePath(strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), ".git"))
	switch host := address.Hostname(); {
	case strings.Contains(host, "gitlab"):
		return forge{home, "/-/blob/", "/-/commit/", "#L"}
	case host == "bitbucket.org":
		return forge{home, "/src/", "/commits/", "#lines-"}
	case host == "codeberg.org", strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"):
		return forge{home, "/src/commit/", "/commit/", "#L"}
	}
	return forge{home, "/blob/", "/commit/", "#L"}
}

// file returns the address of a file at a commit, or of one of its lines.
func (f forge) file(commit, name string, line int) string {
	address, anchor := "./"+escapePath(name), "#L"
	if f.home != "" && commit != "" {
		address, anchor = f.home+f.files+commit+"/"+escapePath(name), f.line
		if line > 0 && anchor == "#L" {
			anchor = "?plain=1#L" // a page that is rendered has no lines
		}
	}
	if line == 0 {
		return address
	}
	return address + anchor + strconv.Itoa(line)
}

// commit returns a commit's short name in Markdown.
func (f forge) commit(id string) string {
	const shortLength = 8
	short := id[:min(len(id), shortLength)]
	if f.home == "" {
		return short
	}
	return "[" + short + "](" + f.home + f.commits + id + ")"
}

func escapePath(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return strings.Join(parts, "/")
}
