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

// installBundle unpacks a .mcpb file, which holds all that it needs but its runtime, and reads how its manifest starts it.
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
	j.words["dir"], j.words["entry"] = dir, filepath.Join(root, manifest.Get("server", "entry_point").Str())
	j.versions[j.Name] = j.Version
	j.argv, j.env, j.settings = startOf(manifest, root)
	switch {
	case len(j.argv) == 0:
		return errors.New("its manifest.json has no server.mcp_config.command")
	case j.argv[0] == "python": // which many systems have only as python3
		j.argv[0], _, err = in.findPython(j.ctx)
	case j.argv[0] == "uv":
		err = in.syncBundle(j, root)
	}
	return err
}

// syncBundle installs what a bundle of the type uv only declares, so that no launch waits for it.
func (in *Installer) syncBundle(j *job, root string) error {
	if err := in.findUv(j); err != nil {
		return err
	}
	j.argv[0], j.env = j.words["uv"], append(j.env, "UV_PROJECT="+root, "UV_OFFLINE=1")
	return in.fetch(j.ctx, j, root, j.words["uv"], "sync", "--no-dev")
}

func (p *Package) unpack(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // through which no chain of links leads out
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
		file, err := root.OpenFile(m.name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755) // a zip from Windows has no modes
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

// startOf reads how a manifest starts its server, and fills in the folders. The user's settings are left to Target.FillBundle.
func startOf(manifest *jsontree.Node, root string) (argv, env []string, settings map[string]launcher.BundleSetting) {
	home, _ := os.UserHomeDir()
	places := map[string]string{
		"__dirname": root, "HOME": home, "pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
		"DESKTOP": filepath.Join(home, "Desktop"), "DOCUMENTS": filepath.Join(home, "Documents"),
		"DOWNLOADS": filepath.Join(home, "Downloads"),
	}
	withPlaces := func(nodes ...*jsontree.Node) (texts []string) {
		for _, node := range nodes {
			texts = append(texts, bundleReference().ReplaceAllStringFunc(node.Text, func(reference string) string {
				return cmp.Or(places[reference[2:len(reference)-1]], reference)
			}))
		}
		return texts
	}
	config := manifest.Get("server", "mcp_config")
	overrides := config.Get("platform_overrides", cmp.Or(platforms[runtime.GOOS], runtime.GOOS))
	get := func(key string) *jsontree.Node { return cmp.Or(overrides.Get(key), config.Get(key)) }
	if get("command").Str() != "" {
		argv = slices.Concat(withPlaces(get("command")), withPlaces(get("args").Items()...))
		if paths.Exists(root, argv[0]) && strings.ContainsAny(argv[0], "/.") {
			argv[0] = filepath.Join(root, argv[0])
		}
	} else if manifest.Get("server", "type").Str() == "uv" {
		argv = []string{"uv", "run", manifest.Get("server", "entry_point").Str()}
	}
	for _, pair := range get("env").Items() {
		env = append(env, pair.Key+"="+withPlaces(pair)[0])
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
			setting.Defaults = withPlaces(given.Items()...)
		case given != nil && !given.Is('n'):
			setting.Defaults = withPlaces(given)
		}
		settings[node.Key] = setting
	}
	return argv, env, settings
}
