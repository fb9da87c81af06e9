// Package project holds the project to its own rules, and runs its tutorial.
package project

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
