// Package protocol tries the client against lawful and faulty servers, with checks, load and log-ins.
package protocol

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
