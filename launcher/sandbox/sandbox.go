// Package sandbox runs a process tree that can read the user's files but cannot change anything.
//
// A sandboxed program has no network, cannot reach the user's Unix sockets or signal the user's processes, and exits with mcpfine.
// Its writes are discarded, or denied if the system cannot discard them. docs/sandbox.md describes the methods.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// Sandbox is a set of restrictions that were verified to work on this machine. Each program gets a fresh sandbox with them.
// A nil *Sandbox restricts nothing.
type Sandbox struct {
	method      string
	networkOnly bool
	kept        []string
	disposable  []string
	gateway     Gateway
	visitors    []Visitor
}

// New returns the strongest sandbox that works on this machine. If none works, the error explains how to enable one.
func New(ctx context.Context) (*Sandbox, error) { return findOnce(ctx, false) }

// NetworkOnly returns a sandbox that blocks only the network.
func NetworkOnly(ctx context.Context) (*Sandbox, error) { return findOnce(ctx, true) }

// found caches the sandboxes that passed their check, keyed by networkOnly.
var found sync.Map

func findOnce(ctx context.Context, networkOnly bool) (*Sandbox, error) {
	if s, ok := found.Load(networkOnly); ok {
		return s.(*Sandbox), nil
	}
	var reasons []string
	for _, method := range methods(networkOnly) {
		s := &Sandbox{method: method, networkOnly: networkOnly}
		err := s.check(ctx)
		if err == nil {
			found.Store(networkOnly, s)
			return s, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s: %s", method, strings.ReplaceAll(err.Error(), "\n", ", ")))
	}
	if len(reasons) == 0 {
		return nil, errors.New("the sandbox is available only on Linux and macOS. On Windows, run mcpfine in WSL 2")
	}
	return nil, fmt.Errorf("no sandbox works on this machine (%s). %s", strings.Join(reasons, "; "), howToEnable())
}

// Method returns "namespaces", "landlock", "seccomp" or "seatbelt".
func (s *Sandbox) Method() string { return s.method }

// ProtectsFiles reports whether the sandbox restricts writes. It is false for a nil or network-only sandbox.
func (s *Sandbox) ProtectsFiles() bool { return s != nil && !s.networkOnly }

// DiscardsWrites reports whether writes appear to succeed but are discarded. Other sandboxes that protect files deny writes.
func (s *Sandbox) DiscardsWrites() bool {
	return s.ProtectsFiles() && s.method == supervisor.Namespaces
}

// Limits completes the sentence "The server ran in the sandbox, where ...", for a failure that the sandbox may have caused.
func (s *Sandbox) Limits() string {
	if s.HasGateway() {
		return "mcpfine stands in for the network, and existing folders cannot be renamed"
	}
	if s.DiscardsWrites() {
		return "there is no network, and existing folders cannot be renamed"
	}
	return "there is no network or shared memory, writes outside TMPDIR are denied, and chmod may have no effect"
}

// Keeping returns a sandbox in which writes to these folders persist. The folders must exist when a program starts.
func (s *Sandbox) Keeping(folders ...string) *Sandbox {
	if s == nil {
		return nil
	}
	changed := *s
	changed.kept = slices.Concat(s.kept, folders)
	return &changed
}

// Allowing returns a sandbox in which writes to these temporary folders succeed. The writes are still discarded if possible.
func (s *Sandbox) Allowing(folders ...string) *Sandbox {
	if s == nil {
		return nil
	}
	changed := *s
	changed.disposable = slices.Concat(s.disposable, folders)
	return &changed
}

// Confine returns the command, set to run in the sandbox.
func (s *Sandbox) Confine(command proc.Command) proc.Command {
	if s != nil {
		command.Sandbox = &launch{Sandbox: s}
	}
	if s.HasGateway() {
		command.Env = slices.Concat(command.Env, s.gateway.Env())
	}
	return command
}
