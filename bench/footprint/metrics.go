package footprint

import (
	"cmp"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var metrics = []metric.Metric{
	{
		Name:            record.MetricInstallSize,
		Label:           "install size",
		Unit:            metric.Bytes,
		Measurement:     bench.MeasureFootprint,
		Value:           installBytes,
		Limit:           metric.SizeGrowth,
		DefaultLimit:    5,
		Overrule:        allowSmallEdit,
		Blame:           blameInstall,
		Budget:          "install_size",
		BudgetHelp:      "the install size, such as 20MB",
		WhyIncomparable: whyNotComparable,
	},
	{
		Name:            record.MetricPackages,
		Label:           "packages",
		Measurement:     bench.MeasureFootprint,
		Value:           packages,
		WhyIncomparable: whyNotComparable,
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

// whyNotComparable returns the reason that two installs cannot be compared, or "" if they can.
func whyNotComparable(base, head *record.Target) string {
	switch before, after := base.Footprint, head.Footprint; {
	case before.Image != after.Image:
		return "only one side is a container image, whose size includes a runtime and an operating system; " +
			"compare two images or two installs"
	case before.OwnBytes == nil && after.OwnBytes != nil && base.Launcher == "" && base.FromSavedRun:
		return "the saved base run does not include the size of the server's own files; measure base again"
	case before.ImageStore != after.ImageStore:
		return fmt.Sprintf("image size depends on the image store, and base (%s) uses a different store than head (%s); "+
			"measure both with the same container engine", cmp.Or(before.ImageStore, "unknown"), cmp.Or(after.ImageStore, "unknown"))
	}
	return ""
}

// allowSmallEdit passes an install that grew only in the server's own files, and by less than 100 kB. Otherwise a few new lines
// would exceed the threshold for a server that has almost no dependencies.
func allowSmallEdit(base, head *record.Target) string {
	const maxEditBytes = 100e3
	before, after := base.Footprint, head.Footprint
	if before.OwnBytes == nil || after.OwnBytes == nil {
		return ""
	}
	if growth := *after.OwnBytes - *before.OwnBytes; growth > 0 && growth < maxEditBytes && after.Bytes-before.Bytes <= growth {
		return record.WithinLimit
	}
	return ""
}

// blameInstall names the packages and the server's own files that account for the difference in size.
func blameInstall(base, head *record.Target) string {
	if base == nil || base.Footprint == nil || head.Footprint == nil {
		return ""
	}
	smaller, larger := sizesIn(base.Footprint), sizesIn(head.Footprint)
	oneSideFormat, bothSidesFormat := "%s was added (%s)", "%s grew by %s"
	if head.Footprint.Bytes < base.Footprint.Bytes {
		smaller, larger, oneSideFormat, bothSidesFormat = larger, smaller, "%s was removed (%s)", "%s shrank by %s"
	}
	growth := map[string]int64{}
	for name, bytes := range larger {
		if bytes > smaller[name] {
			growth[name] = bytes - smaller[name]
		}
	}
	var found []string
	for _, name := range stat.LargestFirst(growth) {
		format := bothSidesFormat
		if _, isShared := smaller[name]; !isShared {
			format = oneSideFormat
		}
		found = append(found, fmt.Sprintf(format, name, show.Bytes(growth[name])))
	}
	return show.FirstFew(found, 3)
}

// sizesIn returns the size of each dependency, of each large file of the server's own, and of the rest of its own code.
func sizesIn(f *record.Footprint) map[string]int64 {
	const large = 50e3
	sizes := map[string]int64{}
	for _, p := range f.Installed {
		if !p.Own {
			sizes[p.Name] += p.Bytes
		}
	}
	var rest int64
	if f.OwnBytes != nil {
		rest = *f.OwnBytes
	}
	for _, file := range f.OwnFiles {
		if file.Bytes >= large {
			sizes["the file "+file.Path], rest = file.Bytes, rest-file.Bytes
		}
	}
	sizes["the rest of the server's own code"] = rest
	return sizes
}
