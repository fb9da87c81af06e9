// Package output tests what mcpfine writes: terminal text, tables, charts, the HTML report and the --out folder.
package output

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
