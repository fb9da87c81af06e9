package workcopy

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
)

// formatters lists commands that read a file's text from stdin, and print it formatted. The file's path is appended. Those that sort
// imports come first.
var (
	pythonFormatters = []string{
		"isort - --filename", "ruff check --no-cache --quiet --fix --exit-zero --stdin-filename", "ruff format --no-cache --stdin-filename",
		"black --quiet - --stdin-filename",
	}
	nodeFormatters = []string{
		"biome check --write --stdin-file-path", "prettier --stdin-filepath", "oxfmt --stdin-filepath", "dprint fmt --stdin",
	}
)

// Formatted returns the edits as the project's own formatters would leave them. A formatter is only applied to a file that it would not
// have changed before the edit, so that the diff gets no unrelated changes.
func (p *Project) Formatted(ctx context.Context, edits Edits) Edits {
	formatted := Edits{}
	for file, text := range edits {
		formatters := nodeFormatters
		if filepath.Ext(file) == ".py" {
			formatters = pythonFormatters
		}
		for _, formatter := range formatters {
			if !paths.Exists(file) || p.format(ctx, formatter, file, Read(file)) == Read(file) {
				if result := p.format(ctx, formatter, file, text); result != "" {
					text = result
				}
			}
		}
		formatted[file] = text
	}
	return formatted
}

// format returns a formatter's output, or "" if the formatter is not installed or fails.
func (p *Project) format(ctx context.Context, formatter, file, text string) string {
	argv := strings.Fields(formatter)
	argv[0] = p.installed(argv[0])
	if argv[0] == "" {
		return ""
	}
	key := [3]string{formatter, file, text}
	if _, isKnown := p.formatted[key]; !isKnown {
		command := proc.Command{Argv: append(argv, file), Dir: p.top, Input: text, Env: []string{"PYTHONDONTWRITEBYTECODE=1"}}
		outcome, _ := proc.Run(ctx, p.Sandbox.Confine(command))
		p.formatted[key] = outcome.Stdout
	}
	return p.formatted[key]
}

// installed returns the path of one of the project's development tools, or "". A tool on PATH only counts if pyproject.toml configures it.
func (p *Project) installed(tool string) string {
	candidates := []string{filepath.Join(p.top, ".venv", "bin", tool)}
	if paths.Exists(filepath.Dir(filepath.Dir(p.Program)), "pyvenv.cfg") {
		candidates = slices.Insert(candidates, 0, filepath.Join(filepath.Dir(p.Program), tool))
	}
	for _, folder := range []string{p.Root(), p.Base} {
		candidates = append(candidates, filepath.Join(folder, "node_modules", ".bin", tool))
	}
	if strings.Contains(Read(filepath.Join(p.top, "pyproject.toml")), "[tool."+tool) {
		candidates = append(candidates, tool)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}
