package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Other tests assume that the server conforms when it has no faults, so the go-sdk's client must be able to use it.
func TestTheSDKsClientCanUseBothProtocolVersions(t *testing.T) {
	for fault, version := range map[string]string{"legacy-only": legacy, "modern-only": modern} {
		argv := testenv.Server(t, fault)
		client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(argv[0], argv[1:]...)}, nil)
		testenv.Check(t, err)
		testenv.Equal(t, session.InitializeResult().ProtocolVersion, version)
		listed, err := session.ListTools(t.Context(), nil)
		testenv.Check(t, err)
		testenv.Equal(t, listed.Tools[0].Name, "add")
		sum, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "add", Arguments: object{"a": 1, "b": 2}})
		testenv.Check(t, err)
		testenv.Equal(t, fmt.Sprint(sum.StructuredContent), "map[sum:3]")
		testenv.Check(t, session.Close())
	}
}
