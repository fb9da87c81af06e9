// Package survey has the figures of widely used servers, as "make survey" last measured them.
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

// Figure names a column of costs.csv. Times are left out, since they do not compare between machines.
type Figure string

// The figures. Memory was read on Linux, and tokens are those of all keys in o200k_base.
const (
	Memory  Figure = "memory_bytes"
	Install Figure = "bytes"
	Tokens  Figure = "tokens"
)

var rows = sync.OnceValue(func() [][]string {
	all, _ := csv.NewReader(strings.NewReader(costs)).ReadAll() // a test reads it
	return all
})

// Servers counts those that were measured.
func Servers() int { return len(rows()) - 1 }

// Lighter counts the servers whose figure is below a value.
func (f Figure) Lighter(value float64) (servers int) {
	column := slices.Index(rows()[0], string(f))
	for _, row := range rows()[1:] {
		if theirs, err := strconv.ParseFloat(row[column], 64); err == nil && theirs < value {
			servers++
		}
	}
	return servers
}
