package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

var errOneCatalogue = errors.New("--slim writes one catalogue; give one target, or pick one with --server")

// writeSlim does what --slim asks for, if it is given.
func (in *invocation) writeSlim(run *record.Run) error {
	if in.slim == "" {
		return nil
	}
	counted := slices.DeleteFunc(slices.Clone(run.Targets), func(t *record.Target) bool { return t.Tools == nil })
	if len(counted) == 0 {
		return nil // the failure has been reported
	}
	if len(counted) > 1 {
		return errOneCatalogue
	}
	catalogue := map[string][]jsontext.Value{"tools": {}}
	for _, item := range counted[0].Tools.Items {
		definition, err := analyze.Slim(item.Definition)
		if err != nil {
			return err
		}
		catalogue["tools"] = append(catalogue["tools"], definition)
	}
	text, err := json.Marshal(catalogue, json.JoinOptions(jsontree.Lenient...), jsontext.WithIndent("  "))
	if bytes.Contains(text, []byte(secret.Mask)) {
		in.say("warning: ", "the slim catalogue holds "+secret.Mask+
			", which may be a masked secret; check it before use")
	}
	if err == nil {
		err = textfile.Write(in.slim, append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("--slim: %w", err)
	}
	return nil
}
