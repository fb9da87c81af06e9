// Package show formats numbers and untrusted text for display.
package show

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Count formats an integer with thousands separators.
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Figure formats a number with three significant figures, but never rounds away digits of the integer part.
func Figure(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	if rounded == 0 || math.Abs(rounded) >= 100 {
		return Count(int64(math.Round(value)))
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(rounded)) + 1e-9))
	return strconv.FormatFloat(value, 'f', 2-magnitude, 64)
}

// MS formats a time in milliseconds.
func MS(ms float64) string { return Figure(ms) + " ms" }

// Bytes formats a size in decimal units: 1 MB is 1,000,000 bytes.
func Bytes[N int | int64 | float64](size N) string {
	value := float64(size)
	if math.Abs(value) < 1000 {
		return fmt.Sprintf("%.0f B", value)
	}
	for _, unit := range []string{" kB", " MB"} {
		value /= 1000
		if math.Abs(value) < 999.5 {
			return Figure(value) + unit
		}
	}
	return Figure(value/1000) + " GB"
}

// Percent formats a fraction as a percentage, where 1 is 100%.
func Percent(share float64) string {
	percent := share * 100
	size := math.Abs(percent)
	switch {
	case size > 0 && size < 0.05: // one decimal would show it as zero
		magnitude := int(math.Floor(math.Log10(size)))
		return strconv.FormatFloat(percent, 'f', 1-magnitude, 64) + "%"
	case percent > 99.9 && percent < 100: // rounding would show it as 100%
		return "99.9%"
	case size < 9.95, percent > 99 && percent < 100:
		return fmt.Sprintf("%.1f%%", percent)
	}
	return Count(int64(math.Round(percent))) + "%"
}

// Signed adds a plus sign to a formatted number that is not negative.
func Signed(number string) string {
	if strings.HasPrefix(number, "-") {
		return number
	}
	return "+" + number
}

// Span formats a range from its two formatted ends. If both have the same unit, the unit appears once.
func Span(low, high string) string {
	number, unit, hasUnit := strings.Cut(low, " ")
	if hasUnit && strings.HasSuffix(high, " "+unit) {
		low = number
	}
	return low + " to " + high
}

// Plural formats a count with a noun, and adds "s" unless the count is 1.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Inert escapes control characters and bidirectional text controls, so that the text stays on one line and cannot
// control a terminal.
func Inert(text string) string {
	var inert strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point) {
			inert.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			inert.WriteRune(r)
		}
	}
	return inert.String()
}

// Clip truncates text to limit characters, and adds an ellipsis if it was longer.
func Clip(text string, limit int) string {
	characters := 0
	for i := range text {
		if characters >= limit {
			return text[:i] + "…"
		}
		characters++
	}
	return text
}

// WithoutMiddle shortens a name to width columns by replacing its middle with an ellipsis.
func WithoutMiddle(name string, width int) string {
	columns := ansi.StringWidth(name)
	if columns <= width {
		return name
	}
	return ansi.Truncate(name, width/2-1, "") + "…" + ansi.TruncateLeft(name, columns-width/2+1, "")
}

// SingleSpaced puts a text on one line, with one space between its words.
func SingleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// FirstFew joins the first few clauses with semicolons, and replaces the rest with "and N more".
func FirstFew(clauses []string, most int) string {
	if len(clauses) > most {
		clauses = append(clauses[:most:most], fmt.Sprintf("and %d more", len(clauses)-most))
	}
	return strings.Join(clauses, "; ")
}

// FirstNames joins the first few names with commas, and replaces the rest with "and N more".
func FirstNames(names []string, most int) string {
	const longestName = 80
	var first []string
	for _, name := range names[:min(most, len(names))] {
		first = append(first, Clip(name, longestName))
	}
	if len(names) > most {
		return strings.Join(first, ", ") + " and " + Count(len(names)-most) + " more"
	}
	return strings.Join(first, ", ")
}
