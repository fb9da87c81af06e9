package show

import "math"

// Change writes a percentage by which something changed, with its sign.
func Change(percent float64) string {
	const roundingError = 1e-4
	if math.Abs(percent) < roundingError {
		return "0%"
	}
	return Signed(Percent(percent / 100))
}
