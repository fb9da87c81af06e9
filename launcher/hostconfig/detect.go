package hostconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// detectHost returns the host that a config belongs to. It tries the file's location, then its structure, and then its name.
func detectHost(path string, root *jsontree.Node) hosts.Host {
	path = filepath.ToSlash(path)
	matchesPath := func(config string) bool { return strings.HasSuffix(path, config[strings.Index(config, "/"):]) }
	hasShape := func(shape string) bool { return has(root, strings.Split(shape, ".")) }
	for _, host := range hosts.All {
		if slices.ContainsFunc(host.Configs, matchesPath) && filepath.Base(path) != sharedName {
			return host
		}
	}
	for _, host := range hosts.All {
		if slices.ContainsFunc(host.Shapes, hasShape) {
			return host
		}
	}
	if filepath.Base(path) == sharedName {
		return hosts.ByID(claudeCode)
	}
	return byHint(path)
}

// sharedName is Claude Code's project config file, which other hosts also read.
const sharedName = ".mcp.json"

// byHint returns the host whose hint appears first in the file name, preferring the longest hint. If the file is in a hidden
// folder, the folder's name counts as part of the file name.
func byHint(path string) hosts.Host {
	name := "/" + filepath.Base(path)
	if folder := filepath.Base(filepath.Dir(path)); strings.HasPrefix(folder, ".") {
		name = folder + name
	}
	name = strings.ToLower(name)
	best, bestAt, bestHint := hosts.Any, len(name), ""
	for _, host := range hosts.All {
		for _, hint := range host.Hints {
			at := strings.Index(name, hint)
			if at >= 0 && (at < bestAt || at == bestAt && len(hint) > len(bestHint)) {
				best, bestAt, bestHint = host, at, hint
			}
		}
	}
	return best
}

// has reports whether a node matches the path steps of one of a host's Shapes.
func has(node *jsontree.Node, steps []string) bool {
	if node == nil || len(steps) == 0 {
		return node != nil
	}
	rest := func(child *jsontree.Node) bool { return has(child, steps[1:]) }
	key, value, asksForValue := strings.Cut(steps[0], "=")
	switch {
	case key == "*":
		return node.Is('{') && slices.ContainsFunc(node.Children, rest)
	case key == "[]":
		return node.Is('[') && slices.ContainsFunc(node.Children, rest)
	case asksForValue:
		return node.Get(key).Str() == value
	}
	return rest(node.Get(key))
}
