package testenv

import "testing"

// Slow skips a test that takes seconds when -short is given, so that the short tests are fast enough to run on every save.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes seconds")
	}
}
