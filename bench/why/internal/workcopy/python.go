package workcopy

import (
	"context"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// AskPython runs one of mcpfine's scripts with the server's own Python, the only parser that is sure to support the server's syntax.
// The script receives the path of a JSON request, and prints a JSON response. None of the server's code runs.
func (p *Project) AskPython(ctx context.Context, script string, request, answer any) error {
	path := p.scratch.Path("request.json")
	encoded, _ := json.Marshal(request)
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		return err
	}
	outcome, err := proc.Run(ctx, p.Sandbox.Confine(proc.Command{Argv: []string{p.Program, "-ISB", "-c", script, path}}))
	if err != nil {
		return describeFailure("reading the Python files", err)
	}
	return jsontree.Unmarshal([]byte(outcome.Stdout), answer)
}
