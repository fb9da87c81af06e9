// Package deno describes servers that run on Deno with packages from npm.
package deno

import "github.com/mcpfine/mcpfine/launcher/server/node"

// Runtime implements server.Runtime. Its projects are laid out as Node's are.
type Runtime struct{ node.Runtime }

// Name is "deno".
func (Runtime) Name() string { return "deno" }

// Runs accepts "deno".
func (Runtime) Runs(program string) bool { return program == "deno" }

// TakesHooks is false, because the hooks need Node's module loader and inspector.
func (Runtime) TakesHooks() bool { return false }

// Entry is the script after the subcommand.
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	return node.Script(args, []string{"-c", "--config", "--import-map", "--lock", "--cert"}, find)
}
