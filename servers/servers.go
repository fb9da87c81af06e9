// Package servers embeds the incident server, a small sample server written once for each SDK with
// that SDK's default settings, and the built-in suite that measures it.
package servers

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

//go:embed go ts-v*/*.json ts-v*/src python*/*.toml python/*.txt python*/*/*.py rust/Cargo.toml rust/src
//go:embed near-empty-node near-empty-python/*.toml near-empty-python/*/*.py
//go:embed java/pom.xml java/src fastmcp/*.toml fastmcp/*.txt fastmcp/*/*.py
var sources embed.FS

//go:embed suite.yaml
var suite string

// Suite returns the text of the built-in suite file.
func Suite() string { return suite }

type server struct {
	ecosystem, name string
	variants        []string
	counted         []string // the files that count toward the server's source size
	// bin and variantsBin override the default executable names, incident and incident-variants.
	bin, variantsBin string
	env              []string
}

// URL is where the http variant listens.
const URL = "http://127.0.0.1:" + launcher.Port + "/mcp"

// KeyVariable is the environment variable with the key that the auth variant uses to verify tokens.
const KeyVariable = "INCIDENT_KEY"

var (
	plainOnly   = []string{"boom", "dirty"}
	withoutAuth = []string{"boom", "dirty", "counter", "ask", "http", "sessions"}
	withSDK     = []string{"boom", "dirty", "counter", "ask", "http", "sessions", "auth"}
)

var incidents = map[string]server{
	"go": {
		ecosystem: launcher.Go,
		name:      "incident-go",
		variants:  withSDK,
		counted:   []string{"internal/incident/server.go", "cmd/incident/main.go"},
	},
	"ts-v1": {
		ecosystem: launcher.NPM,
		name:      "incident-ts-v1",
		variants:  withSDK,
		counted:   []string{"src/server.ts", "src/main.ts"},
	},
	"ts-v2": {
		ecosystem: launcher.NPM,
		name:      "incident-ts-v2",
		variants:  withSDK,
		counted:   []string{"src/server.ts", "src/main.ts"},
	},
	"python": {
		ecosystem: launcher.PyPI,
		name:      "incident-server",
		variants:  withSDK,
		counted:   []string{"incident_server/server.py"},
	},
	"rust": {
		ecosystem: launcher.Cargo,
		name:      "incident-rust",
		variants:  withoutAuth, // rmcp has no bearer-token support for servers
		counted:   []string{"src/lib.rs", "src/bin/incident.rs"},
	},
	"python-bare": {
		ecosystem: launcher.PyPI,
		name:      "incident-bare",
		variants:  plainOnly,
		counted:   []string{"incident_bare/server.py"},
	},
	"fastmcp": {
		ecosystem: launcher.PyPI,
		name:      "incident-fastmcp",
		variants:  plainOnly,
		counted:   []string{"incident_fastmcp/server.py"},
		env:       []string{"FASTMCP_CHECK_FOR_UPDATES=off"}, // otherwise some launches would wait for PyPI
	},
	"java": {
		ecosystem:   launcher.Maven,
		name:        "incident-java",
		variants:    plainOnly,
		counted:     []string{"src/main/java/incident/Server.java"},
		bin:         "incident.Server",
		variantsBin: "incident.Variants",
	},
	// These servers have no tools and do almost nothing, so their startup time shows the launcher's own cost.
	"near-empty-node":   {ecosystem: launcher.NPM, name: "near-empty-node"},
	"near-empty-python": {ecosystem: launcher.PyPI, name: "near-empty-python"},
}

// Package returns an incident server to install. Variants have a separate executable, so that
// none of their code is in the server that is timed.
func Package(name string, variants ...string) (*install.Package, error) {
	s, known := incidents[name]
	if !known {
		names := slices.Sorted(maps.Keys(incidents))
		return nil, fmt.Errorf("there is no incident server %q; use one of %s", name, strings.Join(names, ", "))
	}
	source, err := fs.Sub(sources, name)
	if err != nil {
		return nil, err
	}
	p := &install.Package{
		Ecosystem: s.ecosystem,
		Name:      s.name,
		Version:   "1.0.0",
		Source:    source,
		Counted:   s.counted,
		Bin:       cmp.Or(s.bin, "incident"),
		Env:       s.env,
		Args:      variants,
		Stateless: true,
	}
	for _, variant := range variants {
		if !slices.Contains(s.variants, variant) {
			return nil, fmt.Errorf("%s has no variant %q; use any of %s", name, variant, strings.Join(s.variants, ", "))
		}
		p.Bin = cmp.Or(s.variantsBin, "incident-variants")
	}
	serves := slices.Contains(variants, "http")
	if !serves && (slices.Contains(variants, "sessions") || slices.Contains(variants, "auth")) {
		return nil, errors.New("the sessions and auth variants only work over HTTP; add the http variant")
	}
	if serves && name == "ts-v2" { // its HTTP adapter is a separate package, which a stdio server does not install
		p.With = []string{"@modelcontextprotocol/node@2.1.2"}
	}
	return p, nil
}
