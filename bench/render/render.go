// Package render counts the tokens of tool lists in the format that a particular model receives.
package render

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
	"github.com/mcpfine/mcpfine/tokens/harmony"
)

// GPTOSS is the only model whose format and tokenizer are built in.
const GPTOSS = "gpt-oss"

// Options contains the dependencies that some counts need.
type Options struct {
	// Installer installs the transformers package.
	Installer *install.Installer
	// Announce is called before a tool list is sent to a provider.
	Announce func(string)
}

// ToolList is a server's tools to count.
type ToolList struct {
	Name  string
	Tools *record.Tools
	// Secrets are masked before the tools are sent to a provider.
	Secrets []string
}

// counter returns one rendering for each tool list, or an error that applies to all of them.
type counter func(context.Context, []ToolList, Options) ([]record.Rendering, error)

var repository = lazy.Regexp(`^\w[\w.-]*(/[\w.-]+)?$`)

func counterFor(model string) (counter, error) {
	prefix, name, _ := strings.Cut(model, ":")
	folder := strings.TrimPrefix(model, "hf:")
	info, err := os.Stat(folder)
	switch p := providerNamed(prefix); {
	case model == GPTOSS:
		return countHarmony, nil
	case p != nil && name != "":
		return p.counter(name)
	case err == nil && info.IsDir():
		absolute, err := filepath.Abs(folder)
		return template(absolute).count, err
	case prefix == "hf" && repository().MatchString(name):
		return template(name).count, nil
	}
	return nil, fmt.Errorf("unknown model %q; use gpt-oss, hf:ORG/NAME, the path of a tokenizer directory, "+
		"anthropic:MODEL, openai:MODEL or gemini:MODEL", model)
}

// Validate rejects unknown model names, and providers whose API key is not set.
func Validate(models ...string) error {
	for _, model := range models {
		if _, err := counterFor(model); err != nil {
			return err
		}
	}
	return nil
}

// Run adds the model's count to each tool list, or the error that prevented the count.
func Run(ctx context.Context, model string, lists []ToolList, options Options) {
	var toCount []ToolList
	for _, c := range lists {
		if len(c.Tools.Items) == 0 {
			c.Tools.Rendered = append(c.Tools.Rendered, record.Rendering{Model: model, Tokens: new(0)})
		} else {
			toCount = append(toCount, c)
		}
	}
	var renderings []record.Rendering
	count, err := counterFor(model)
	if err == nil && len(toCount) > 0 {
		renderings, err = count(ctx, toCount, options)
	}
	if ctx.Err() != nil {
		return
	}
	for i, c := range toCount {
		var rendering record.Rendering
		if err != nil {
			rendering.Error = err.Error()
		} else {
			rendering = renderings[i]
		}
		rendering.Model = model
		c.Tools.Rendered = append(c.Tools.Rendered, rendering)
	}
}

// parsed returns the original tools, and the same tools with the safe changes applied.
func parsed(tools *record.Tools) (whole, slim []*jsontree.Node, err error) {
	for _, definition := range tools.Definitions() {
		slimmed, slimErr := analyze.Slim(definition)
		before, beforeErr := jsontree.Parse(definition)
		after, afterErr := jsontree.Parse(slimmed)
		if err := cmp.Or(slimErr, beforeErr, afterErr); err != nil {
			return nil, nil, fmt.Errorf("cannot parse a tool definition: %w", err)
		}
		whole, slim = append(whole, before), append(slim, after)
	}
	return whole, slim, nil
}

func countHarmony(_ context.Context, lists []ToolList, _ Options) (renderings []record.Rendering, err error) {
	counter, err := tokens.New("o200k_base")
	if err != nil {
		return nil, err
	}
	for _, c := range lists {
		whole, slim, err := parsed(c.Tools)
		if err != nil {
			return nil, err
		}
		total, byTool := 0, map[string]int{}
		for i, count := range counter.CountParts(harmony.Parts(whole)) {
			total += count
			if i > 0 && i <= len(whole) {
				byTool[c.Tools.Items[i-1].Name] += count
			}
		}
		removable := total - counter.Count(strings.Join(harmony.Parts(slim), ""))
		renderings = append(renderings, record.Rendering{Tokens: &total, RemovableTokens: &removable, ByTool: byTool,
			Unseen: harmony.Unseen(whole)})
	}
	return renderings, nil
}

type object = map[string]any

// function returns the fields of a tool that every provider accepts, with the input schema under the provider's own key.
func function(tool *jsontree.Node, schemaKey string) object {
	declared := object{"name": tool.Get("name").Str(), "description": tool.Get("description").Str()}
	if schema := tool.Get("inputSchema"); schema != nil {
		declared[schemaKey] = jsontext.Value(schema.Compact())
	}
	return declared
}

// encode marshals a request. It sorts the keys of Go maps, but keeps a schema's keys in the order that the server sent.
func encode(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
