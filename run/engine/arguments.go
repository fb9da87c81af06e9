package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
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
	case entry.Ready != nil:
		return append(words, "--config", e.plan.Config, "--server", entry.Ready.Name)
	case entry.Package != "":
		return append(words, launcher.Join(append([]string{entry.Package}, entry.Args...)))
	case len(entry.Command) > 0:
		return append(words, launcher.Join(slices.Concat(entry.Command, entry.Args)))
	}
	return append(words, entry.URL+entry.Saved+entry.Project)
}

// ordinaryValue matches values that are evidently settings: a small number, lowercase words, a path or a URL.
var ordinaryValue = lazy.Regexp(`^(\d{1,5}|[a-z]{1,12}([-_,./][a-z]{1,12})*|[A-Z]{1,8}|(\.{0,2}/|https?://)[\w./:-]*)$`)

// maskedArguments joins the arguments of a suggested command. Ordinary values of --env and --header stay readable, so that the
// command can be pasted. Any other value is masked, because it could be a secret that mcpfine does not recognize.
func maskedArguments(words, secrets []string) string {
	masked := slices.Concat(secrets, secret.InArgs(words))
	for _, value := range secret.Typed(words) {
		if !ordinaryValue().MatchString(value) {
			masked = append(masked, value)
		}
	}
	words = slices.Clone(words)
	secret.Only(masked).Scrub(&words)
	return launcher.Join(words)
}
