package section

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// ServerOf returns the name that all launchers of a target's server share. Charts choose colors by it.
func ServerOf(t *record.Target) string { return cmp.Or(t.Server, t.Name) }

// IsFile reports whether the target is a saved response or a folder.
func IsFile(t *record.Target) bool {
	kind := t.Labels[record.LabelKind]
	return kind == "saved" || kind == "project" || kind == "" && t.Protocol == nil && strings.HasSuffix(t.Name, ".json")
}

// Network returns "offline" or "registry" for a launcher that can contact a registry, and otherwise "".
func Network(t *record.Target) string { return t.Labels[record.LabelNetwork] }

// IsCounted returns a test for the targets whose memory was counted in the given way.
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

// RunCount returns the number of samples per target, as a range if it varies.
func RunCount(timed []*record.Target) string {
	fewest, most := SampleCounts(timed)
	if fewest == most {
		return show.Count(most)
	}
	return show.Count(fewest) + " to " + show.Count(most)
}

// LeastForP95 is the fewest samples for a 95th percentile. With fewer it equals the maximum, and is labeled as that.
const LeastForP95 = 20

// IsSpawned reports whether the target was timed from its spawn, rather than from a new connection.
func IsSpawned(t *record.Target) bool { return IsTimed(t) && !t.IsConnection() }

// SettingOf returns a variant's parameters and launcher as text, omitting the parameter leftOut.
func SettingOf(t *record.Target, leftOut string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		if name != leftOut {
			words = append(words, name+"="+t.Parameters[name])
		}
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + t.Launcher)
}

// IsProfiled reports whether the target's startup was profiled.
func IsProfiled(t *record.Target) bool { return t.Why != nil && t.Startup != nil }

func (r *Run) IsNearEmpty(t *record.Target) bool {
	return IsIncident(t) && strings.HasPrefix(r.Recorded(t).Server, "near-empty-")
}

// DirectLaunch returns the target that starts the same server on the same runtime without a launcher, or nil.
func (r *Run) DirectLaunch(target *record.Target) *record.Target {
	switch {
	case target.Direct:
		return target
	case target.VersusDirect == nil || target.VersusDirect.Startup == nil:
		return nil
	}
	return r.Whole.Target(target.VersusDirect.Reference)
}

// IsLaunched reports whether the target starts through a launcher and has a direct launch to be compared with.
func (r *Run) IsLaunched(t *record.Target) bool {
	return !t.Direct && IsSpawned(t) && r.DirectLaunch(t) != nil
}

// PointNouns has the noun for one point in each kind of history.
var PointNouns = map[string]string{record.OfCommits: "commit", record.OfVersions: "version", record.OfRuns: "run"}

// KindInASentence describes each kind of startup part, for use in a sentence such as "64% is ...".
var KindInASentence = map[string]string{
	record.PartLauncher: "the launcher",
	record.PartRuntime:  "the runtime and its standard library",
	record.PartPackage:  "loading dependencies",
	record.PartOwn:      "the server's own code",
	record.PartWaiting:  "waiting",
	record.PartProtocol: "the handshake and tools/list",
}

// HasCallProfiles reports whether the time of a target's calls was broken down.
func HasCallProfiles(t *record.Target) bool { return t.Why != nil && len(t.Why.Calls) > 0 }
