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

// scale counts the requests of launches that run at once.
type scale struct {
	lock    sync.Mutex
	counter *tokens.Counter
}

func (s *scale) count(text string) int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.counter.Count(text)
}

// unseen are the members of a request that are about it, and that differ from launch to launch.
var unseen = []string{"metadata", "client_metadata", "prompt_cache_key"}

var (
	uuid = lazy.Regexp(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// picture is binary data as the APIs carry it, which a provider counts in its own way.
	picture = lazy.Regexp(`("data":"|;base64,)[A-Za-z0-9+/=]{100,}`)
)

// countSteadily counts some of a request as compact JSON. What is random in it is first given a fixed value, so that a count repeats.
// The ids that the server itself wrote are left as they are.
func (s *scale) countSteadily(value *jsontree.Node, home, ofServer string) int {
	if value == nil {
		return 0
	}
	steady := *value
	steady.Children = slices.DeleteFunc(slices.Clone(value.Children), func(n *jsontree.Node) bool { return slices.Contains(unseen, n.Key) })
	text := strings.ReplaceAll(string(steady.Compact()), filepath.Base(home), "home")
	text = uuid().ReplaceAllStringFunc(text, func(id string) string {
		if strings.Contains(ofServer, id) {
			return id
		}
		return "id"
	})
	return s.count(picture().ReplaceAllString(text, "$1"))
}
