package main

import (
	"strings"
	"testing"
)

func TestVersionsAreValidForEachRegistry(t *testing.T) {
	for described, want := range map[string]version{
		"v1.2.3":                 {"1.2.3", "1.2.3"},
		"v1.2.3-rc.1":            {"1.2.3-rc.1", "1.2.3rc1"},
		"v1.0.0-beta.1":          {"1.0.0-beta.1", "1.0.0b1"},
		"v1.0.0-alpha2":          {"1.0.0-alpha2", "1.0.0a2"},
		"0123abc":                {"0.0.0-g0123abc", "0.0.0+g0123abc"},
		"v1.2.3-4-g0123ab-dirty": {"0.0.0-gv1234g0123abdirty", "0.0.0+gv1234g0123abdirty"},
		"":                       {"0.0.0-g", "0.0.0+g"},
	} {
		if got := parseVersion(described); got != want {
			t.Errorf("%q: got %v, want %v", described, got, want)
		}
	}
}

func TestAVersionThatIsNotAReleaseIsRejected(t *testing.T) {
	for _, given := range []string{"v1", "v1.2", "v1.2.3-preview"} {
		t.Setenv("VERSION", given)
		if err := release(t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), "such as v1.2.3") {
			t.Errorf("%s: %v", given, err)
		}
	}
}
