package footprint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var bound = lazy.Regexp(`(<=?|!=|-)?\s*v?(\d+(?:\.\d+){0,2})[\w.*]*`)

// leastVersion is the lowest version that a range allows, as npm or PyPI writes it, or "" if any will do.
func leastVersion(versionRange string) string {
	var lowest []string
	for alternative := range strings.SplitSeq(versionRange, "||") {
		least := ""
		for _, match := range bound().FindAllStringSubmatch(alternative, -1) {
			if match[1] == "" && compareVersions(match[2], least) > 0 {
				least = match[2]
			}
		}
		lowest = append(lowest, least)
	}
	least := slices.MinFunc(lowest, compareVersions)
	return strings.TrimSuffix(strings.TrimSuffix(least, ".0"), ".0")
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
