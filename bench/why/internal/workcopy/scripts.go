package workcopy

import (
	"context"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// AskPython runs one of mcpfine's scripts with the server's own Python, the only parser that is sure to support the server's syntax.
// The script receives the path of a JSON request, and prints a JSON response. None of the server's code runs.
func (p *Project) AskPython(ctx context.Context, script string, request, answer any) error {
	return p.ask(ctx, "reading the Python files", proc.Command{Argv: []string{p.Program, "-ISB", "-c", script}}, request, answer)
}

// AskNode is like AskPython, for an ES module that runs in the package's folder. The script may load the server's dependencies.
func (p *Project) AskNode(ctx context.Context, script string, request, answer any) error {
	command := proc.Command{Argv: []string{p.Program, "--input-type=module", "--eval", script}, Dir: p.Root()}
	return p.ask(ctx, "loading the dependencies", command, request, answer)
}

func (p *Project) ask(ctx context.Context, step string, command proc.Command, request, answer any) error {
	path := p.scratch.Path("request.json")
	encoded, _ := json.Marshal(request)
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		return err
	}
	command.Argv = append(command.Argv, path)
	outcome, err := proc.Run(ctx, p.Sandbox.Confine(command))
	if err != nil {
		return describeFailure(step, err)
	}
	lines := strings.Split(strings.TrimSpace(outcome.Stdout), "\n") // A dependency may print something while it loads.
	return jsontree.Unmarshal([]byte(lines[len(lines)-1]), answer)
}
