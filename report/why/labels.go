package why

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/table"
)

// partCell shows a part by its current name. CSV keeps the name in the record.
func partCell(name, kind string) table.Cell {
	return table.Cell{Text: label.Part(name, kind), Plain: name}
}

// relabeled returns a copy of a flame graph in which every part has its current name.
func relabeled(frames []record.Frame) []record.Frame {
	var copied []record.Frame
	for _, frame := range frames {
		frame.Name, frame.Within = label.Part(frame.Name, frame.Kind), relabeled(frame.Within)
		copied = append(copied, frame)
	}
	return copied
}

// kindName returns the name that tables use for a kind of part.
func kindName(kind string) string {
	if kind == record.PartPackage {
		return "dependency"
	}
	return chart.KindName(kind)
}

// kindPhrases name each kind of part as the subject of a sentence.
var kindPhrases = map[string]string{
	record.PartLauncher: "The launcher",
	record.PartRuntime:  "Starting the runtime and its standard library",
	record.PartPackage:  "Loading dependencies",
	record.PartOwn:      "The server's own code",
	record.PartWaiting:  "Waiting",
	record.PartProtocol: "Answering the handshake and tools/list",
}

// title returns an optimization's current title, or the title in the record if this version does not know the optimization.
func title(r record.Remedy) string { return cmp.Or(label.Optimization(r.ID), r.Title, r.ID) }
