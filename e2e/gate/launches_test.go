package gate

import (
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// launchCounter lists one more tool in the launch whose number is its second argument. It exits on a call without arguments, unless
// invalid JSON has put it in a state in which every call fails.
const launchCounter = `import json, sys
with open(sys.argv[1], "a") as launches:
    launches.write("x")
    names = ["a", "extra"][: 1 + (launches.tell() == int(sys.argv[2]))]
results = {"initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}, "ping": {}}
is_damaged = False
for line in sys.stdin:
    try: message = json.loads(line)
    except ValueError:
        is_damaged = True
        continue
    if message["method"] == "tools/call" and not is_damaged: message["params"]["arguments"]
    reply = {"result": results[message["method"]]} if message["method"] in results else {"error": {"code": -32601, "message": "No."}}
    if "id" in message: print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
`

func TestAListThatVariesIsNotBlamedOnTheKindOfClient(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	e2e.Project(t, map[string]string{"s.py": launchCounter})
	e2e.Run(t, 0, "compare", "--measure=tools", "--fail-on-breaking", "python3 s.py base 2", "python3 s.py head 0").Shows("list varies")
}

func TestInvalidJSONDoesNotHideALaterCrash(t *testing.T) {
	testenv.Need(t, "python3")
	e2e.Project(t, map[string]string{"s.py": launchCounter})
	e2e.Run(t, 1, "check", "python3 s.py launches 0").Shows("Failed: 1 check (call-without-arguments)")
}
