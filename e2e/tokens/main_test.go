// Package tokens tests token counting: tool lists, models, advice, sessions and tap.
package tokens

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
