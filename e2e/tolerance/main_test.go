// Package tolerance tries the client against servers that are faulty over stdio.
package tolerance

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
