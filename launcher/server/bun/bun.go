// Package bun describes servers that run on Bun.
package bun

import "github.com/mcpfine/mcpfine/launcher/server/node"

// Runtime implements server.Runtime. Its projects are laid out as Node's are.
type Runtime struct{ node.Runtime }

// Name is "bun".
func (Runtime) Name() string { return "bun" }

// Runs accepts "bun".
func (Runtime) Runs(program string) bool { return program == "bun" }

// TakesHooks is false, because the hooks need V8.
func (Runtime) TakesHooks() bool { return false }

// Entry is the script, with or without "run" before it.
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	return node.Script(args, []string{"-r", "--preload", "--require", "--import", "--env-file", "--cwd", "--tsconfig-override"}, find)
}
