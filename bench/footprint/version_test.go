package footprint

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestMinVersion(t *testing.T) {
	for versionRange, want := range map[string]string{
		"": "", "*": "", ">= 0.10": "0.10", ">=18.0.0": "18", "^20.17.0 || >=22.9.0": "20.17", "16 - 20": "16", "18.x": "18",
		"<4,>=3.9": "3.9", "!=3.0.*,!=3.9.1,>=2.7": "2.7", "~=3.10": "3.10", "<4": "",
	} {
		if got := minVersion(versionRange); got != want {
			t.Errorf("%q: got %q, want %q", versionRange, got, want)
		}
	}
}

func TestAlternativesTakeTheLowerBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.IntRange(1, 120).Draw(t, "a"), rapid.IntRange(1, 120).Draw(t, "b")
		if got := minVersion(fmt.Sprintf(">=3.%d <200 || ^3.%d.0", a, b)); got != fmt.Sprintf("3.%d", min(a, b)) {
			t.Fatal(got)
		}
	})
}
