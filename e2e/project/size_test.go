package project

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestPackagesAreSmallAndTheLargerHaveTests(t *testing.T) {
	const mostLines, mostUntested = 3000, 400
	form := "{{.Dir}}\t{{len .TestGoFiles}}{{len .XTestGoFiles}}\t{{join .GoFiles \" \"}} {{join .IgnoredGoFiles \" \"}}"
	listing, err := exec.Command("go", "list", "-f", form, module+"/...").Output()
	testenv.Check(t, err)
	for line := range strings.Lines(string(listing)) {
		fields, lines := strings.Split(line, "\t"), 0
		dir, hasTests := fields[0], fields[1] != "00"
		for _, file := range strings.Fields(fields[2]) {
			if !strings.HasSuffix(file, "_test.go") {
				lines += strings.Count(testenv.Read(t, dir, file), "\n")
			}
		}
		if lines > mostLines || lines > mostUntested && !hasTests {
			t.Errorf("%s has %d lines; split it above %d, and test it above %d", dir, lines, mostLines, mostUntested)
		}
	}
}
