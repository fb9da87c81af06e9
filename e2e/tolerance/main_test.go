// Package tolerance tests the client against faulty stdio servers.
package tolerance

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
