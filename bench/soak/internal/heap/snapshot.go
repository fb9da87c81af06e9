package heap

import (
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// snapshot is a V8 heap snapshot. Nodes and edges are stored as flat rows of numbers, and Meta names their columns.
type snapshot struct {
	Header struct {
		Meta struct {
			NodeFields []string         `json:"node_fields"`
			NodeTypes  []jsontext.Value `json:"node_types"`
			EdgeFields []string         `json:"edge_fields"`
			EdgeTypes  []jsontext.Value `json:"edge_types"`
		} `json:"meta"`
	} `json:"snapshot"`
	Nodes   []uint32 `json:"nodes"`
	Edges   []uint32 `json:"edges"`
	Strings []string `json:"strings"`

	nodeTypes, edgeTypes []string
	// firstEdge has the index of each node's first edge, followed by the total number of edges.
	firstEdge []uint32
}

// The columns that come first in every version of V8.
var (
	nodeColumns = []string{"type", "name", "id", "self_size", "edge_count"}
	edgeColumns = []string{"type", "name_or_index", "to_node"}
)

type heapNode struct {
	kind, name string
	id, bytes  uint32
}

type heapEdge struct {
	// name is empty for an edge that has an index instead.
	kind, name string
	to         uint32
}

func parseSnapshot(file io.Reader) (*snapshot, error) {
	s := &snapshot{}
	if err := json.UnmarshalRead(file, s, jsontree.Lenient...); err != nil {
		return nil, err
	}
	meta := s.Header.Meta
	isKnown := len(meta.NodeFields) >= len(nodeColumns) && slices.Equal(meta.NodeFields[:len(nodeColumns)], nodeColumns) &&
		slices.Equal(meta.EdgeFields, edgeColumns) && len(meta.NodeTypes) > 0 && len(meta.EdgeTypes) > 0
	if !isKnown {
		return nil, errors.New("unsupported snapshot format")
	}
	if err := errors.Join(json.Unmarshal(meta.NodeTypes[0], &s.nodeTypes), json.Unmarshal(meta.EdgeTypes[0], &s.edgeTypes)); err != nil {
		return nil, err
	}
	s.firstEdge = []uint32{0}
	for row := range slices.Chunk(s.Nodes, s.width()) {
		if len(row) < s.width() || !within(row[0], s.nodeTypes) || !within(row[1], s.Strings) {
			return nil, errDamaged
		}
		if int(row[4]) > len(s.Edges)-int(s.firstEdge[len(s.firstEdge)-1]) {
			return nil, errDamaged
		}
		s.firstEdge = append(s.firstEdge, s.firstEdge[len(s.firstEdge)-1]+row[4])
	}
	if s.count() == 0 || int(s.firstEdge[s.count()])*len(edgeColumns) != len(s.Edges) {
		return nil, errDamaged
	}
	for row := range slices.Chunk(s.Edges, len(edgeColumns)) {
		if !within(row[0], s.edgeTypes) || !within(row[2], s.Nodes) || !isNumbered(s.edgeTypes[row[0]]) && !within(row[1], s.Strings) {
			return nil, errDamaged
		}
	}
	return s, nil
}

var errDamaged = errors.New("the nodes and edges are inconsistent")

func within[T any](index uint32, list []T) bool { return int(index) < len(list) }

func isNumbered(edgeKind string) bool { return edgeKind == "element" || edgeKind == "hidden" }

func (s *snapshot) width() int { return len(s.Header.Meta.NodeFields) }

func (s *snapshot) count() uint32 { return uint32(len(s.Nodes) / s.width()) }

func (s *snapshot) node(i uint32) heapNode {
	row := s.Nodes[int(i)*s.width():]
	return heapNode{kind: s.nodeTypes[row[0]], name: s.Strings[row[1]], id: row[2], bytes: row[3]}
}

func (s *snapshot) edge(i uint32) heapEdge {
	row := s.Edges[int(i)*len(edgeColumns):]
	e := heapEdge{kind: s.edgeTypes[row[0]], to: row[2] / uint32(s.width())}
	if !isNumbered(e.kind) {
		e.name = s.Strings[row[1]]
	}
	return e
}

// lastID returns the ID of the newest JavaScript object. The IDs of Node's native objects are not in any order.
func (s *snapshot) lastID() (last uint32) {
	for i := range s.count() {
		if n := s.node(i); n.kind == "object" {
			last = max(last, n.id)
		}
	}
	return last
}
