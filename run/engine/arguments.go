package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/run/plan"
)

// argumentsOf returns the arguments that select the same target, with the same connection settings, in another command.
// It returns nil if the target cannot be given on the command line.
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
	needsASuiteFile := entry.Incident != "" || entry.Dir != "" || isServed || len(entry.Headers) > 0
	if entry.Side != "" || needsASuiteFile && entry.Found == nil {
		return nil
	}
	if e.plan.Sandbox {
		words = append(words, "--sandbox")
	}
	if e.plan.NoNetwork {
		words = append(words, "--no-network")
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		if entry.Found == nil { // otherwise the next command finds the same settings
			flag("--env", name+"="+entry.Env[name])
		}
	}
	flag("--env", e.plan.Env...)
	if entry.Variant != nil {
		flag("--env", entry.Variant.Env...)
	}
	flag("--header", e.plan.Headers...)
	flag("--ca", e.plan.CA)
	flag("--secret", e.plan.Secrets...)
	flag("--bin", entry.Bin)
	flag("--transport", entry.Transport)
	flag("--era", entry.Era)
	flag("--client-capabilities", strings.Join(entry.ClientCapabilities, ","))
	if entry.Timeout != 0 {
		flag("--timeout", entry.Timeout.String())
	}
	if e.plan.MaxMessage != 0 {
		flag("--max-message", strconv.Itoa(e.plan.MaxMessage)+"B")
	}
	if !target.Direct {
		flag("--launchers", target.Launcher)
	}
	switch {
	case entry.Found != nil && entry.Found.Folder == ".":
		return words
	case entry.Found != nil:
		return append(words, entry.Found.Folder)
	case entry.Ready != nil:
		return append(words, "--config", e.plan.Config, "--server", entry.Ready.Name)
	case entry.Package != "":
		return append(words, launcher.Join(append([]string{entry.Package}, entry.Args...)))
	case len(entry.Command) > 0:
		return append(words, launcher.JoinForReport(slices.Concat(entry.Command, entry.Args)...))
	}
	return append(words, entry.URL+entry.Saved+entry.Project)
}

// maskedArguments joins the arguments of a suggested command. Ordinary values of --env and --header stay readable, so that the
// command can be pasted. Any other value is masked, because it could be a secret that mcpfine does not recognize.
func maskedArguments(words, secrets []string) string {
	known := secret.Only(slices.Concat(secrets, secret.InArgs(words)))
	masked := slices.Clone(words)
	for i := range words {
		// A value is only replaced in its own argument, so that --env RUNTIME=python3 leaves the command python3 readable.
		for _, value := range secret.Typed(words[max(0, i-1) : i+1]) {
			if !secret.IsOrdinary(value) {
				masked[i] = secret.Only([]string{value}).Text(masked[i])
			}
		}
	}
	known.Scrub(&masked)
	return launcher.JoinForReport(masked...)
}
