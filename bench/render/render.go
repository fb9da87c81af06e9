// Package render counts catalogues as particular models are given them.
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

// GPTOSS is the model that is built in.
const GPTOSS = "gpt-oss"

// Options give a count what it may need.
type Options struct {
	// Installer fetches transformers.
	Installer *install.Installer
	// Announce is told before a catalogue leaves the machine.
	Announce func(string)
}

// Catalogue is some tools to count, and the masker for what of them may be sent elsewhere.
type Catalogue struct {
	Name  string
	Tools *record.Tools
	// Secrets are masked before the catalogue is sent to a provider.
	Secrets []string
}

// counter gives one rendering for each catalogue, or an error that holds for all.
type counter func(context.Context, []Catalogue, Options) ([]record.Rendering, error)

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
	return nil, fmt.Errorf("%q is no model; give gpt-oss, hf:ORG/NAME, a tokenizer's folder, anthropic:MODEL, openai:MODEL or gemini:MODEL",
		model)
}

// Validate refuses a name that is no model's, and a provider whose key is not set.
func Validate(models ...string) error {
	for _, model := range models {
		if _, err := counterFor(model); err != nil {
			return err
		}
	}
	return nil
}

// Run adds a model's count to each catalogue, or the reason why it has none.
func Run(ctx context.Context, model string, catalogues []Catalogue, options Options) {
	var toCount []Catalogue
	for _, c := range catalogues {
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

// parsed gives the tools as they are, and with the safe changes made.
func parsed(tools *record.Tools) (whole, slim []*jsontree.Node, err error) {
	for _, definition := range tools.Definitions() {
		slimmed, slimErr := analyze.Slim(definition)
		before, beforeErr := jsontree.Parse(definition)
		after, afterErr := jsontree.Parse(slimmed)
		if err := cmp.Or(slimErr, beforeErr, afterErr); err != nil {
			return nil, nil, fmt.Errorf("a definition cannot be read: %w", err)
		}
		whole, slim = append(whole, before), append(slim, after)
	}
	return whole, slim, nil
}

func countHarmony(_ context.Context, catalogues []Catalogue, _ Options) (renderings []record.Rendering, err error) {
	counter, err := tokens.New("o200k_base")
	if err != nil {
		return nil, err
	}
	for _, c := range catalogues {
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

// function is what every provider takes of a tool, with the schema under that provider's key.
func function(tool *jsontree.Node, schemaKey string) object {
	declared := object{"name": tool.Get("name").Str(), "description": tool.Get("description").Str()}
	if schema := tool.Get("inputSchema"); schema != nil {
		declared[schemaKey] = jsontext.Value(schema.Compact())
	}
	return declared
}

// encode sorts the keys of the maps that are made here, and leaves a schema's in the order sent.
func encode(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
