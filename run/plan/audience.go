package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// checkAudience keeps one server's credentials from being sent to the other servers in a config or suite file. It does not apply
// to URLs on the command line, or across the two files of a comparison, because the user named each of those explicitly.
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
		return fmt.Errorf("a secret in --header or --token would be sent to %d different servers; select one with --server, "+
			"or set each server's credentials in the file", len(origins))
	}
	return nil
}

// byFile merges the sources that come from the same config, and omits the targets given on the command line.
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
