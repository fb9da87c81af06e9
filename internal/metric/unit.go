package metric

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Unit determines how a metric's values are parsed and formatted.
type Unit int

// The units.
const (
	Count Unit = iota
	Milliseconds
	Bytes
	Percent
	PerSecond
)

// Format formats a value for display.
func (u Unit) Format(value float64) string {
	switch u {
	case Milliseconds:
		return show.MS(value)
	case Bytes:
		return show.Bytes(value)
	case Percent:
		return show.Percent(value / 100)
	case PerSecond:
		return show.Figure(value) + "/s"
	}
	return show.Count(int(value))
}

// String returns the unit's name in flag help.
func (u Unit) String() string {
	switch u {
	case Milliseconds:
		return "duration"
	case Bytes:
		return "size"
	case Percent:
		return "percent"
	}
	return "int"
}

// Parse parses a value from a flag or a suite file.
func (u Unit) Parse(text string) (float64, error) {
	switch u {
	case Milliseconds:
		return parseMilliseconds(text)
	case Bytes:
		return parseBytes(text)
	case Percent:
		return parsePercent(text)
	}
	count, err := strconv.ParseInt(text, 0, 64)
	if err != nil || count < 0 {
		return 0, fmt.Errorf("%q is not a valid count; use a whole number of 0 or more", text)
	}
	return float64(count), nil
}

func parseMilliseconds(text string) (float64, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a valid duration; use a number with a unit, such as 500ms", text)
	}
	return float64(duration) / float64(time.Millisecond), nil
}

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]+)$`)
	sizeUnits   = map[string]float64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
)

// parseBytes parses a size. It rejects a bare number, because the unit would be a guess.
func parseBytes(text string) (float64, error) {
	const largest = 1e15
	if match := sizePattern.FindStringSubmatch(strings.ToLower(text)); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64)
		if unit, known := sizeUnits[match[2]]; known && number*unit < largest {
			return math.Round(number * unit), nil
		}
	}
	return 0, fmt.Errorf("%q is not a valid size; use a number with a unit, such as 80MB or 64MiB", text)
}

// parsePercent parses 5% or 5. It rejects a bare 0.05, which could mean either 5% or 0.05%.
func parsePercent(text string) (float64, error) {
	number, marked := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	ambiguous := !marked && value > 0 && value < 1
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) || ambiguous {
		return 0, fmt.Errorf("%q is not a valid percentage; use a number with a percent sign, such as 5%% or 0.5%%", text)
	}
	return value, nil
}

// MeansNoBudget reports whether a value turns a budget off. Zero does, except for a percentage,
// where it is a real budget of 0%.
func (u Unit) MeansNoBudget(value float64) bool { return value == 0 && u != Percent }
