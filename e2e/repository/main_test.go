// Package repository tests the features that read a git repository: --base-ref, history and the Action.
package repository

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
