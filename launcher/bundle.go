package launcher

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cmp"
	"os"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// BundleSetting is one entry of a bundle's user_config.
type BundleSetting struct {
	// Defaults has at most one value, unless Multiple is true.
	Defaults                              []string
	Required, Multiple, Sensitive, IsPath bool
}

// values returns the user's values, or else the defaults. It makes paths absolute, because the server runs in another folder.
func (s BundleSetting) values(key string, settings map[string]string) []string {
	given := settings[key]
	if s.Sensitive { // lets the user keep a secret off the command line
		given = cmp.Or(given, os.Getenv(key))
	}
	if given == "" {
		return s.Defaults
	}
	values := []string{given}
	if s.Multiple {
		values = filepath.SplitList(given)
	}
	for i := 0; i < len(values) && s.IsPath; i++ {
		values[i], _ = filepath.Abs(values[i])
	}
	return values
}

var settingReference = lazy.Regexp(`\$\{user_config\.([^{}]+)\}`)

// FillBundle replaces each ${user_config.KEY} in a bundle's command and environment, as a host does. An argument that is
// only a reference to a setting with several values becomes several arguments.
func (t *Target) FillBundle(given map[string]string) {
	valuesOf := func(reference string) []string {
		key := settingReference().FindStringSubmatch(reference)[1]
		setting := t.Install.Settings[key]
		values := setting.values(key, given)
		if len(values) == 0 && setting.Required && t.Err == nil {
			t.Err = fmt.Errorf("the bundle requires the setting %s; pass --env %[1]s=VALUE", key)
		}
		return values
	}
	fill := func(text string) string {
		return settingReference().ReplaceAllStringFunc(text, func(reference string) string {
			return strings.Join(valuesOf(reference), string(filepath.ListSeparator))
		})
	}
	var argv []string
	for i, word := range t.Argv {
		if match := settingReference().FindStringSubmatch(word); i > 0 && match != nil && match[0] == word &&
			t.Install.Settings[match[1]].Multiple {
			argv = append(argv, valuesOf(word)...)
		} else {
			argv = append(argv, fill(word))
		}
	}
	t.Argv, t.Install.Direct = argv, argv
	for i, pair := range t.Env {
		t.Env[i] = fill(pair)
	}
	for key, setting := range t.Install.Settings {
		for _, value := range setting.values(key, given) {
			if setting.Sensitive {
				t.Secrets = append(t.Secrets, secret.InHeader(value)...)
			}
		}
	}
}

var (
	platforms       = map[string]string{"windows": "win32"}
	bundleReference = lazy.Regexp(`\$\{([^{}]+)\}`)
)

// BundleCommand returns a manifest's command, environment and settings, with folder variables such as ${__dirname} expanded.
// Target.FillBundle expands the user's settings later.
func BundleCommand(manifest *jsontree.Node, root string) (argv, env []string, settings map[string]BundleSetting) {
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
	settings = map[string]BundleSetting{}
	for _, node := range manifest.Get("user_config").Items() {
		setting := BundleSetting{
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
