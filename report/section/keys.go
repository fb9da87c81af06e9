package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// SortKeys are what targets can be ordered by, least first.
var SortKeys = []string{"name", "startup", "memory", "tokens", "model_tokens", "deferred_tokens", "removable_tokens"}

// CountNames has the keys that are counts of tokens, as any model's is too.
var CountNames = map[string]string{
	"tokens":           "tokens",
	"model_tokens":     "tokens passed on",
	"deferred_tokens":  "tokens loaded first",
	"removable_tokens": "removable tokens",
}

func IsACount(key string) bool {
	return CountNames[key] != "" || key != "" && !slices.Contains(SortKeys, key)
}

func SortValue(t *record.Target, key string) *float64 {
	switch {
	case key == "startup" && t.Startup != nil:
		return &t.Startup.MedianMS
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
