package hosts

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
)

func TestAMissSaysWhatCameBackAndWhereToAddWords(t *testing.T) {
	miss := record.Miss{Returned: []string{"list_pulls"}, Add: []string{"bugs"}}
	testenv.Equal(t, adviceFor(miss, known.ByID("codex")),
		"The search returned list_pulls. If they fit, add these words to the description: bugs.")
	testenv.Equal(t, adviceFor(record.Miss{Add: miss.Add}, known.ByID("claude-code")),
		`The search returned nothing. If they fit, add these words to the description or to _meta["anthropic/searchHint"]: bugs.`)
}
