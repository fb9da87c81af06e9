// Package gate tests the compare command, and the verdicts of all commands.
package gate

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
