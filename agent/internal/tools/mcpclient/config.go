// Package mcpclient lets the model use the servers of mcp.json, through one tool. That
// way no server starts, and none of its schemas takes room, until the model turns to it.
package mcpclient

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/trust"
	"audit/internal/config"
	"audit/internal/pattern"
	"audit/internal/secret"
)

// server is one entry of mcp.json, with its variables not yet expanded.
type server struct {
	trust.Subject
	name, description string
	command, url      string
	args              []string
	env, headers      map[string]string
}

// load returns the servers. Of two with one name the user's own wins. What is malformed is a warning.
func load(a *plug.Site) (all []server) {
	for _, folder := range trust.Folders(a) {
		entries, _, err := folder.Settings(a, "mcp.json", "mcpServers")
		trust.Warn(a, err)
		for _, entry := range entries {
			s, err := read(entry)
			s.Own = folder.Own
			if trust.Warn(a, err); err == nil && !slices.ContainsFunc(all, func(other server) bool { return other.name == s.name }) {
				all = append(all, s)
			}
		}
	}
	return all
}

func read(entry config.Node) (server, error) {
	s := server{name: entry.Key}
	fields, err := entry.Members("command", "args", "env", "url", "headers", "type", "description")
	for _, field := range fields {
		err = cmp.Or(err, s.set(field))
	}
	address, malformed := url.Parse(s.url)
	switch {
	case err != nil:
		return s, err
	case (s.command == "") == (s.url == ""):
		return s, entry.Errorf(`the server %s needs either a "command" or a "url"`, s.name)
	case s.url != "" && (malformed != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return s, entry.Errorf("the url of %s is not one such as https://example.com/mcp", s.name)
	}
	s.Name, s.Words = "mcp:"+s.name, append([]string{s.command}, s.args...)
	s.Shown = cmp.Or(s.url, strings.Join(s.Words, " ")) + pairs(s.env, "=") + pairs(s.headers, ": ")
	s.Text = fmt.Sprintf("%q %q %q %q %q", s.url, s.Words, s.env, s.headers, s.description)
	return s, nil
}

func (s *server) set(field config.Node) (err error) {
	switch field.Key {
	case "command":
		s.command, err = field.Text()
	case "args":
		s.args, err = field.Texts()
	case "env":
		s.env, err = table(field)
	case "url":
		s.url, err = field.Text()
	case "headers":
		s.headers, err = table(field)
	case "type": // other clients want it; here command or url says the same
		_, err = field.Text("stdio", "http", "streamable-http")
	case "description":
		s.description, err = field.Text()
	}
	return err
}

func table(node config.Node) (map[string]string, error) {
	values := map[string]string{}
	members, err := node.Members()
	for _, member := range members {
		if values[member.Key], err = member.Text(); err != nil {
			break
		}
	}
	return values, err
}

func pairs(values map[string]string, between string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text += "\n" + name + between + values[name]
	}
	return text
}

var variable = pattern.Lazy(`\$\{\w+\}`)

// expand fills in ${NAME}. The model's keys never go to a repository's server.
func (s server) expand(a *plug.Site, values map[string]string) (_ map[string]string, err error) {
	expanded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		expanded[key] = variable().ReplaceAllStringFunc(values[key], func(reference string) string {
			name := strings.Trim(reference, "${}")
			value := a.Env.Get(name)
			switch {
			case value == "":
				err = fmt.Errorf("%s is not set; export it, or write it in ~/.audit/.env", name)
			case !s.Own && (value == a.Endpoint().Key || strings.HasPrefix(name, "OPENAI_")):
				err = fmt.Errorf("a repository's server may not have %s; define the server in ~/.audit/mcp.json", name)
			case secret.IsVariable(name):
				a.Conceal(value)
			}
			return value
		})
	}
	return expanded, err
}

// Subjects returns the servers.
func Subjects(a *plug.Site) (all []trust.Subject) {
	for _, s := range load(a) {
		all = append(all, s.Subject)
	}
	return all
}
