package record

// Conditions describes the machine while startup was timed. A figure is absent if the system does not report it.
type Conditions struct {
	// OtherCores is how many cores other processes kept busy, on average.
	OtherCores *float64 `json:"other_cores,omitzero"`
	// StolenPercent is steal time: the share of time in which a virtual machine was ready to run but its hypervisor ran another.
	StolenPercent *float64 `json:"stolen_percent,omitzero"`
	// DriftPercent is how much slower the last third of the rounds was than the first third. It is only set if large and significant.
	DriftPercent *float64 `json:"drift_percent,omitzero"`
	OnBattery    bool     `json:"on_battery,omitzero"`
	// Throttled is "heat" or "quota" if the CPU was throttled for that reason.
	Throttled string `json:"throttled,omitzero"`
}

// Precision describes the outcome of a run with --precision.
type Precision struct {
	// Percent is the requested half-width of each confidence interval, relative to its median. WidestPercent is the widest achieved.
	Percent       float64  `json:"percent"`
	WidestPercent *float64 `json:"widest_percent,omitzero"`
	// StoppedBy is "precision" if the goal was reached, and otherwise "time", "runs" or "interrupt".
	StoppedBy string  `json:"stopped_by" mask:"no"`
	Rounds    int     `json:"rounds"`
	Seconds   float64 `json:"seconds"`
}

// The values of Precision.StoppedBy.
const (
	StoppedByPrecision = "precision"
	StoppedByTime      = "time"
	StoppedByRuns      = "runs"
	StoppedByInterrupt = "interrupt"
)
