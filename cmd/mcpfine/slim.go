package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

var errSlimNeedsOneServer = errors.New("--slim writes one tool list; give one target, or select one with --server")

// writeSlim writes the file for --slim, if that flag was given.
func (in *invocation) writeSlim(run *record.Run) error {
	if in.slim == "" {
		return nil
	}
	var counted []*record.Target
	for _, target := range run.Targets {
		if target.Tools != nil {
			counted = append(counted, target)
		}
	}
	if len(counted) == 0 {
		return nil // the failure has already been reported
	}
	if len(counted) > 1 {
		return errSlimNeedsOneServer
	}
	toolList := map[string][]jsontext.Value{"tools": {}}
	for _, item := range counted[0].Tools.Items {
		definition, err := analyze.Slim(item.Definition)
		if err != nil {
			return err
		}
		toolList["tools"] = append(toolList["tools"], definition)
	}
	text, err := json.Marshal(toolList, json.JoinOptions(jsontree.Lenient...), jsontext.WithIndent("  "))
	if bytes.Contains(text, []byte(secret.Mask)) {
		in.say("warning: ", "the --slim file contains "+secret.Mask+", which may be a masked secret; check the file before you use it")
	}
	if err == nil {
		err = textfile.Write(in.slim, append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("--slim: %w", err)
	}
	return nil
}
