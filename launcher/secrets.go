package launcher

import (
	"os"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/secret"
)

// setting is an environment variable or a header of the target.
type setting struct {
	name, value string
	// filledIn is true if the value replaced a variable reference, as in the target's command line or URL.
	filledIn bool
}

func (t *Target) addSetting(s setting) {
	t.settings = append(slices.Clip(t.settings), s)
	t.Secrets = append(t.Secrets, secret.InSetting(s.name, s.value)...)
}

// AddEnv adds K=V pairs to the server's environment. A value is masked if its name or format looks like a secret.
func (t *Target) AddEnv(pairs ...string) {
	t.Env = append(t.Env, pairs...)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.addSetting(setting{name: name, value: value})
	}
}

// MarkSecret treats the variables and headers with these names as secrets, including variables that the server inherits.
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

// Masked is like String, but masks secrets and every value that was expanded from a variable, since the user did not type it.
func (t *Target) Masked() string {
	hidden := slices.Concat(t.AllSecrets(), secret.Typed(t.Argv))
	for _, s := range t.settings {
		if s.filledIn {
			hidden = append(hidden, s.value)
		}
	}
	return secret.Only(hidden).Text(t.String())
}
