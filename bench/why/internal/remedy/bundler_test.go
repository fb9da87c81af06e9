package remedy

import (
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestABundlersOwnConfigurationIsEdited(t *testing.T) {
	for _, c := range []struct{ bundler, before, after string }{
		{"tsup", `export default defineConfig({ clean: true });`, `export default defineConfig({ noExternal: ["slow"], clean: true });`},
		{"tsup", `export default { noExternal: ['a'] };`, `export default { noExternal: ['slow', 'a'] };`},
		{"tsdown", ``, "export default { noExternal: [\"slow\"] };\n"},
		{
			"vite", `export default { ssr: { target: "node" }, external: ["slow", "peer"] }`,
			`export default { ssr: { noExternal: ["slow"], target: "node" }, external: ["peer"] }`,
		},
		{"esbuild", `"build": "esbuild a.ts --packages=external"`, `"build": "esbuild a.ts --external:peer"`},
		{"esbuild", `"build": "esbuild a.ts --external:slow --external:peer"`, `"build": "esbuild a.ts --external:peer"`},
		{"esbuild", `build({ packages: "external" })`, `build({ external: ["peer"] })`},
	} {
		got, err := (&bundler{name: c.bundler}).inlining(c.before, []string{"slow"}, []string{"peer"})
		testenv.Check(t, err)
		testenv.Equal(t, got, c.after)
	}
	if _, err := (&bundler{name: "webpack"}).inlining(`module.exports = {}`, []string{"slow"}, nil); err == nil {
		t.Error("a webpack configuration was edited")
	}
}
