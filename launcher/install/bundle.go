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
	j.argv, j.env, j.sensitive = startOf(manifest, root)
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

// startOf fills in what a host would. A setting of the user's becomes ${KEY}, with its default, for --env to fill.
func startOf(manifest *jsontree.Node, root string) (argv, env, sensitive []string) {
	config := manifest.Get("server", "mcp_config")
	own := config.Get("platform_overrides", cmp.Or(platforms[runtime.GOOS], runtime.GOOS))
	home, _ := os.UserHomeDir()
	places := map[string]string{
		"__dirname": root, "HOME": home, "pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
		"DESKTOP": filepath.Join(home, "Desktop"), "DOCUMENTS": filepath.Join(home, "Documents"),
		"DOWNLOADS": filepath.Join(home, "Downloads"),
	}
	withPlaces := func(text string) string {
		return bundleReference().ReplaceAllStringFunc(text, func(r string) string { return cmp.Or(places[r[2:len(r)-1]], r) })
	}
	withSettings := func(text string) string {
		return bundleReference().ReplaceAllStringFunc(withPlaces(text), func(reference string) string {
			key, isSetting := strings.CutPrefix(reference[2:len(reference)-1], "user_config.")
			setting := manifest.Get("user_config", key)
			fallback := cmp.Or(cmp.Or(setting.Get("default").Items()...), setting.Get("default"))
			switch {
			case !isSetting:
				return reference
			case fallback != nil:
				return "${" + key + ":-" + withPlaces(fallback.Text) + "}"
			case setting.Get("required").Is('t'):
				return "${" + key + "}"
			}
			return "${" + key + ":-}"
		})
	}
	if command := cmp.Or(own.Get("command"), config.Get("command")).Str(); command != "" {
		argv = []string{inBundle(root, withSettings(command))}
		for _, argument := range cmp.Or(own.Get("args"), config.Get("args")).Items() {
			argv = append(argv, inBundle(root, withSettings(argument.Str())))
		}
	}
	for _, pair := range slices.Concat(config.Get("env").Items(), own.Get("env").Items()) {
		env = append(env, pair.Key+"="+withSettings(pair.Str()))
	}
	for _, setting := range manifest.Get("user_config").Items() {
		if setting.Get("sensitive").Is('t') {
			sensitive = append(sensitive, withSettings("${user_config."+setting.Key+"}"))
		}
	}
	return argv, env, sensitive
}

// inBundle makes a path absolute that leads to one of the bundle's files.
func inBundle(root, word string) string {
	if info, err := os.Stat(filepath.Join(root, word)); err == nil && !info.IsDir() && strings.ContainsAny(word, "/.") {
		return filepath.Join(root, word)
	}
	return word
}
