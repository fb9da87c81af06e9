package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// SortKeys lists the values of --sort, other than the names of models.
var SortKeys = []string{"name", "startup", "adds", "memory", "tokens", "model_tokens", "deferred_tokens", "removable_tokens"}

// Headings for the three token counts of a tool list, for tables that show only one of them.
const (
	FullJSON    = "tokens (full JSON)"
	SentToModel = "tokens (sent to the model)"
	SentUpFront = "tokens (sent up front)"
)

// CountNames maps each sort key that is a token count to its heading.
var CountNames = map[string]string{
	"tokens":           FullJSON,
	"model_tokens":     SentToModel,
	"deferred_tokens":  SentUpFront,
	"removable_tokens": "removable tokens",
}

// IsACount reports whether a sort key is a token count, which includes the name of any model.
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
