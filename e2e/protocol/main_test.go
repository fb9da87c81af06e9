// Package protocol tests HTTP, the protocol checks and load tests, against conforming and faulty servers.
package protocol

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
