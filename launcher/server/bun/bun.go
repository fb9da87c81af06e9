// Package bun describes servers that run on Bun.
package bun

import "github.com/mcpfine/mcpfine/launcher/server/node"

// Runtime implements server.Runtime. Bun projects have the same layout as Node projects.
type Runtime struct{ node.Runtime }

// Name returns "bun".
func (Runtime) Name() string { return "bun" }

// Runs reports whether the program is bun.
func (Runtime) Runs(program string) bool { return program == "bun" }

// TakesHooks returns false, because the hooks need V8.
func (Runtime) TakesHooks() bool { return false }

// Entry returns the script, which may follow "run".
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	return node.Script(args, []string{"-r", "--preload", "--require", "--import", "--env-file", "--cwd", "--tsconfig-override"}, find)
}
