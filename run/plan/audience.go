package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// checkAudience keeps one server's credentials from the others of a config or a suite file. URLs that were typed are
// each named by the user, and so are the two files of a comparison.
func checkAudience(o bench.Options, source Source) error {
	isSecret := func(header string) bool {
		name, value, _ := strings.Cut(header, ":")
		isNamed := func(secretName string) bool { return strings.EqualFold(secretName, strings.TrimSpace(name)) }
		return len(secret.InSetting(strings.TrimSpace(name), strings.TrimSpace(value))) > 0 || slices.ContainsFunc(o.Secrets, isNamed)
	}
	if len(o.Tokens) == 0 && !slices.ContainsFunc(o.Headers, isSecret) {
		return nil
	}
	var origins []string
	for _, e := range source.Entries {
		address := e.URL
		if e.Ready != nil {
			address = e.Ready.URL
		}
		scheme, rest, _ := strings.Cut(address, "://")
		host, _, _ := strings.Cut(rest, "/")
		if origin := strings.ToLower(scheme + "://" + host); e.Kind() == KindURL && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if len(origins) > 1 {
		return fmt.Errorf("a secret in --header or --token would go to %d servers; pick one with --server, "+
			"or give each its own in the file", len(origins))
	}
	return nil
}

// byFile joins the sources that come from one config, and leaves out those that were typed.
func byFile(sources []Source) (files []Source) {
	for _, source := range sources {
		same := slices.IndexFunc(files, func(file Source) bool { return file.Config != "" && file.Config == source.Config })
		switch {
		case same >= 0:
			files[same].Entries = slices.Concat(files[same].Entries, source.Entries)
		case source.IsSuite || source.Config != "":
			files = append(files, source)
		}
	}
	return files
}
