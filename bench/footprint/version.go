package footprint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var bound = lazy.Regexp(`(<=?|!=|-)?\s*v?(\d+(?:\.\d+){0,2})[\w.*]*`)

// minVersion returns the lowest version that an npm or PyPI version range allows, or "" if the range has no lower bound.
func minVersion(versionRange string) string {
	var lowest []string
	for alternative := range strings.SplitSeq(versionRange, "||") {
		minimum := ""
		for _, match := range bound().FindAllStringSubmatch(alternative, -1) {
			if match[1] == "" && compareVersions(match[2], minimum) > 0 {
				minimum = match[2]
			}
		}
		lowest = append(lowest, minimum)
	}
	minimum := slices.MinFunc(lowest, compareVersions)
	return strings.TrimSuffix(strings.TrimSuffix(minimum, ".0"), ".0")
}

func compareVersions(a, b string) int {
	numbers := func(version string) (numbers [3]int) {
		for i, part := range strings.SplitN(version, ".", len(numbers)) {
			numbers[i], _ = strconv.Atoi(part)
		}
		return numbers
	}
	first, second := numbers(a), numbers(b)
	return slices.Compare(first[:], second[:])
}
