// Package protocol tries HTTP, the checks and load, against lawful and faulty servers.
package protocol

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
