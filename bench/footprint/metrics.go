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
		Name:         record.MetricInstallSize,
		Label:        "install size",
		Unit:         metric.Bytes,
		Measurement:  bench.MeasureFootprint,
		Value:        installBytes,
		Limit:        metric.SizeGrowth,
		DefaultLimit: 5,
		Overrule:     unlessOnlyEdited,
		Blame:        blameInstall,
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
	case before.OwnBytes == nil && after.OwnBytes != nil && base.Launcher == "" && base.FromSavedRun:
		return "base was saved without its own files; measure it again"
	case before.ImageStore != after.ImageStore:
		return fmt.Sprintf("an image's size depends on its store, which is %s for base and %s for head; measure both on one engine",
			cmp.Or(before.ImageStore, "unknown"), cmp.Or(after.ImageStore, "unknown"))
	}
	return ""
}

// unlessOnlyEdited keeps a few more lines from failing a server that is little more than its own source.
func unlessOnlyEdited(base, head *record.Target) string {
	const anEdit = 100e3
	before, after := base.Footprint, head.Footprint
	if before.OwnBytes == nil || after.OwnBytes == nil {
		return ""
	}
	if growth := *after.OwnBytes - *before.OwnBytes; growth > 0 && growth < anEdit && after.Bytes-before.Bytes <= growth {
		return record.WithinLimit
	}
	return ""
}

// blameInstall names the packages and the own files by which the larger side is larger.
func blameInstall(base, head *record.Target) string {
	if base == nil || base.Footprint == nil || head.Footprint == nil {
		return ""
	}
	smaller, larger, alone, both := sizesIn(base.Footprint), sizesIn(head.Footprint), "%s is new, with %s", "%s grew by %s"
	if head.Footprint.Bytes < base.Footprint.Bytes {
		smaller, larger, alone, both = larger, smaller, "%s is gone, with %s", "%s shrank by %s"
	}
	growth := map[string]int64{}
	for name, bytes := range larger {
		if bytes > smaller[name] {
			growth[name] = bytes - smaller[name]
		}
	}
	var found []string
	for _, name := range stat.LargestFirst(growth) {
		wording := both
		if _, isShared := smaller[name]; !isShared {
			wording = alone
		}
		found = append(found, fmt.Sprintf(wording, name, show.Bytes(growth[name])))
	}
	return show.FirstFew(found, 3)
}

// sizesIn has each package, and in place of the server itself each of its large files.
func sizesIn(f *record.Footprint) map[string]int64 {
	const large = 50e3
	sizes := map[string]int64{}
	for _, p := range f.Installed {
		if !p.Own {
			sizes[p.Name] += p.Bytes
		}
	}
	rest := *cmp.Or(f.OwnBytes, new(int64))
	for _, file := range f.OwnFiles {
		if file.Bytes >= large {
			sizes["its file "+file.Path], rest = file.Bytes, rest-file.Bytes
		}
	}
	sizes["the rest of its own code"] = rest
	return sizes
}
