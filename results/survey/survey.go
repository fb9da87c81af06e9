// Package survey has the figures of popular MCP servers, as "make survey" last measured them. review compares a server with these.
package survey

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed costs.csv
var costs string

// Figure names a column of costs.csv. There is none for time, because times cannot be compared between machines.
type Figure string

// The figures. Memory was measured on Linux, and tokens are those sent to the model, in o200k_base.
const (
	Memory  Figure = "memory_bytes"
	Install Figure = "bytes"
	Tokens  Figure = "model_tokens"
)

var rows = sync.OnceValue(func() [][]string {
	all, _ := csv.NewReader(strings.NewReader(costs)).ReadAll() // a test checks that the embedded file parses
	return all
})

// Servers returns the number of servers that were measured.
func Servers() int { return len(rows()) - 1 }

// CountBelow returns the number of servers whose figure is less than value.
func (f Figure) CountBelow(value float64) int {
	return f.count(func(theirs float64) bool { return theirs < value })
}

// CountAbove returns the number of servers whose figure is greater than value.
func (f Figure) CountAbove(value float64) int {
	return f.count(func(theirs float64) bool { return theirs > value })
}

func (f Figure) count(matches func(float64) bool) (servers int) {
	column := slices.Index(rows()[0], string(f))
	for _, row := range rows()[1:] {
		if theirs, err := strconv.ParseFloat(row[column], 64); err == nil && matches(theirs) {
			servers++
		}
	}
	return servers
}
