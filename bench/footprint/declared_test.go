package footprint

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestUndeclaredWarningSaysWhetherAnInstallWillBreak(t *testing.T) {
	one, two := []string{"zod"}, []string{"ajv", "zod"}
	for _, c := range []struct {
		undeclared, lacking []string
		want                string
	}{
		{one, nil, `add zod to "dependencies". The server imports it, but it is only installed because another package needs it`},
		{two, nil, `add ajv, zod to "dependencies". The server imports them, but they are only installed because other packages need them`},
		{one, one, `add zod to "dependencies". The server imports it, but it will be missing when a user installs the server`},
		{two, one, `add ajv, zod to "dependencies". The server imports them, but zod will be missing when a user installs the server`},
	} {
		testenv.Equal(t, undeclaredMessage(&record.Footprint{Undeclared: c.undeclared, Lacking: c.lacking}), c.want)
	}
}
