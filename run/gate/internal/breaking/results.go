package breaking

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// inResults compares the structure of the results of --call: the order and types of the content blocks, and the fields of their JSON.
func (f *finder) inResults() {
	calls := func(t *record.Target) (payloads []record.Payload) {
		for _, p := range t.Payloads {
			if p.Kind == record.KindCall {
				payloads = append(payloads, p)
			}
		}
		return payloads
	}
	base, head := calls(f.base), calls(f.head)
	for i := range min(len(base), len(head)) {
		before, _ := jsontree.Parse(base[i].Envelope)
		after, _ := jsontree.Parse(head[i].Envelope)
		if base[i].Name != head[i].Name || base[i].Failed() || head[i].Failed() || before == nil || after == nil {
			continue
		}
		add := func(path, detail string) {
			f.add(record.Breaking{Tool: base[i].Name, Kind: record.BreaksResult, Path: "result." + path, Detail: detail}, true)
		}
		inBlocks(before.Get("content").Items(), after.Get("content").Items(), add)
		if structured := before.Get("structuredContent"); structured != nil && after.Get("structuredContent") == nil {
			add("structuredContent", "was removed")
		} else if structured != nil {
			inValues("structuredContent", []*jsontree.Node{structured}, []*jsontree.Node{after.Get("structuredContent")}, add)
		}
	}
}

// jsonIn returns the JSON object or array in a text block, or nil.
func jsonIn(block *jsontree.Node) *jsontree.Node {
	if value, _ := jsontree.Parse([]byte(block.Get("text").Str())); value.Is('{') || value.Is('[') {
		return value
	}
	return nil
}

func kindOfBlock(block *jsontree.Node) string {
	if jsonIn(block) != nil {
		return "JSON text"
	}
	return block.Get("type").Str()
}

// inBlocks compares content blocks. Head may add blocks at the end, and may have fewer blocks of a type that repeats. The comparison
// stops at the first block that is out of place.
func inBlocks(base, head []*jsontree.Node, add func(path, detail string)) {
	for i, before := range base {
		path := fmt.Sprintf("content[%d]", i)
		sameText := func(other *jsontree.Node) bool {
			return before.Get("text") != nil && other.Get("text").Str() == before.Get("text").Str()
		}
		isInAList := i > 0 && kindOfBlock(base[i-1]) == kindOfBlock(before)
		switch movedTo := slices.IndexFunc(head, sameText); {
		case i >= len(head) && isInAList:
			continue
		case i >= len(head):
			add(path, "("+kindOfBlock(before)+") was removed")
		case kindOfBlock(head[i]) != kindOfBlock(before):
			add(path, "changed from "+kindOfBlock(before)+" to "+kindOfBlock(head[i]))
		case movedTo >= 0 && !sameText(head[i]):
			add(path, fmt.Sprintf("moved to content[%d]", movedTo))
		default:
			inValues(path, []*jsontree.Node{jsonIn(before)}, []*jsontree.Node{jsonIn(head[i])}, add)
			continue
		}
		return
	}
}

var typeNames = map[byte]string{'{': "object", '[': "array", '"': "string", '0': "number", 't': "boolean", 'f': "boolean"}

// looksLikeData matches a key that is probably an id or a date, and so differs from call to call.
var looksLikeData = lazy.Regexp(`\d.*\d.*\d|^\d+$`)

// inValues compares all the values that each side has at one path. It ignores nulls and empty arrays, which reveal no structure.
func inValues(path string, base, head []*jsontree.Node, add func(path, detail string)) {
	typesBefore, before := membersOf(base)
	typesAfter, after := membersOf(head)
	if len(typesBefore) == 0 || len(typesAfter) == 0 {
		return
	}
	if !slices.ContainsFunc(typesAfter, func(name string) bool { return slices.Contains(typesBefore, name) }) {
		add(path, "changed from "+typesBefore[0]+" to "+typesAfter[0])
		return
	}
	for _, step := range slices.Sorted(maps.Keys(before)) {
		if after[step] == nil && step != "[]" && !looksLikeData().MatchString(step) && slices.Contains(typesAfter, "object") {
			add(path+step, "was removed")
		} else {
			inValues(path+step, before[step], after[step], add)
		}
	}
}

// membersOf returns the JSON types of some values, and their members grouped by path step: ".key" or "[]".
func membersOf(values []*jsontree.Node) (types []string, members map[string][]*jsontree.Node) {
	members = map[string][]*jsontree.Node{}
	for _, value := range values {
		if value == nil {
			continue
		}
		name := typeNames[byte(value.Kind)]
		if name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
		for _, member := range value.Items() {
			step := "[]"
			if value.Is('{') {
				step = "." + member.Key
			}
			members[step] = append(members[step], member)
		}
	}
	return types, members
}
