package hostconfig

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// expand replaces variable references and a leading ~, following the host's expansion rule.
func (e *entry) expand(text string, rule hosts.Rule) string {
	if rule.Pattern != nil {
		text = rule.Pattern.ReplaceAllStringFunc(text, func(reference string) string { return e.valueOf(reference, rule) })
	}
	if rule.Tilde {
		return e.expandTilde(text)
	}
	return text
}

func (e *entry) expandTilde(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		return e.known["userHome"] + text[1:]
	}
	return text
}

func (e *entry) valueOf(reference string, rule hosts.Rule) string {
	inner := strings.Join(rule.Pattern.FindStringSubmatch(reference)[1:], "")
	if path, isFile := strings.CutPrefix(inner, "file:"); isFile {
		return e.contentOf(path)
	}
	name, value, hasValue := e.Resolve(inner, e.known)
	switch {
	case hasValue:
	case rule.Unset == hosts.Fails:
		e.ReportMissing(name)
	case rule.Unset == hosts.StaysAsWritten:
		return reference
	}
	return value
}

// contentOf returns the value of a {file:PATH} reference. Such files often contain keys, so the file name is checked for that.
func (e *entry) contentOf(path string) string {
	path = e.expandTilde(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.folder, path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		e.fail(fmt.Errorf("cannot read the file in a {file:...} reference: %w", err))
	}
	value := strings.TrimSpace(string(text))
	e.Secrets = append(e.Secrets, secret.InSetting(filepath.Base(path), value)...)
	return value
}
