package subset

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// models makes n models that each contain a union of all of them. The last one has a field of the given type.
func models(n int, combinator, leaf string) *jsontree.Node {
	var references, definitions []string
	for i := range n {
		references = append(references, fmt.Sprintf(`{"$ref":"#/$defs/M%d"}`, i))
	}
	union := fmt.Sprintf(`{%q:[%s]}`, combinator, strings.Join(references, ","))
	for i := range n {
		own := fmt.Sprintf(`"k":{"const":"m%d","default":"m%[1]d"}`, i)
		if combinator == "anyOf" {
			own = fmt.Sprintf(`"k%d":{"type":"string"}`, i)
		}
		if i == n-1 {
			own += fmt.Sprintf(`,"leaf":{"type":%q}`, leaf)
		}
		definitions = append(definitions, fmt.Sprintf(`"M%d":{"type":"object","properties":{%s,"kids":{"type":"array","items":%s}}}`, i,
			own, union))
	}
	return withDefinitions(union, definitions)
}

// chain makes n definitions that each refer twice to the next.
func chain(n int, leaf string) *jsontree.Node {
	var definitions []string
	for i := range n {
		const twice = `"d%d":{"type":"object","properties":{"x":{"$ref":"#/$defs/d%d"},"y":{"$ref":"#/$defs/d%[2]d"}}}`
		definitions = append(definitions, fmt.Sprintf(twice, i, i+1))
	}
	return withDefinitions(`{"$ref":"#/$defs/d0"}`, append(definitions, fmt.Sprintf(`"d%d":{"type":%q}`, n, leaf)))
}

func withDefinitions(argument string, definitions []string) *jsontree.Node {
	root, _ := jsontree.Parse(fmt.Appendf(nil, `{"type":"object","properties":{"a":%s},"$defs":{%s}}`, argument,
		strings.Join(definitions, ",")))
	return root
}

func large(size int) map[string]func(leaf string) *jsontree.Node {
	return map[string]func(string) *jsontree.Node{
		"tagged models":   func(leaf string) *jsontree.Node { return models(size, "oneOf", leaf) },
		"untagged models": func(leaf string) *jsontree.Node { return models(size, "anyOf", leaf) },
		"a chain":         func(leaf string) *jsontree.Node { return chain(20*size, leaf) },
	}
}

func TestLargeRecursiveSchemasGetAnAnswer(t *testing.T) {
	for name, build := range large(30) {
		testenv.Equal(t, Compare(t.Context(), build("integer"), build("number"), A), nil)
		found := Compare(t.Context(), build("number"), build("integer"), A)
		if len(found) != 1 || found[0].Kind != Type || name != "untagged models" && !found[0].IsCertain {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestPastALimitOrAfterAnInterruptTheAnswerIsUnknown(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	members := strings.TrimSuffix(strings.Repeat(`{"anyOf":[{"minimum":1},{"maximum":2}]},`, 30), ",")
	product := func(leaf string) *jsontree.Node {
		return withDefinitions(`{"type":"`+leaf+`","allOf":[`+members+`]}`, nil)
	}
	for _, found := range [][]Difference{
		Compare(t.Context(), chain(7000, "number"), chain(7000, "integer"), A),
		Compare(t.Context(), product("number"), product("integer"), A),
		Compare(canceled, chain(500, "number"), chain(500, "integer"), A),
	} {
		if len(found) != 1 || found[0].Kind != Incomparable || found[0].IsCertain {
			t.Errorf("%+v", found)
		}
	}
}

// The goal is one second and 100 MB for 100 models, and for a chain of 2,000 references.
func BenchmarkLargeSchemas(b *testing.B) {
	for name, build := range large(100) {
		narrow, wide := build("integer"), build("number")
		for direction, schemas := range map[string][2]*jsontree.Node{"wider": {narrow, wide}, "narrower": {wide, narrow}} {
			b.Run(name+"/"+direction, func(b *testing.B) {
				for b.Loop() {
					if slices.ContainsFunc(Compare(b.Context(), schemas[A], schemas[B], A),
						func(d Difference) bool { return d.Kind == Incomparable }) {
						b.Fatal("there is no answer")
					}
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			})
		}
	}
}
