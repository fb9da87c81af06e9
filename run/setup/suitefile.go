package setup

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/subset"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/project"
)

// exampleCall is a commented-out call in mcpfine.yaml.
type exampleCall struct {
	Tool, Arguments string
	// IsValid is false if no arguments could be generated.
	IsValid bool
}

// SuiteFile returns the text of the mcpfine.yaml for a folder, with an example call for each of the server's tools.
func SuiteFile(ctx context.Context, folder string, server project.Server, tools []record.Item) ([]byte, error) {
	dir, err := filepath.Rel(folder, server.Dir)
	if err != nil {
		return nil, err
	}
	file := struct {
		Command, Dir, Build string
		Variables           []project.Variable
		ReadOnly, Others    []exampleCall
	}{Command: launcher.Join(server.Command), Build: project.InFolder(dir, server.Build), Variables: server.Variables}
	if server.BuiltCommand != nil {
		file.Command = launcher.Join(server.BuiltCommand)
	}
	if dir != "." {
		file.Dir = filepath.ToSlash(dir)
	}
	for _, tool := range tools {
		definition, _ := jsontree.Parse(tool.Definition)
		arguments, err := subset.Arguments(ctx, definition.Get("inputSchema"))
		call := exampleCall{Tool: tool.Name, Arguments: "{}", IsValid: err == nil}
		if err == nil {
			values, _ := jsontree.Parse(arguments)
			call.Arguments = flow(values)
		}
		if definition.Get("annotations", "readOnlyHint").Is('t') {
			file.ReadOnly = append(file.ReadOnly, call)
		} else {
			file.Others = append(file.Others, call)
		}
	}
	return render("mcpfine.yaml", file)
}

// flow writes a JSON value as YAML on one line.
func flow(value *jsontree.Node) string {
	var members []string
	for _, child := range value.Children {
		if value.Is('{') {
			members = append(members, scalar(child.Key)+": "+flow(child))
		} else {
			members = append(members, flow(child))
		}
	}
	switch value.Kind {
	case '{':
		return "{" + strings.Join(members, ", ") + "}"
	case '[':
		return "[" + strings.Join(members, ", ") + "]"
	case '"':
		return scalar(value.Text)
	}
	return string(value.Compact())
}

var plainText = lazy.Regexp(`^([A-Za-z_]|\.+[/a-z])[\w./@=&-]*( [\w./@=&-]+)*$`)

// scalar writes a string as YAML on one line. It escapes every character that could end the line, so that a server's text cannot
// break out of a comment.
func scalar(text string) string {
	keywords := []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n", ".inf", ".nan"}
	if plainText().MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) // YAML accepts all of Go's escapes
}
