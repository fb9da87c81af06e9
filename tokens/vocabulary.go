package tokens

import (
	_ "embed"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go"

	"github.com/mcpfine/mcpfine/tokens/internal/table"
)

// The vocabularies are OpenAI's, from tiktoken, under the MIT license. A test checks each table against its source.
//
//go:generate go run ./internal/table/generate o200k_base cl100k_base
var (
	//go:embed o200k_base.table
	o200kTable string
	//go:embed cl100k_base.table
	cl100kTable string
)

type encoding struct {
	// split finds one piece. pieceEnds, if set, is a fast path that finds several pieces at once.
	split      func(text string) int
	pieceEnds  func(text string) uint64
	vocabulary *table.Table
}

var encodings = map[string]encoding{
	"o200k_base":  {splitO200k, pieceEndsO200k, table.Open(o200kTable)},
	"cl100k_base": {splitCl100k, nil, table.Open(cl100kTable)},
}

// tableLoader provides the embedded vocabularies to tiktoken-go, which would otherwise download them.
type tableLoader struct{}

func (tableLoader) LoadTiktokenBpe(address string) (map[string]int, error) {
	encoding, known := encodings[strings.TrimSuffix(path.Base(address), ".tiktoken")]
	if !known {
		return nil, fmt.Errorf("mcpfine does not include the vocabulary %s", path.Base(address))
	}
	ranks := make(map[string]int, encoding.vocabulary.Len())
	for rank := range encoding.vocabulary.Len() {
		ranks[encoding.vocabulary.Token(uint32(rank))] = rank
	}
	return ranks, nil
}

// useOwnTables sets the loader only once, because it is a global in tiktoken-go that no lock guards.
var useOwnTables = sync.OnceFunc(func() { tiktoken.SetBpeLoader(tableLoader{}) })
