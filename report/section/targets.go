package section

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// ServerOf is what a target's colour goes by.
func ServerOf(t *record.Target) string { return cmp.Or(t.Server, t.Name) }

// IsFile is true of a saved reply and of a folder.
func IsFile(t *record.Target) bool {
	kind := t.Labels[record.LabelKind]
	return kind == "saved" || kind == "project" || kind == "" && t.Protocol == nil && strings.HasSuffix(t.Name, ".json")
}

// Network says whether a launcher ran offline, or asked its registry.
func Network(t *record.Target) string { return t.Labels[record.LabelNetwork] }

// IsCounted picks the targets whose memory was counted in one way.
func IsCounted(way string) func(*record.Target) bool {
	return func(t *record.Target) bool { return t.Memory != nil && t.Memory.Counted == way }
}

func IsIncident(t *record.Target) bool { return t.Labels[record.LabelKind] == "incident" }

func NamesOf(targets []*record.Target) (names []string) {
	for _, t := range targets {
		names = append(names, t.Name)
	}
	return names
}

func HasSession(t *record.Target) bool { return t.Session != nil }

func HasTools(t *record.Target) bool { return t.Tools != nil }

func IsTimed(t *record.Target) bool { return t.Startup != nil }

func ByMedian(a, b *record.Target) int { return cmp.Compare(a.Startup.MedianMS, b.Startup.MedianMS) }

func SampleCounts(timed []*record.Target) (fewest, most int) {
	var counts []int
	for _, t := range timed {
		counts = append(counts, len(t.Startup.SamplesMS))
	}
	return slices.Min(counts), slices.Max(counts)
}

// RunCount is the number of samples, or its range.
func RunCount(timed []*record.Target) string {
	fewest, most := SampleCounts(timed)
	if fewest == most {
		return show.Count(most)
	}
	return show.Count(fewest) + " to " + show.Count(most)
}

// Of fewer samples than this, the 95th percentile is the greatest, and is called so.
const LeastForP95 = 20

// IsSpawned is true of a target that was timed from its spawn, and not from a connection.
func IsSpawned(t *record.Target) bool { return IsTimed(t) && !t.IsConnection() }

// SettingOf writes a variant's parameters, but for one, and its launcher.
func SettingOf(t *record.Target, leftOut string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		if name != leftOut {
			words = append(words, name+"="+t.Parameters[name])
		}
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + t.Launcher)
}

// IsExplained is true of a target whose start was profiled.
func IsExplained(t *record.Target) bool { return t.Why != nil && t.Startup != nil }

func (r *Run) IsNearEmpty(t *record.Target) bool {
	return IsIncident(t) && strings.HasPrefix(r.Recorded(t).Server, "near-empty-")
}

// DirectLaunch finds the launch of the same server, on the same runtime, that has no launcher in front of it.
func (r *Run) DirectLaunch(target *record.Target) *record.Target {
	switch {
	case target.Direct:
		return target
	case target.VersusDirect == nil || target.VersusDirect.Startup == nil:
		return nil
	}
	return r.Whole.Target(target.VersusDirect.Reference)
}

// IsLaunched is true of a start through a launcher that has a direct launch to be held against.
func (r *Run) IsLaunched(t *record.Target) bool {
	return !t.Direct && IsSpawned(t) && r.DirectLaunch(t) != nil
}

// PointNouns name a point of each kind of history.
var PointNouns = map[string]string{record.OfCommits: "commit", record.OfVersions: "version", record.OfRuns: "run"}

// KindInASentence names each kind of part of a start.
var KindInASentence = map[string]string{
	record.PartLauncher: "the launcher",
	record.PartRuntime:  "the runtime and its standard library",
	record.PartPackage:  "packages",
	record.PartOwn:      "the server's own code",
	record.PartWaiting:  "waiting",
	record.PartProtocol: "the handshake and the listing",
}
