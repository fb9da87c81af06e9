package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/glob"
)

// SortKeys are what targets can be ordered by, least first.
var SortKeys = []string{"name", "startup", "memory", "tokens", "model_tokens", "deferred_tokens", "removable_tokens"}

// countNames has the keys that are counts of tokens, as any model's is too.
var countNames = map[string]string{
	"tokens":           "tokens",
	"model_tokens":     "tokens passed on",
	"deferred_tokens":  "tokens loaded first",
	"removable_tokens": "removable tokens",
}

func isACount(key string) bool {
	return countNames[key] != "" || key != "" && !slices.Contains(SortKeys, key)
}

// narrow returns the run with the targets that were asked for, in the order asked for.
func narrow(whole *record.Run, options Options) (*record.Run, error) {
	view := *whole
	var err error
	view.Targets, err = selected(whole.Targets, options.Select)
	if err != nil {
		return whole, err
	}
	view.Runtimes = slices.DeleteFunc(slices.Clone(whole.Runtimes), func(runtime *record.Runtime) bool {
		return !slices.ContainsFunc(view.Targets, func(t *record.Target) bool { return t.Runtime == runtime.Name })
	})
	slices.SortStableFunc(view.Targets, options.order)
	return &view, nil
}

// order puts what was not measured last, in either direction.
func (o Options) order(a, b *record.Target) int {
	direction := 1
	if o.Reverse {
		direction = -1
	}
	switch first, second := sortValue(a, o.Sort), sortValue(b, o.Sort); {
	case o.Sort == "name":
		return direction * strings.Compare(a.Name, b.Name)
	case first != nil && second != nil:
		return direction * cmp.Compare(*first, *second)
	case first != nil:
		return -1
	case second != nil:
		return 1
	}
	return 0
}

func selected(all []*record.Target, patterns []string) (targets []*record.Target, err error) {
	if len(patterns) == 0 {
		return slices.Clone(all), nil
	}
	shown := labelsOf(all)
	for _, pattern := range patterns {
		matching := slices.DeleteFunc(slices.Clone(all), func(t *record.Target) bool { return !matches(pattern, t, shown[t.Name]) })
		if len(matching) == 0 {
			return nil, fmt.Errorf("no target matches --select %q; the run has %s", pattern, strings.Join(namesOf(all), ", "))
		}
		for _, t := range matching {
			if !slices.Contains(targets, t) {
				targets = append(targets, t)
			}
		}
	}
	return targets, nil
}

func matches(pattern string, t *record.Target, shownAs string) bool {
	return glob.Match(pattern, t.Name) || shownAs != "" && glob.Match(pattern, shownAs) || t.IsCalled(pattern)
}

func namesOf(targets []*record.Target) (names []string) {
	for _, t := range targets {
		names = append(names, t.Name)
	}
	return names
}

func sortValue(t *record.Target, key string) *float64 {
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
