package heap

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// tiny is a root, a context with the variable log, that array, and two elements: the first from span 1 and the second from span 2.
const tiny = `{"snapshot":{"meta":{
"node_fields":["type","name","id","self_size","edge_count"],"node_types":[["synthetic","object","string"]],
"edge_fields":["type","name_or_index","to_node"],"edge_types":[["context","element"]]}},
"nodes":[0,0,1,0,1, 1,1,3,16,1, 1,2,5,16,2, 2,4,11,100,0, 2,4,21,120,0],
"edges":[1,0,5, 0,3,10, 1,0,15, 1,1,20],
"strings":["","system / Context","Array","log","a secret"]}`

func TestNewObjectsAreAttributedToTheirVariable(t *testing.T) {
	c, lastIDs, err := readSnapshot(strings.NewReader(tiny), []uint32{9, 19})
	testenv.Check(t, err)
	testenv.Equal(t, c.Bytes, 252)
	testenv.Equal(t, lastIDs, []uint32{9, 19, 5})
	testenv.Equal(t, retainersOf(c.Objects), []Retainer{{Name: "log", Path: "log", Grew: [2]int64{100, 120}}})
}

func TestADamagedSnapshotIsAnErrorOrAnAnswerAndNeverAPanic(t *testing.T) {
	numbers := regexp.MustCompile(`\d+`).FindAllStringIndex(tiny, -1)
	rapid.Check(t, func(r *rapid.T) {
		at := rapid.SampledFrom(numbers).Draw(r, "number")
		damaged := tiny[:at[0]] + rapid.SampledFrom([]string{"-1", "0", "1", "2", "7", "24", "99", "1,1"}).Draw(r, "new") + tiny[at[1]:]
		if c, _, err := readSnapshot(strings.NewReader(damaged), []uint32{9, 19}); err == nil && len(retainersOf(c.Objects)) > 4 {
			r.Fatalf("%s has more retainers than objects", damaged)
		}
	})
}

func TestARetainerUsesSourceNamesAndHidesKeys(t *testing.T) {
	for want, links := range map[string]string{
		"Store.rows app.store.rows":         "variable app Object, field store Store, field rows Array",
		"sessions[…].log sessions[…].log":   "variable sessions Object, field tok_4f9a81 Object, field log Array",
		"Server.seen Server.seen":           "variable this Server, field seen Map,  table ",
		"Queue.head queue.head":             "variable queue Queue, field head Link, field next Link, field next Link",
		"bus._events.tick bus._events.tick": "variable bus EventEmitter, field _events Object, field tick Array",
	} {
		var objects []object
		for link := range strings.SplitSeq(links, ", ") {
			words := strings.Split(link, " ")
			objects = append(objects, object{Parent: len(objects) - 1, Link: words[0], Name: words[1], Class: words[2]})
		}
		objects = append(objects, object{Parent: len(objects) - 1, Link: item, New: true, Grew: [2]int64{8, 8}})
		retainer := retainersOf(objects)[0]
		testenv.Equal(t, retainer.Name+" "+retainer.Path, want)
	}
}

func TestTheRetainerThatGrowsAtTheLeakRateIsChosen(t *testing.T) {
	c := Growth{Retainers: []Retainer{
		{Name: "cache", Grew: [2]int64{9e6, 9e6}}, {Name: "latest", Grew: [2]int64{0, 2e5}}, {Name: "leak", Grew: [2]int64{9e4, 3e5}},
	}}
	testenv.Equal(t, c.ClosestTo(1e5).Name, "leak")
	testenv.Equal(t, c.ClosestTo(100), nil)
}

func TestOnlyNamesThatOccurInTheSourceAreKept(t *testing.T) {
	objects := []object{
		{Link: variable, Name: "byKey", Class: "Store"}, {Link: field, Name: "correctHorse", Class: "Battery"},
		{Link: field, Name: "#rows"},
		{Link: variable, Name: "Store.byKey"}, {Link: field, Name: "Store.byKey"}, {Link: field, Name: "_Store__seen"},
		{Link: field, Name: "by"},
	}
	hideData(objects, strings.NewReader("class Store { #rows; __seen } const byKey = {}; // correctHorses"))
	var kept []string
	for _, o := range objects {
		kept = append(kept, o.Name+o.Class)
	}
	testenv.Equal(t, kept, []string{"byKeyStore", "", "#rows", "Store.byKey", "", "_Store__seen", ""})
}
