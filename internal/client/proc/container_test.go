package proc

import (
	"strings"
	"testing"
)

func TestOnlyAnEnginesOwnRunIsAContainer(t *testing.T) {
	for line, engine := range map[string]string{
		"docker run -i image run":                "docker",
		"/usr/bin/podman container run image":    "/usr/bin/podman",
		"docker --context far -D run image":      "docker --context far -D",
		"nerdctl --namespace=a container run im": "nerdctl --namespace=a",
		"docker compose run service":             "",
		"docker -D compose run service":          "",
		"docker mcp gateway run":                 "",
		"docker exec -i box npm run start":       "",
		"uv run server":                          "",
		"docker":                                 "",
	} {
		var got string
		if container := ContainerOf(Command{Argv: strings.Fields(line)}); container != nil {
			got = strings.Join(container.engine.Argv, " ")
		}
		if got != engine {
			t.Errorf("%s: the engine is %q, want %q", line, got, engine)
		}
	}
}
