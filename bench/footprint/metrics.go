package footprint

import (
	"cmp"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

var metrics = []metric.Metric{
	{
		Name:         record.MetricInstallSize,
		Label:        "install size",
		Unit:         metric.Bytes,
		Measurement:  bench.MeasureFootprint,
		Value:        installBytes,
		Limit:        metric.SizeGrowth,
		DefaultLimit: 5,
		Budget:       "install_size",
		BudgetHelp:   "the install, such as 20MB",
		Unlike:       unlikeInstalls,
	},
	{
		Name:        record.MetricPackages,
		Label:       "packages",
		Measurement: bench.MeasureFootprint,
		Value:       packages,
		Unlike:      unlikeInstalls,
	},
}

func installBytes(t *record.Target) *float64 {
	if t.Footprint == nil {
		return nil
	}
	return new(float64(t.Footprint.Bytes))
}

func packages(t *record.Target) *float64 {
	if t.Footprint == nil || t.Footprint.Packages == nil {
		return nil
	}
	return new(float64(*t.Footprint.Packages))
}

func unlikeInstalls(base, head *record.Target) string {
	switch before, after := base.Footprint, head.Footprint; {
	case before.Image != after.Image:
		return "one side is an image, with a runtime and a system, and the other is not; give two of a kind"
	case before.ImageStore != after.ImageStore:
		return fmt.Sprintf("an image's size depends on its store, which is %s for base and %s for head; measure both on one engine",
			cmp.Or(before.ImageStore, "unknown"), cmp.Or(after.ImageStore, "unknown"))
	}
	return ""
}
