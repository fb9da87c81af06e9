package main

import (
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestWrongUsageIsStatusTwo(t *testing.T) {
	broken := testenv.Write(t, t.TempDir(), "broken.json", "{\"tools\": [\n  {\"name\": x}]}")
	for want, args := range map[string][]string{
		"no MCP server was found": {"bench"},
		"the target is empty":     {"bench", ""},
		"--runs must be":          {"bench", "--runs", "0", "x"},
		"use auto, legacy":        {"bench", "--era", "new", "x"},
		"use text, json":          {"bench", "--format", "xml", "x"},
		"NAME=VALUE":              {"bench", "--env", "KEY", "x"},
		"one name per target":     {"bench", "--name", "a", "--name", "b", "x"},
		"bench --help":            {"bench", "--nope"},
		"needs a live server":     {"bench", "tools.json"},
		"must be a JSON object":   {"tokens", "--call", "add=[1]", "x"},
		"no such file":            {"tokens", "absent.json"},
		"line 2, column 12":       {"tokens", broken},
		"absent.yaml: no such":    {"suite", "absent.yaml"},
		"not a run record":        {"report", testenv.Write(t, t.TempDir(), "x.json", "{}")},
		"upgrade mcpfine":         {"report", testenv.Write(t, t.TempDir(), "x.json", `{"format": 99, "targets": 1}`)},
		"needs a writable folder": {"bench", "--out", filepath.Join(broken, "below"), "x"},
	} {
		e2e.Run(t, 2, args...).Shows(want)
	}
}
