package render

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

//go:embed template.py
var templateScript string

// transformers needs Jinja for chat templates. It does not need torch to load a tokenizer.
var transformers = install.Package{Ecosystem: launcher.PyPI, Name: "transformers", Version: "5.27.1", With: []string{"jinja2"}}

// template is the name of a model on Hugging Face, or a directory that contains its tokenizer.
type template string

func (t template) count(ctx context.Context, lists []ToolList, options Options) ([]record.Rendering, error) {
	installed := options.Installer.Target(ctx, new(transformers), "python")
	if installed.Err != nil || installed.Skipped != "" {
		_, output := proc.AsRunError(installed.Err)
		return nil, fmt.Errorf("cannot install the Python package transformers: %s",
			lastLine(cmp.Or(installed.Skipped, output, fmt.Sprint(installed.Err))))
	}
	folder, err := scratch.New("tools")
	if err != nil {
		return nil, err
	}
	defer folder.Remove()
	input := folder.Path("tools.json")
	if err := writeToolLists(input, lists); err != nil {
		return nil, err
	}
	const limit = 10 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %v; check your network connection", limit))
	defer cancel()
	// -I keeps Python from importing modules from the current directory.
	outcome, err := proc.Run(ctx, proc.Command{Argv: []string{installed.Argv[0], "-I", "-c", templateScript, string(t), input}})
	if _, output := proc.AsRunError(err); output != "" {
		return nil, errors.New(lastLine(output))
	}
	if err != nil {
		return nil, err
	}
	var renderings []record.Rendering
	if err := json.Unmarshal([]byte(outcome.Stdout), &renderings); err != nil || len(renderings) != len(lists) {
		return nil, errors.New("transformers returned no token counts: " + lastLine(outcome.Stdout))
	}
	return renderings, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return show.Clip(text[strings.LastIndex(text, "\n")+1:], 400)
}

func writeToolLists(path string, lists []ToolList) error {
	var all [][2][]jsontext.Value
	for _, c := range lists {
		whole, slim, err := parsed(c.Tools)
		if err != nil {
			return err
		}
		var pair [2][]jsontext.Value
		for i := range whole {
			pair[0], pair[1] = append(pair[0], whole[i].Compact()), append(pair[1], slim[i].Compact())
		}
		all = append(all, pair)
	}
	text, err := encode(all)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
