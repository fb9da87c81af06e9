// Package setup writes the files that add mcpfine to a project: mcpfine.yaml, and a CI workflow. It never overwrites a file.
package setup

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// render fills in a template. Its delimiters are << and >>, because workflows use double braces themselves.
func render(name string, data any) ([]byte, error) {
	t, err := template.New(name).Delims("<<", ">>").Funcs(template.FuncMap{"yaml": scalar}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	err = t.Execute(&text, data)
	return []byte(text.String()), err
}

// Create writes a new file, and any folders that it needs. It returns false if the file already exists.
func Create(path string, content []byte) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return false, errors.Join(err, os.Remove(path)) // a partial file would be kept by the next attempt
	}
	return true, nil
}
