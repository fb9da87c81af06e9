package project

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const module = "github.com/mcpfine/mcpfine"

// layers reads the table in docs/contributing.md. A folder's layer holds for the folders below it too.
func layers(t *testing.T) map[string]int {
	t.Helper()
	layers := map[string]int{}
	for line := range strings.Lines(testenv.Read(t, testenv.Root, "docs", "contributing.md")) {
		cells := strings.Split(line, "|")
		if len(cells) < 3 {
			continue
		}
		if layer, err := strconv.Atoi(strings.TrimSpace(cells[1])); err == nil {
			for name := range strings.SplitSeq(cells[2], ",") {
				layers[strings.Trim(name, " `")] = layer
			}
		}
	}
	return layers
}

func layerOf(layers map[string]int, importPath string) int {
	if importPath == module {
		return layers["mcpfine"]
	}
	for folder := strings.TrimPrefix(importPath, module+"/"); folder != "."; folder = path.Dir(folder) {
		if layer, listed := layers[folder]; listed {
			return layer
		}
	}
	return 0
}

func TestImportsPointDownTheLayers(t *testing.T) {
	layers := layers(t)
	listing, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", module+"/...").Output()
	testenv.Check(t, err)
	onlyForTests := regexp.MustCompile(`/(servers/go/|internal/test|e2e)`)
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		from := imports[0]
		if onlyForTests.MatchString(from) {
			continue
		}
		if layerOf(layers, from) == 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range imports[1:] {
			if strings.HasPrefix(to, module) && layerOf(layers, to) > layerOf(layers, from) {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}

func TestDrawingCannotStartAProcess(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", module+"/report/...").Output()
	testenv.Check(t, err)
	for _, starter := range []string{module + "/internal/client/proc", module + "/launcher"} {
		if slices.Contains(strings.Fields(string(listing)), starter) {
			t.Errorf("the report depends on %s", starter)
		}
	}
}
