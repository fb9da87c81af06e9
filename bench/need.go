package bench

// Need gives the reason why a flag has no effect on a run, or nothing if it has one.
type Need func(Outline) string

// Unless gives the reason if there is no effect.
func Unless(hasEffect bool, reason string) string {
	if hasEffect {
		return ""
	}
	return reason
}

// AllOf gives the first reason that any of the needs has.
func AllOf(needs ...Need) Need {
	return func(o Outline) string {
		for _, need := range needs {
			if reason := need(o); reason != "" {
				return reason
			}
		}
		return ""
	}
}

// AnyOf is for a flag that two measurements share. A nil need is always met.
func AnyOf(first, second Need) Need {
	return func(o Outline) string {
		if first == nil || second == nil || second(o) == "" {
			return ""
		}
		return first(o)
	}
}

// Measuring needs any of the measurements.
func Measuring(reason string, names ...string) Need {
	return func(o Outline) string { return Unless(o.Measures(names...), reason) }
}

// ACatalogue needs tools to be counted.
func ACatalogue(o Outline) string { return Unless(o.Measures(MeasureTools), "no catalogue is counted") }

// AServer needs more than saved files.
func AServer(o Outline) string {
	return Unless(o.StartsServers || o.ReachesURLs, "no server is started or reached")
}

// AURL needs a server over HTTP.
func AURL(o Outline) string { return Unless(o.ReachesURLs, "no target is a URL") }

// SomeCalls needs a named call.
func SomeCalls(o Outline) string { return Unless(o.MakesCalls, "no --call names a tool") }

// TimedLaunches needs rounds that --runs counts.
func TimedLaunches(o Outline) string {
	if o.Measures(MeasureLoad) {
		return Unless(o.Measures(MeasureStartup, MeasureSession), "no start-up is timed, and a load goes by --duration")
	}
	return Unless(o.Measures(MeasureStartup, MeasureSession), "no start-up is timed")
}
