package bench

// Need returns the reason why a flag has no effect on a run, or "" if it has an effect.
type Need func(Outline) string

// Unless returns the reason, unless the flag has an effect.
func Unless(hasEffect bool, reason string) string {
	if hasEffect {
		return ""
	}
	return reason
}

// AllOf is met if all the needs are met. Otherwise it returns the first reason.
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

// AnyOf is met if either need is met. It is for a flag that two measurements share. A nil need is always met.
func AnyOf(first, second Need) Need {
	return func(o Outline) string {
		if first == nil || second == nil || second(o) == "" {
			return ""
		}
		return first(o)
	}
}

// Measuring is met if the run makes any of the measurements.
func Measuring(reason string, names ...string) Need {
	return func(o Outline) string { return Unless(o.Measures(names...), reason) }
}

// AToolList is met if the run counts the tokens of a tool list.
func AToolList(o Outline) string {
	return Unless(o.Measures(MeasureTools), "no tool list is measured")
}

// AServer is met if the run uses a live server, and not only saved files.
func AServer(o Outline) string {
	return Unless(o.StartsServers || o.ReachesURLs, "no target is a live server")
}

// AURL is met if the run connects to a server over HTTP.
func AURL(o Outline) string { return Unless(o.ReachesURLs, "no target is a URL") }

// SomeCalls is met if the run calls a tool.
func SomeCalls(o Outline) string { return Unless(o.MakesCalls, "it needs --call") }

// TimedLaunches is met if the run has rounds whose number --runs sets.
func TimedLaunches(o Outline) string {
	if o.Measures(MeasureLoad) {
		return Unless(o.Measures(MeasureStartup, MeasureSession), "startup time is not measured, and a load test uses --duration")
	}
	return Unless(o.Measures(MeasureStartup, MeasureSession), "startup time is not measured")
}
