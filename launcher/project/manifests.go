package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

// listing is the stdio package in a server.json, the file with which a server is published to the MCP registry. It names a published
// package and not a local file, so it only adds arguments and variables to a command that was found elsewhere.
type listing struct{ *jsontree.Node }

func readServerJSON(dir string) (listing, error) {
	root, err := readJSON(dir, "server.json")
	var best listing
	for _, candidate := range root.Get("packages").Items() {
		isStdio := cmp.Or(candidate.Get("transport", "type").Str(), "stdio") == "stdio"
		if isStdio && (best.Node == nil || best.field("registryType").Str() == "oci") {
			best = listing{candidate}
		}
	}
	return best, err
}

var capital = lazy.Regexp(`[A-Z]`)

// field returns a member by its camelCase name. Older versions of the format spell the same names in snake_case.
func (l listing) field(name string) *jsontree.Node {
	if found := l.Get(name); found != nil {
		return found
	}
	return l.Get(strings.ToLower(capital().ReplaceAllString(name, "_$0")))
}

// fixedValue returns the value of an argument or a variable, if the file sets one that the user does not have to fill in.
func (l listing) fixedValue() string {
	if value := l.Get("value").Str(); !strings.Contains(value, "{") {
		return value
	}
	return ""
}

func (l listing) apply(s *Server) {
	if l.Node == nil {
		return
	}
	s.usesSDK = true
	var args []string
	for _, node := range l.field("packageArguments").Items() {
		args = append(args, listing{node}.argument()...)
	}
	s.addArguments(args, "server.json")
	for _, node := range l.field("environmentVariables").Items() {
		variable, name := listing{node}, node.Get("name").Str()
		isRequired := variable.field("isRequired").Is('t')
		switch {
		case variable.fixedValue() != "":
			s.preset(name, variable.fixedValue(), "server.json")
		case isRequired && node.Get("default").Str() != "":
			s.preset(name, node.Get("default").Str(), "server.json")
		case isRequired:
			s.require(name, node.Get("placeholder").Str(), "server.json")
		}
	}
}

// argument returns the words of one package argument. It returns none for an optional argument without a fixed value.
func (l listing) argument() (words []string) {
	value, name := l.fixedValue(), l.Get("name").Str()
	if value == "" && !l.field("isRequired").Is('t') {
		return nil
	}
	if l.Get("type").Str() == "named" && name != "" {
		words = []string{name}
	}
	switch format := l.Get("format").Str(); {
	case value != "" || l.Get("default").Str() != "":
		return append(words, cmp.Or(value, l.Get("default").Str()))
	case format == "boolean" || name == "--stdio":
		return words
	case format == "filepath":
		return append(words, ".")
	}
	return append(words, placeholderFor(cmp.Or(name, l.field("valueHint").Str()), ""))
}

// addArguments appends arguments to the server's command, unless the command already has the first of them.
func (s *Server) addArguments(args []string, source string) {
	if len(args) == 0 || slices.Contains(s.Command, args[0]) {
		return
	}
	s.Command = slices.Concat(s.Command, args)
	if s.BuiltCommand != nil {
		s.BuiltCommand = slices.Concat(s.BuiltCommand, args)
	}
	s.Sources = append(s.Sources, launcher.Join(args)+" in "+source)
}

// argumentList matches the lists of arguments in a Dockerfile, or in an example of a host's config.
var argumentList = lazy.Regexp(`(?m)(?:^CMD|^ENTRYPOINT|"args":)\s*\[([^\]]*)\]`)

// selectStdio adds the argument that selects stdio, if the project's Dockerfile or README starts the server with one.
func (s *Server) selectStdio() {
	if launcher.StdioArguments(s.Command) != nil {
		return
	}
	for _, file := range []string{"Dockerfile", "README.md"} {
		for _, list := range argumentList().FindAllStringSubmatch(readText(s.Dir, file), -1) {
			words := strings.FieldsFunc(list[1], func(r rune) bool { return strings.ContainsRune("\", \t\r\n", r) })
			isAProxy := slices.ContainsFunc(words, func(word string) bool { return proxyName().MatchString(word) })
			if args := launcher.StdioArguments(words); args != nil && !isAProxy {
				s.addArguments(args, file)
				return
			}
		}
	}
}

// proxyName matches the programs that bridge transports. A stdio argument next to one of them is not meant for the server.
var proxyName = lazy.Regexp(`supergateway|mcp-proxy|mcp-remote|inspector`)

var userSetting = lazy.Regexp(`\$\{user_config\.([^{}]+)\}`)

// inBundleManifest returns the server that an MCPB manifest starts. It ignores a manifest whose entry point is not in the folder,
// because that one describes the layout of the packed bundle. The other project files then say how to start the server.
func inBundleManifest(dir string) ([]Server, error) {
	manifest, _ := readJSON(dir, "manifest.json") // many other tools use this file name
	entry := manifest.Get("server", "entry_point").Str()
	argv, env, settings := launcher.BundleCommand(manifest, ".")
	if entry == "" || len(argv) == 0 || !paths.Exists(dir, entry) {
		return nil, nil
	}
	var s Server
	switch entryAt := slices.IndexFunc(argv, func(word string) bool { return path.Clean(word) == path.Clean(entry) }); {
	case entryAt < 0:
		return nil, nil
	case strings.HasSuffix(entry, ".py") && (paths.Exists(dir, "pyproject.toml") || paths.Exists(dir, "requirements.txt")):
		s = inEnvironment(dir, "python", path.Clean(entry))
		argv = argv[entryAt+1:]
	default:
		s.Command, argv = argv[:entryAt+1:entryAt+1], argv[entryAt+1:]
		if packageJSON, _ := readJSON(dir, "package.json"); packageJSON != nil {
			s.Build, s.NotReady = nodeBuild(dir, packageJSON), whatNodeLacks(dir, entry, packageJSON)
		}
	}
	s.addArguments(bundleArguments(argv, settings), "")
	s.Sources, s.usesSDK = []string{"manifest.json"}, true
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		match := userSetting().FindStringSubmatch(value)
		switch {
		case match == nil:
			s.preset(name, value, "manifest.json")
		case len(settings[match[1]].Defaults) > 0:
			s.preset(name, strings.Replace(value, match[0], settings[match[1]].Defaults[0], 1), "manifest.json")
		case settings[match[1]].Required:
			s.require(name, "", "manifest.json")
		}
	}
	return []Server{s}, nil
}

// bundleArguments fills the user's settings in a manifest's arguments with their defaults, or else with placeholders.
func bundleArguments(args []string, settings map[string]launcher.BundleSetting) (filled []string) {
	var values []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value := ""
		switch setting := settings[key]; {
		case setting.IsPath && (setting.Required || len(setting.Defaults) > 0): // the default is often the user's Documents folder
			value = "."
		case len(setting.Defaults) > 0:
			value = setting.Defaults[0]
		case setting.Required:
			value = placeholderFor(key, "")
		}
		values = append(values, "${user_config."+key+"}", value)
	}
	for _, arg := range args {
		if word := strings.NewReplacer(values...).Replace(arg); word != "" {
			filled = append(filled, word)
		}
	}
	return filled
}
