package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Names returns the names of the imports.
func Names(imports []record.Import) (names []string) {
	for _, i := range imports {
		names = append(names, i.Name)
	}
	return names
}

// StepsOf formats each step of a history as its commit's index in hashes, followed by its metric.
func StepsOf(run *record.Run, hashes []string) string {
	var steps []string
	for _, step := range run.History.Steps {
		steps = append(steps, fmt.Sprint(slices.Index(hashes, step.Ref), " ", step.Metric))
	}
	return strings.Join(steps, ", ")
}

// Object is a JSON object.
type Object = map[string]any
