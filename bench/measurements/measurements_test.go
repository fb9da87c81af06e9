package measurements

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
)

func TestEveryMetricAndNeedHasAMeasurement(t *testing.T) {
	for _, m := range Metrics.All {
		if Named(m.Measurement).Name == "" {
			t.Errorf("nothing measures %s", m.Name)
		}
	}
	for _, m := range All {
		for _, need := range m.Needs {
			if Named(need).Name == "" {
				t.Errorf("%s needs %s, which nothing measures", m.Name, need)
			}
		}
	}
}

func TestAnUnmeasuredMetricHasNoValue(t *testing.T) {
	for _, m := range Metrics.All {
		empty := &record.Target{}
		if m.Value(empty) != nil || m.Samples != nil && m.Samples(empty) != nil {
			t.Errorf("%s has a value", m.Name)
		}
		if m.Samples != nil && (m.Limit == "" || m.Floor == nil) {
			t.Errorf("%s is noisy, and needs a threshold and a floor", m.Name)
		}
	}
}
