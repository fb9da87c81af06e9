package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/glob"
	"github.com/mcpfine/mcpfine/report/internal/shortname"
	"github.com/mcpfine/mcpfine/report/section"
)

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
	switch first, second := section.SortValue(a, o.Sort), section.SortValue(b, o.Sort); {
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
	shown := shortname.OfTargets(all)
	for _, pattern := range patterns {
		matching := slices.DeleteFunc(slices.Clone(all), func(t *record.Target) bool { return !matches(pattern, t, shown[t.Name]) })
		if len(matching) == 0 {
			return nil, fmt.Errorf("no target matches --select %q; the run has %s", pattern, strings.Join(section.NamesOf(all), ", "))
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

// CheckReference refuses a reference that names none of the targets.
func CheckReference(targets []*record.Target, reference string) error {
	if reference == "" || slices.ContainsFunc(targets, func(t *record.Target) bool { return t.IsCalled(reference) }) {
		return nil
	}
	return fmt.Errorf("--reference %q is no target's name; the run has %s", reference, strings.Join(section.NamesOf(targets), ", "))
}
