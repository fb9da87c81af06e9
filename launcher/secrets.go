package launcher

import (
	"os"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/secret"
)

// setting is a variable or a header that the target was given.
type setting struct {
	name, value string
	// filledIn is true if the value stands in the target's command line or URL in place of a reference.
	filledIn bool
}

func (t *Target) note(s setting) {
	t.settings = append(slices.Clip(t.settings), s)
	t.Secrets = append(t.Secrets, secret.InSetting(s.name, s.value)...)
}

// AddEnv sets K=V pairs for the server. A value is a secret if its name or its form says so.
func (t *Target) AddEnv(pairs ...string) {
	t.Env = append(t.Env, pairs...)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.note(setting{name: name, value: value})
	}
}

// MarkSecret treats the variables and headers with these names as secrets, also those that the server only inherits.
func (t *Target) MarkSecret(names ...string) {
	for _, name := range names {
		t.Secrets = append(t.Secrets, secret.InHeader(os.Getenv(name))...)
		for _, s := range t.settings {
			if strings.EqualFold(s.name, name) {
				t.Secrets = append(t.Secrets, secret.InHeader(s.value)...)
			}
		}
	}
}

// AllSecrets lists every value that must not appear in output about the target.
func (t *Target) AllSecrets() []string {
	secrets := slices.Concat(t.Secrets, secret.InArgs(t.Argv))
	if t.Login != nil {
		secrets = append(secrets, t.Login.Secrets()...)
	}
	return secrets
}

// Masked is String without any value that came from a variable, secret or not: the user did not type it there.
func (t *Target) Masked() string {
	hidden := slices.Concat(t.AllSecrets(), secret.Typed(t.Argv))
	for _, s := range t.settings {
		if s.filledIn {
			hidden = append(hidden, s.value)
		}
	}
	return secret.Only(hidden).Text(t.String())
}
