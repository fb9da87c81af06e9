package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/run/plan"
)

// argumentsOf gives the words that name a target in another command. It is nil for one that cannot be typed.
func (e *Engine) argumentsOf(entry *plan.Entry, target *launcher.Target) []string {
	var words []string
	flag := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, name, value)
			}
		}
	}
	isServed := entry.URL != "" && (entry.Package != "" || len(entry.Command) > 0)
	if entry.Incident != "" || entry.Side != "" || entry.Dir != "" || isServed || len(entry.Headers) > 0 {
		return nil
	}
	if e.plan.Sandbox {
		words = append(words, "--sandbox")
	}
	if e.plan.NoNetwork {
		words = append(words, "--no-network")
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		flag("--env", name+"="+entry.Env[name])
	}
	flag("--env", e.plan.Env...)
	if entry.Variant != nil {
		flag("--env", entry.Variant.Env...)
	}
	flag("--header", e.plan.Headers...)
	flag("--ca", e.plan.CA)
	flag("--bin", entry.Bin)
	if !target.Direct {
		flag("--launchers", target.Launcher)
	}
	switch {
	case entry.Ready != nil:
		return append(words, "--config", e.plan.Config, "--server", entry.Ready.Name)
	case entry.Package != "":
		return append(words, launcher.Join(append([]string{entry.Package}, entry.Args...)))
	case len(entry.Command) > 0:
		return append(words, launcher.Join(slices.Concat(entry.Command, entry.Args)))
	}
	return append(words, entry.URL+entry.Saved+entry.Project)
}

func maskedArguments(words, secrets []string) string {
	return strings.TrimPrefix(commandLine(words, secrets), "mcpfine ")
}
