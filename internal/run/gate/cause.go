package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// mostCauses bounds a sentence. The report's table has the rest.
const mostCauses = 3

// cause goes on the sentence of a regression. It is empty if nothing is known.
func cause(metric string, base, head *record.Target) string {
	if base == nil || head == nil {
		return ""
	}
	var found []string
	switch metric {
	case record.MetricStartup:
		found = longerParts(head.Causes)
		if len(found) == 0 && head.Why != nil {
			return ", and no one part of the start accounts for it"
		}
	case record.MetricMemory:
		for _, c := range head.Causes {
			if c.New {
				found = append(found, c.Name+" is newly loaded")
			}
		}
	case record.MetricInstallSize:
		found = largerPackages(base.Footprint, head.Footprint)
	}
	if len(found) > mostCauses {
		found = append(found[:mostCauses], fmt.Sprintf("and %d more", len(found)-mostCauses))
	}
	if len(found) == 0 {
		return ""
	}
	return ": " + strings.Join(found, "; ")
}

func longerParts(causes []record.Cause) (found []string) {
	for _, c := range causes {
		text := fmt.Sprintf("%s takes %s longer", c.Name, show.MS(c.DifferenceMS))
		if c.New {
			text = fmt.Sprintf("%s is newly loaded, and takes %s", c.Name, show.MS(c.DifferenceMS))
		}
		if c.Via != "" {
			text += " (" + c.Via + ")"
		}
		found = append(found, text)
	}
	return found
}

func largerPackages(base, head *record.Footprint) (found []string) {
	if base == nil || head == nil {
		return nil
	}
	before, growth := map[string]bool{}, map[string]int64{}
	for _, p := range base.Installed {
		before[p.Name] = true
		growth[p.Name] -= p.Bytes
	}
	for _, p := range head.Installed {
		growth[p.Name] += p.Bytes
	}
	mostFirst := func(a, b string) int { return cmp.Or(cmp.Compare(growth[b], growth[a]), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(growth), mostFirst) {
		switch {
		case growth[name] <= 0:
		case before[name]:
			found = append(found, name+" grew by "+show.Bytes(growth[name]))
		default:
			found = append(found, name+" is new, with "+show.Bytes(growth[name]))
		}
	}
	return found
}
