package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// quantity is something that hosts limit, in the unit that they use. Lengths are in UTF-16 code units, as in JavaScript.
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
	// effect is a clause that describes what the host does. It includes "reportedly" if the behavior is only known secondhand.
	effect string
}

// limits is the set of limits that apply to one server, lowest first.
type limits []limit

// providerNameLimit is the providers' name limit, which applies if the host has no name limit of its own.
var providerNameLimit = limit{nameLength, 64, "most providers reportedly reject tool names over 64 characters"}

func isOf(q quantity) func(limit) bool { return func(l limit) bool { return l.quantity == q } }

// limitsOf returns a host's limits, or the limits of all hosts for Any. Any uses only the providers' name limit, because each
// host's name limit depends on that host's prefix.
func limitsOf(host Host) limits {
	all := slices.Clone(host.limits)
	if host.ID == "" {
		for _, other := range All {
			all = append(all, other.limits...)
		}
		// Leave out the hosts that send little or none of the instructions, or nearly every server would get a warning.
		const minInstructionsLimit = 1000
		all = slices.DeleteFunc(all, func(l limit) bool {
			return l.quantity == nameLength || l.quantity == instructionsLength && l.value < minInstructionsLimit
		})
	}
	if !slices.ContainsFunc(all, isOf(nameLength)) {
		all = append(all, providerNameLimit)
	}
	slices.SortStableFunc(all, func(a, b limit) int { return cmp.Compare(a.value, b.value) })
	return all
}

// exceeded describes what hosts do when a quantity has the given value. It returns "" if the value is within all limits.
func (all limits) exceeded(q quantity, value float64) string {
	var effects []string
	for _, l := range all {
		if l.quantity == q && value > l.value {
			effects = append(effects, l.effect)
		}
	}
	return strings.Join(effects, "; ")
}

// Warn adds a warning to a target for each kind of limit that the target exceeds.
func Warn(target *record.Target, hosting Hosting) {
	host := ByID(hosting.Host)
	applicable := limitsOf(host)
	if hosting.Timeout > 0 {
		effect := fmt.Sprintf("%s is configured to wait %v for this server", host.Name, hosting.Timeout)
		applicable = append(slices.DeleteFunc(applicable, isOf(startupMS)), limit{startupMS, stat.Milliseconds(hosting.Timeout), effect})
	}
	applicable.warnAboutTime(target, warning.HostTimeout, "startup", target.Startup)
	applicable.warnAboutTime(target, warning.HostTimeoutCold, "a cold start", target.Cold)
	// Without a config, assume that the user would register the server under the name that it reports.
	server := hosting.Name
	if server == "" && target.Protocol != nil {
		server = target.Protocol.ServerName
	}
	applicable.warnAboutSizes(target, host.Prefix(server))
}

// warnAboutTime warns if a timing exceeds a host's timeout. It also warns at half the timeout, since a user's machine may be slower.
func (all limits) warnAboutTime(target *record.Target, id, what string, timing *record.Timing) {
	const leastForP95 = 20
	if timing == nil {
		return
	}
	takes := fmt.Sprintf("%s takes %s at the 95th percentile", what, show.MS(timing.P95MS))
	if runs := len(timing.SamplesMS); runs < leastForP95 {
		takes = fmt.Sprintf("%s took up to %s in %s", what, show.MS(timing.P95MS), show.Plural(runs, "run"))
	}
	if effects := all.exceeded(startupMS, timing.P95MS); effects != "" {
		target.Warn(id, takes+", which exceeds a host's timeout: "+effects)
	} else if effects := all.exceeded(startupMS, 2*timing.P95MS); effects != "" {
		target.Warn(id, takes+", so it would exceed a host's timeout on a machine half as fast: "+effects)
	}
}

// ToolCount describes the host's limits that a total number of tools exceeds. It returns "" if the host accepts that many.
func (h Host) ToolCount(tools int) string { return limitsOf(h).exceeded(toolCount, float64(tools)) }

// KeptOf returns the part of a server's instructions that the host includes in its first request.
func (h Host) KeptOf(instructions string) string {
	for _, l := range h.limits {
		if characters := []rune(instructions); l.quantity == instructionsLength && len(characters) > int(l.value) {
			return string(characters[:int(l.value)])
		}
	}
	return instructions
}

// CutsResult reports whether the host would truncate a tool result or move it to a file. tool is the tool's definition, or nil.
func (h Host) CutsResult(text string, tool *jsontree.Node) bool {
	return limits(h.limits).cutting(text, tool) != nil
}

// cutting describes what each host does with a result that exceeds its limit.
func (all limits) cutting(text string, tool *jsontree.Node) (effects []string) {
	sizes := sizesOfResult(text)
	asked, err := strconv.ParseFloat(cmp.Or(tool.Get("_meta", raisesResultLimit), &jsontree.Node{}).Text, 64)
	for _, l := range all {
		if l == claudeResultLimit && err == nil && asked > 0 {
			l.value = min(asked, highestResultLimit)
			l.effect = fmt.Sprintf("Claude Code moves this tool's results over %s characters to a file", show.Count(int(l.value)))
		}
		if float64(sizes[l.quantity]) > l.value {
			effects = append(effects, l.effect)
		}
	}
	return effects
}

// A tool can set its own limit for Claude Code, with a key in its _meta.
const (
	raisesResultLimit  = "anthropic/maxResultSizeChars"
	highestResultLimit = 500_000
)

var claudeResultLimit = limit{resultLength, 50_000, "Claude Code moves results over 50,000 characters to a file"}
