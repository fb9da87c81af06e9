package remedy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/launcher"
)

// pythonTrial has the hook make changes as the server starts. Each is a row of words, which the hook explains.
func (l *lab) pythonTrial(changes ...[]string) *launcher.Target {
	var lines []string
	for _, change := range changes {
		lines = append(lines, strings.Join(change, "\t"))
	}
	return hook.With(l.Direct, l.ForPython(l.Direct), "MCPFINE_TRIAL="+strings.Join(lines, "\n"))
}

// lastOpeningImport is the last import of the author's file through which most of the start is loaded.
func (l *lab) lastOpeningImport() (last trace.Import) {
	through, lastOf := map[string]float64{}, map[string]trace.Import{}
	for _, file := range l.Files() {
		for _, i := range l.Chain(file) {
			if l.Owner(i.From).Kind != record.PartOwn || l.IsGenerated(i.From) || i.Specifier == "" {
				continue
			}
			through[i.From] += l.Costs[file]
			if i.Line > lastOf[i.From].Line {
				lastOf[i.From] = i
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(through)) {
		if through[file] > through[last.From] {
			last = lastOf[file]
		}
	}
	return last
}

func (l *lab) pauseCollector(context.Context) (trial, error) { return l.paused(), nil }

func (l *lab) deferBuilds(context.Context) (trial, error) {
	t := l.paused([]string{"defer"})
	t.how = slices.Insert(t.how, 2, `import pydantic; pydantic.BaseModel.model_config["defer_build"] = True`)
	return t, nil
}

func (l *lab) paused(more ...[]string) trial {
	last := l.lastOpeningImport()
	return trial{
		target: l.pythonTrial(append([][]string{{"pause", last.From, last.Specifier}}, more...)...),
		how: []string{
			fmt.Sprintf("In %s, put the last of these lines after the import on line %d, and the rest before the first import:",
				l.Place(last.From, 0), last.Line),
			"import gc; gc.disable()",
			"gc.freeze(); gc.enable()",
		},
	}
}
