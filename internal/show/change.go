package show

import "math"

// Change formats a percentage change with its sign.
func Change(percent float64) string {
	const roundingError = 1e-4
	if math.Abs(percent) < roundingError {
		return "0%"
	}
	return Signed(Percent(percent / 100))
}
