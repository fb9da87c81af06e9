package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// SortKeys are what targets can be ordered by, least first.
var SortKeys = []string{"name", "startup", "adds", "memory", "tokens", "model_tokens", "deferred_tokens", "removable_tokens"}

// The three counts of a catalogue, as they are called where no other count stands beside them.
const (
	AllKeys    = "tokens (all keys)"
	PassedOn   = "tokens (passed on)"
	LoadsFirst = "tokens (loads first)"
)

// CountNames has the keys that are counts of tokens, as any model's is too.
var CountNames = map[string]string{
	"tokens":           AllKeys,
	"model_tokens":     PassedOn,
	"deferred_tokens":  LoadsFirst,
	"removable_tokens": "removable tokens",
}

func IsACount(key string) bool {
	return CountNames[key] != "" || key != "" && !slices.Contains(SortKeys, key)
}

func SortValue(t *record.Target, key string) *float64 {
	switch {
	case key == "startup" && t.Startup != nil:
		return &t.Startup.MedianMS
	case key == "adds" && t.VersusDirect != nil && t.VersusDirect.Startup != nil:
		return &t.VersusDirect.Startup.DifferenceMS
	case key == "memory" && t.Memory != nil:
		return new(float64(t.Memory.MedianBytes))
	case t.Tools == nil:
		return nil
	case key == "tokens":
		return new(float64(t.Tools.Tokens))
	case key == "model_tokens":
		return new(float64(t.Tools.ModelTokens))
	case key == "deferred_tokens":
		return new(float64(t.Tools.DeferredTokens))
	case key == "removable_tokens":
		return new(float64(t.Tools.RemovableTokens))
	}
	if rendered := t.Tools.Rendering(key); rendered != nil && rendered.Tokens != nil {
		return new(float64(*rendered.Tokens))
	}
	return nil
}
