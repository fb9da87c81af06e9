package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// quantity is what is limited, in the unit that hosts count it in. A length is JavaScript's, in UTF-16 units.
type quantity int

const (
	startupMS quantity = iota
	nameLength
	descriptionLength
	instructionsLength
	schemaBytes
	toolCount
	resultLength
	resultBytes
	resultLines
)

type limit struct {
	quantity quantity
	value    float64
	// effect says what the host does. One that is known only second-hand says "reportedly".
	effect string
}

// limits are those that one server has to keep, the lowest first.
type limits []limit

// ofProviders holds under a host that passes names on as they are.
var ofProviders = limit{nameLength, 64, "most providers reportedly refuse names over 64"}

func isOf(q quantity) func(limit) bool { return func(l limit) bool { return l.quantity == q } }

// limitsOf gives a host's own limits, or every host's for Any. A name is judged with one prefix, and so by one limit.
func limitsOf(host Host) limits {
	all := slices.Clone(host.limits)
	if host.ID == "" {
		for _, other := range All {
			all = append(all, other.limits...)
		}
		// Nearly every server would be told of the hosts that show little or nothing of its instructions.
		const worthTelling = 1000
		all = slices.DeleteFunc(all, func(l limit) bool {
			return l.quantity == nameLength || l.quantity == instructionsLength && l.value < worthTelling
		})
	}
	if !slices.ContainsFunc(all, isOf(nameLength)) {
		all = append(all, ofProviders)
	}
	slices.SortStableFunc(all, func(a, b limit) int { return cmp.Compare(a.value, b.value) })
	return all
}

// exceeded says what hosts do about a value, or nothing if it is within all limits.
func (all limits) exceeded(q quantity, value float64) string {
	var effects []string
	for _, l := range all {
		if l.quantity == q && value > l.value {
			effects = append(effects, l.effect)
		}
	}
	return strings.Join(effects, "; ")
}

// Warn adds a warning to a target for each kind of limit that it passes.
func Warn(target *record.Target, hosting Hosting) {
	host := ByID(hosting.Host)
	kept := limitsOf(host)
	if hosting.Timeout > 0 {
		own := limit{startupMS, stat.Milliseconds(hosting.Timeout), fmt.Sprintf("its entry has %s wait %v", host.Name, hosting.Timeout)}
		kept = append(slices.DeleteFunc(kept, isOf(startupMS)), own)
	}
	kept.warnOfTime(target, warning.HostTimeout, "start-up", target.Startup)
	kept.warnOfTime(target, warning.HostTimeoutCold, "a cold start", target.Cold)
	// Outside a config the server's own name stands in for the one that a user would give it.
	server := cmp.Or(hosting.Name, cmp.Or(target.Protocol, &record.Protocol{}).ServerName)
	kept.warnOfSizes(target, host.Prefix(server))
}

// Half a time-out is worth a word too, since a user's machine may well be twice as slow.
func (all limits) warnOfTime(target *record.Target, id, what string, timing *record.Timing) {
	const leastForP95 = 20
	if timing == nil {
		return
	}
	takes := fmt.Sprintf("%s takes %s at its 95th percentile", what, show.MS(timing.P95MS))
	if runs := len(timing.SamplesMS); runs < leastForP95 {
		takes = fmt.Sprintf("%s took up to %s in %s", what, show.MS(timing.P95MS), show.Plural(runs, "run"))
	}
	if effects := all.exceeded(startupMS, timing.P95MS); effects != "" {
		target.Warn(id, takes+", which is past a host's time-out: "+effects)
	} else if effects := all.exceeded(startupMS, 2*timing.P95MS); effects != "" {
		target.Warn(id, takes+", so a machine half as fast would pass a host's time-out: "+effects)
	}
}

// ToolCount says what the host does about so many tools in one set-up, or nothing if it takes them.
func (h Host) ToolCount(tools int) string { return limitsOf(h).exceeded(toolCount, float64(tools)) }

// KeptOf is as much of a server's instructions as the host puts into its first request.
func (h Host) KeptOf(instructions string) string {
	for _, l := range h.limits {
		if characters := []rune(instructions); l.quantity == instructionsLength && len(characters) > int(l.value) {
			return string(characters[:int(l.value)])
		}
	}
	return instructions
}

// CutsResult reports whether the model would get only some of a text, or a file's name in its place.
func (h Host) CutsResult(text string) bool {
	for q, size := range sizesOfResult(text) {
		if limits(h.limits).exceeded(q, float64(size)) != "" {
			return true
		}
	}
	return false
}
