package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// SortKeys are what targets can be ordered by, least first.
var SortKeys = []string{"name", "startup", "memory", "tokens"}

// narrow returns the run with the targets that were asked for, in the order asked for.
func narrow(whole *record.Run, options Options) (*record.Run, error) {
	view := *whole
	if view.Targets = slices.Clone(whole.Targets); len(options.Select) > 0 {
		view.Targets = nil
	}
	for _, pattern := range options.Select {
		matcher, matched := regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")), `\*`, ".*")+"$"), false
		var names []string
		for _, t := range whole.Targets {
			if names = append(names, t.Name); matcher.MatchString(t.Name) || t.Server == pattern {
				if matched = true; !slices.Contains(view.Targets, t) {
					view.Targets = append(view.Targets, t)
				}
			}
		}
		if !matched {
			return whole, fmt.Errorf("no target matches %q; the run has %s", pattern, strings.Join(names, ", "))
		}
	}
	view.Runtimes = slices.DeleteFunc(slices.Clone(whole.Runtimes), func(runtime *record.Runtime) bool {
		return !slices.ContainsFunc(view.Targets, func(t *record.Target) bool { return t.Runtime == runtime.Name })
	})
	slices.SortStableFunc(view.Targets, func(a, b *record.Target) int {
		if options.Sort == "name" {
			return strings.Compare(a.Name, b.Name)
		}
		return cmp.Compare(sortValue(a, options.Sort), sortValue(b, options.Sort))
	})
	return &view, nil
}

// sortValue puts what was not measured last.
func sortValue(t *record.Target, key string) float64 {
	switch {
	case key == "startup" && t.Startup != nil:
		return t.Startup.MedianMS
	case key == "memory" && t.Memory != nil:
		return float64(t.Memory.MedianBytes)
	case key == "tokens" && t.Tools != nil:
		return float64(t.Tools.Tokens)
	}
	return math.Inf(1)
}
