package install

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// installBundle unpacks a .mcpb file, which contains everything except the runtime, and reads the command from its manifest.
func (in *Installer) installBundle(j *job) error {
	dir, err := in.once(j.ctx, j.Name, []string{j.Ecosystem, j.digest}, func(_ context.Context, dir string) error {
		return j.unpack(filepath.Join(dir, launcher.BundleFolder))
	})
	if err != nil {
		return err
	}
	root := filepath.Join(dir, launcher.BundleFolder)
	text, err := textfile.Read(root + "/manifest.json")
	manifest, parseErr := jsontree.Parse(text)
	if err := cmp.Or(err, parseErr); err != nil {
		return err
	}
	j.placeholders["dir"], j.placeholders["entry"] = dir, filepath.Join(root, manifest.Get("server", "entry_point").Str())
	j.versions[j.Name] = j.Version
	j.argv, j.env, j.settings = bundleCommand(manifest, root)
	switch {
	case len(j.argv) == 0:
		return errors.New("the bundle's manifest.json has no server.mcp_config.command")
	case j.argv[0] == "python": // many systems have only python3
		j.argv[0], _, err = in.findPython(j.ctx)
	case j.argv[0] == "uv":
		err = in.syncBundle(j, root)
	}
	return err
}

// syncBundle installs the dependencies of a uv bundle, which declares but does not contain them, so that no launch waits for them.
func (in *Installer) syncBundle(j *job, root string) error {
	if err := in.findUv(j); err != nil {
		return err
	}
	j.argv[0], j.env = j.placeholders["uv"], append(j.env, "UV_PROJECT="+root, "UV_OFFLINE=1")
	return in.fetch(j.ctx, j, root, j.placeholders["uv"], "sync", "--no-dev")
}

func (p *Package) unpack(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // keeps symbolic links from escaping dir
	if err != nil {
		return err
	}
	defer root.Close()
	return p.eachMember(func(m member) error {
		if err := root.MkdirAll(path.Dir(m.name), 0o755); err != nil || m.mode.IsDir() {
			return err
		}
		if m.mode&fs.ModeSymlink != 0 {
			target, _ := io.ReadAll(m.content)
			return root.Symlink(string(target), m.name)
		}
		file, err := root.OpenFile(m.name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755) // a ZIP made on Windows has no permissions
		if err != nil {
			return err
		}
		_, err = io.Copy(file, m.content)
		return errors.Join(err, file.Close())
	})
}

var (
	platforms       = map[string]string{"windows": "win32"}
	bundleReference = lazy.Regexp(`\$\{([^{}]+)\}`)
)

// bundleCommand returns a manifest's command, environment and settings, with folder variables such as ${__dirname} expanded.
// Target.FillBundle expands the user's settings later.
func bundleCommand(manifest *jsontree.Node, root string) (argv, env []string, settings map[string]launcher.BundleSetting) {
	home, _ := os.UserHomeDir()
	folders := map[string]string{
		"__dirname": root, "HOME": home, "pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
		"DESKTOP": filepath.Join(home, "Desktop"), "DOCUMENTS": filepath.Join(home, "Documents"),
		"DOWNLOADS": filepath.Join(home, "Downloads"),
	}
	expandFolders := func(nodes ...*jsontree.Node) (texts []string) {
		for _, node := range nodes {
			texts = append(texts, bundleReference().ReplaceAllStringFunc(node.Text, func(reference string) string {
				return cmp.Or(folders[reference[2:len(reference)-1]], reference)
			}))
		}
		return texts
	}
	config := manifest.Get("server", "mcp_config")
	overrides := config.Get("platform_overrides", cmp.Or(platforms[runtime.GOOS], runtime.GOOS))
	get := func(key string) *jsontree.Node { return cmp.Or(overrides.Get(key), config.Get(key)) }
	if get("command").Str() != "" {
		argv = slices.Concat(expandFolders(get("command")), expandFolders(get("args").Items()...))
		if paths.Exists(root, argv[0]) && strings.ContainsAny(argv[0], "/.") {
			argv[0] = filepath.Join(root, argv[0])
		}
	} else if manifest.Get("server", "type").Str() == "uv" {
		argv = []string{"uv", "run", manifest.Get("server", "entry_point").Str()}
	}
	for _, pair := range get("env").Items() {
		env = append(env, pair.Key+"="+expandFolders(pair)[0])
	}
	settings = map[string]launcher.BundleSetting{}
	for _, node := range manifest.Get("user_config").Items() {
		setting := launcher.BundleSetting{
			Required: node.Get("required").Is('t'), Sensitive: node.Get("sensitive").Is('t'),
			Multiple: node.Get("multiple").Is('t') || node.Get("default").Is('['),
			IsPath:   node.Get("type").Str() == "directory" || node.Get("type").Str() == "file",
		}
		switch given := node.Get("default"); {
		case given.Is('['):
			setting.Defaults = expandFolders(given.Items()...)
		case given != nil && !given.Is('n'):
			setting.Defaults = expandFolders(given)
		}
		settings[node.Key] = setting
	}
	return argv, env, settings
}
