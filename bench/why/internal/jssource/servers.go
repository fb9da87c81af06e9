package jssource

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var className = lazy.Regexp(`\b(?:new|extends)\s+([\w$]+(?:\.[\w$]+)*)`)

const marker = "mcpfineCandidate"

// ServerClasses finds where an MCP SDK's server class is instantiated or extended, and returns the start and end offsets of its name.
//
// The syntax tree has no positions, so a numbered property is first appended to each candidate in the text, and then found in the tree.
func ServerClasses(path, code string) (spans [][2]int) {
	candidates := className().FindAllStringSubmatchIndex(code, -1)
	var marked strings.Builder
	copied := 0
	for i, candidate := range candidates {
		fmt.Fprint(&marked, code[copied:candidate[3]], ".", marker, i)
		copied = candidate[3]
	}
	t, err := parseFile(path, marked.String()+code[copied:])
	if err != nil {
		return nil
	}
	for _, n := range t.nodes {
		access, ok := n.syntax.(*js.DotExpr)
		if !ok {
			continue
		}
		class, property := member(access)
		i, err := strconv.Atoi(strings.TrimPrefix(property, marker))
		if err == nil && strings.HasPrefix(property, marker) && i < len(candidates) && t.originOf(class).isServerClass() {
			spans = append(spans, [2]int{candidates[i][2], candidates[i][3]})
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	return spans
}

func (o origin) isServerClass() bool {
	return strings.HasPrefix(o.module, "@modelcontextprotocol/") && (o.name == "McpServer" || o.name == "Server")
}
