package main

import (
	_ "embed"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	npmName    = "mcpfine"
	repository = "https://github.com/mcpfine/mcpfine"
	summary    = "What an MCP server costs, why, and whether a change made it worse"
	readMe     = "# mcpfine\n\n" + summary + ".\n\n    mcpfine review 'node server.js'\n\nThe manual is at " + repository + ".\n"
)

//go:embed assets/mcpfine.js
var npmScript []byte

func (p platform) npmName() string { return npmName + "-" + p.npmOS + "-" + p.npmCPU }

func npmTarball(name string, v version, own map[string]any, files ...file) ([]byte, error) {
	manifest := map[string]any{
		"name": name, "version": v.npm, "description": summary, "license": "MIT",
		"repository": map[string]string{"type": "git", "url": "git+" + repository + ".git"},
	}
	maps.Copy(manifest, own)
	text, err := json.Marshal(manifest, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	return tarball("package", append(files, file{name: "package.json", content: text}, file{name: "README.md", content: []byte(readMe)}))
}

// npmWrapper builds the main npm package, which provides the mcpfine command. Each platform's binary is an optional dependency.
// npm installs only the one that matches the machine, so no install script is needed.
func npmWrapper(v version) ([]byte, error) {
	optional := map[string]string{}
	for _, p := range platforms {
		optional[p.npmName()] = v.npm
	}
	own := map[string]any{
		"bin": map[string]string{"mcpfine": "bin/mcpfine.js"}, "optionalDependencies": optional,
		"engines": map[string]string{"node": ">=18"},
	}
	return npmTarball(npmName, v, own, file{"bin/mcpfine.js", npmScript, true}, ownLicense(""))
}

func (b build) npmPackage() (name string, content []byte, err error) {
	own := map[string]any{"os": []string{b.npmOS}, "cpu": []string{b.npmCPU}, "preferUnplugged": true}
	content, err = npmTarball(b.npmName(), b.version, own, append(b.licenseFiles(""), file{"bin/" + b.programName(), b.program, true})...)
	return b.npmName() + "-" + b.version.npm + ".tgz", content, err
}
