// Package deno describes servers that run on Deno with packages from npm.
package deno

import "github.com/mcpfine/mcpfine/launcher/server/node"

// Runtime implements server.Runtime. Deno projects have the same layout as Node projects.
type Runtime struct{ node.Runtime }

// Name returns "deno".
func (Runtime) Name() string { return "deno" }

// Runs reports whether the program is deno.
func (Runtime) Runs(program string) bool { return program == "deno" }

// TakesHooks returns false, because the hooks need Node's module loader and inspector.
func (Runtime) TakesHooks() bool { return false }

// Entry returns the script, which may follow "run".
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	return node.Script(args, []string{"-c", "--config", "--import-map", "--lock", "--cert"}, find)
}
