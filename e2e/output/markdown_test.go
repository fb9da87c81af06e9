package output

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/internal/warning"
)

func TestOneFailureDoesNotHeadTheMarkdownOfManyServers(t *testing.T) {
	args := []string{"tokens", "--format", "markdown", "no-such-command-for-mcpfine"}
	for i := range 4 {
		args = append(args, e2e.Server(t, fmt.Sprint("many=", i+1)))
	}
	output := e2e.Run(t, 3, args...).Shows("Measured: 4 of 5 MCP servers", "- Not measured: 1 of 5 targets failed.")
	heading, _, _ := strings.Cut(output.Stdout, "\n")
	testenv.Equal(t, heading, "# What 4 MCP servers cost")
}

func TestARewordedWarningIsNotNewInAPullRequestComment(t *testing.T) {
	testenv.Need(t, "node")
	e2e.Project(t, map[string]string{
		"package.json":                      `{"dependencies": {"outer": "1"}}`,
		"server.js":                         `require("outer"); require("inner");` + testenv.NodeServer + "serve();",
		"node_modules/outer/package.json":   `{"name": "outer", "version": "1.0.0", "dependencies": {"inner": "1", "another": "1"}}`,
		"node_modules/outer/index.js":       "",
		"node_modules/inner/package.json":   `{"name": "inner", "version": "1.0.0"}`,
		"node_modules/inner/index.js":       "",
		"node_modules/another/package.json": `{"name": "another", "version": "1.0.0"}`,
		"node_modules/another/index.js":     "",
	})
	base := e2e.Measured(t, 0, "footprint", "node server.js")
	testenv.Equal(t, e2e.Warned(base.Targets[0]), warning.Undeclared)
	base.Targets[0].Warnings = []record.Warning{{
		ID:      warning.Undeclared,
		Message: "it loads inner and does not declare that, so an install elsewhere may lack it; add it to the dependencies",
	}}
	compare := []string{"compare", "--measure", "footprint", "--max-size-growth", "100%", "--format", "markdown", savedRecord(t, base),
		"node server.js"}
	e2e.Run(t, 0, compare...).Shows(`add inner to "dependencies"`).Lacks("New warning")

	testenv.Write(t, ".", "server.js", `require("another");`+testenv.Read(t, "server.js"))
	e2e.Run(t, 0, compare...).Shows("New warning")
}
