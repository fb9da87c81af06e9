package main

import "testing"

func TestVersionsAreValidForEachRegistry(t *testing.T) {
	for described, want := range map[string]version{
		"v1.2.3":                 {"1.2.3", "1.2.3"},
		"v1.2.3-rc.1":            {"1.2.3-rc.1", "1.2.3rc1"},
		"0123abc":                {"0.0.0-g0123abc", "0.0.0+g0123abc"},
		"v1.2.3-4-g0123ab-dirty": {"0.0.0-gv1234g0123abdirty", "0.0.0+gv1234g0123abdirty"},
		"":                       {"0.0.0-g", "0.0.0+g"},
	} {
		if got := parseVersion(described); got != want {
			t.Errorf("%q: got %v, want %v", described, got, want)
		}
	}
}
