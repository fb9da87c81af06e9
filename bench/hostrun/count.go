package hostrun

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/tokens"
)

// sharedCounter is a token counter that concurrent launches can share.
type sharedCounter struct {
	lock    sync.Mutex
	counter *tokens.Counter
}

func (s *sharedCounter) count(text string) int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.counter.Count(text)
}

// metadataKeys lists the request fields that are not sent to the model and that differ between launches.
var metadataKeys = []string{"metadata", "client_metadata", "prompt_cache_key"}

var (
	uuid = lazy.Regexp(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// base64Data matches Base64 data in a request. It is not counted, because each provider has its own way to count images.
	base64Data = lazy.Regexp(`("data":"|;base64,)[A-Za-z0-9+/=]{100,}`)
)

// countNormalized counts the tokens in part of a request, as compact JSON. It first replaces random values with fixed ones, so that
// the count is repeatable. UUIDs that appear in ofServer came from the server, and are left unchanged.
func (s *sharedCounter) countNormalized(value *jsontree.Node, home, serverText string) int {
	if value == nil {
		return 0
	}
	normalized := *value
	normalized.Children = nil
	for _, child := range value.Children {
		if !slices.Contains(metadataKeys, child.Key) {
			normalized.Children = append(normalized.Children, child)
		}
	}
	text := strings.ReplaceAll(string(normalized.Compact()), filepath.Base(home), "home")
	text = uuid().ReplaceAllStringFunc(text, func(id string) string {
		if strings.Contains(serverText, id) {
			return id
		}
		return "id"
	})
	return s.count(base64Data().ReplaceAllString(text, "$1"))
}
