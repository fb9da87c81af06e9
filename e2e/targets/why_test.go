package targets

import (
	"testing"

	library "github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// BenchmarkPlantedTime checks that 200 ms are attributed to the part that they were planted in, within 15%.
func BenchmarkPlantedTime(b *testing.B) {
	testenv.Need(b, "node", "python3")
	dir := b.TempDir()
	for name, content := range map[string]string{
		"node_modules/outer/index.js":                    `require("inner");`,
		"node_modules/outer/node_modules/inner/index.js": testenv.NodeSpin,
		"node_modules/modern/package.json":               `{"type": "module", "exports": "./i.js"}`,
		"node_modules/modern/i.js":                       testenv.NodeSpin,
		"server.mjs": `import "outer"; import "modern";` + testenv.NodeServer +
			"setTimeout(serve, 200);",
		"library/slow.py": testenv.PythonSpin,
		"server.py":       "import slow, time\ntime.sleep(0.2)" + testenv.PythonServer + "serve()",
	} {
		testenv.Write(b, dir, name, content)
	}
	b.Chdir(dir)
	options := library.Options{Measure: []string{"profile"}, Runs: 11, Env: []string{"PYTHONPATH=library"}}
	run, err := library.Measure(b.Context(), options, library.Command("node", "server.mjs"), library.Command("python3", "server.py"))
	testenv.Check(b, err)
	for i, names := range [][]string{{"inner", "modern", "waiting"}, {"slow", "waiting"}} {
		why, times := run.Targets[i].Why, map[string]float64{}
		for _, part := range why.Parts {
			times[part.Name] = part.MS
		}
		for _, name := range names {
			report(b, times[name], why.Runtime+"-"+name+"-ms", 170, 230)
		}
	}
}
