package record

import "testing"

func TestAnOlderRecordGainsKeysAndKeepsItsFigures(t *testing.T) {
	run, err := parse([]byte(`{"format": 1, "targets": [
		{"id": "a", "name": "a", "startup": {"samples_ms": [1, 1, 1]}, "memory": {"samples_bytes": [5]}},
		{"name": "b", "startup": {"samples_ms": [2, 2, 90]}, "versus": {"reference": "a", "startup": {"difference_ms": 1}},
		 "payloads": [{"kind": "call", "name": "shot", "binary_bytes": 9}], "session": {"steps": [{"tool": "shot"}]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	a, b := run.Target("a"), run.Target("b")
	if b.Versus.Startup.DifferenceMS != 1 || b.Versus.Estimator != Median {
		t.Errorf("%+v", b.Versus)
	}
	if a.Memory.Counted != CountedSum || b.Session.Steps[0].BinaryBytes != 9 || run.View != ViewTables {
		t.Errorf("%+v %+v %s", a.Memory, b.Session, run.View)
	}
}

func TestARecordWithoutDifferencesIsPaired(t *testing.T) {
	run, err := parse([]byte(`{"format": 1, "targets": [
		{"name": "a", "startup": {"samples_ms": [1, 2]}}, {"name": "b", "startup": {"samples_ms": [4, 5]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if versus := run.Target("b").Versus; versus.Startup.DifferenceMS != 3 || versus.Estimator != HodgesLehmann {
		t.Errorf("%+v", versus)
	}
}
