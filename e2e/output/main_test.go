// Package output tries what is written: tables, charts, the page and the folder of results.
package output

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
