// Package setup tests the commands that work in a project's folder without arguments: finding the server, init and compare.
package setup

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
