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

// narrow returns a copy of the run with the selected targets, in the requested order.
func narrow(whole *record.Run, options Options) (*record.Run, error) {
	view := *whole
	var err error
	view.Targets, err = selected(whole.Targets, options.Select)
	if err != nil {
		return whole, err
	}
	view.Runtimes = nil
	for _, runtime := range whole.Runtimes {
		if slices.ContainsFunc(view.Targets, func(t *record.Target) bool { return t.Runtime == runtime.Name }) {
			view.Runtimes = append(view.Runtimes, runtime)
		}
	}
	slices.SortStableFunc(view.Targets, options.order)
	return &view, nil
}

// order compares two targets for --sort. Targets that lack the figure come last, even with --reverse.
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
		found := false
		for _, t := range all {
			if !matches(pattern, t, shown[t.Name]) {
				continue
			}
			found = true
			if !slices.Contains(targets, t) {
				targets = append(targets, t)
			}
		}
		if !found {
			return nil, fmt.Errorf("no target matches --select %q; the targets are %s", pattern, strings.Join(section.NamesOf(all), ", "))
		}
	}
	return targets, nil
}

func matches(pattern string, t *record.Target, shownAs string) bool {
	return glob.Match(pattern, t.Name) || shownAs != "" && glob.Match(pattern, shownAs) || t.IsCalled(pattern)
}

// CheckReference returns an error if the reference is not the name of any target.
func CheckReference(targets []*record.Target, reference string) error {
	if reference == "" || slices.ContainsFunc(targets, func(t *record.Target) bool { return t.IsCalled(reference) }) {
		return nil
	}
	return fmt.Errorf("no target matches --reference %q; the targets are %s", reference, strings.Join(section.NamesOf(targets), ", "))
}
