package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// Variable is an environment variable that a project's files ask for.
type Variable struct {
	Name string
	// Fallback is used if the variable is not set. It is a placeholder, or an ordinary default from the project's files.
	Fallback string
	// Source is the file that asks for the variable.
	Source string
}

// Reference returns the variable as a suite file writes it.
func (v Variable) Reference() string { return "${" + v.Name + ":-" + v.Fallback + "}" }

var variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)

func (s *Server) add(v Variable) {
	if variableName().MatchString(v.Name) && !slices.ContainsFunc(s.Variables, func(other Variable) bool { return other.Name == v.Name }) {
		s.Variables = append(s.Variables, v)
	}
}

// require adds a variable that the user is expected to set. example is the value that the project suggests, if any.
func (s *Server) require(name, example, source string) {
	s.add(Variable{Name: name, Fallback: placeholderFor(name, example), Source: source})
}

// preset adds a variable for which the project has a value. A value that may be a secret is never copied.
func (s *Server) preset(name, value, source string) {
	if len(secret.InSetting(name, value)) > 0 || strings.ContainsAny(value, "{}") {
		s.require(name, value, source)
		return
	}
	s.add(Variable{Name: name, Fallback: value, Source: source})
}

var (
	// plainSetting matches values such as us-east-1, readOnly, 300000 and repos,issues.
	plainSetting = lazy.Regexp(`^([A-Za-z][a-z]{0,13}([A-Z][a-z]{2,13})?|\d{1,7})([,_ -]([a-z]{1,14}|\d{1,2}))*$`)
	accountName  = lazy.Regexp(`(?i)login|user|account|pin$`)
)

// Given returns a variable for a value that the user typed. The value only becomes the fallback if it is evidently not a secret.
func Given(name, value string) Variable {
	isPlain := secret.IsOrdinary(value) || plainSetting().MatchString(value)
	if isPlain && len(secret.InSetting(name, value)) == 0 && !accountName().MatchString(name) {
		return Variable{Name: name, Fallback: value}
	}
	return Variable{Name: name, Fallback: placeholderFor(name, value)}
}

var (
	urlScheme = lazy.Regexp(`^[a-z][a-z0-9+]*://`)
	urlName   = lazy.Regexp(`(?i)(url|uri|endpoint)$`)
	hostName  = lazy.Regexp(`(?i)(host|hostname|domain)$`)
	emailName = lazy.Regexp(`(?i)e?mail$`)
)

// placeholderFor returns an obviously fake value in the form that a setting needs, because servers often validate URLs and
// addresses at startup. It copies nothing from the example except a URL's scheme.
func placeholderFor(name, example string) string {
	const host = launcher.Placeholder + ".example.com"
	switch scheme := urlScheme().FindString(example); {
	case scheme != "" || urlName().MatchString(name):
		return cmp.Or(scheme, "https://") + host
	case strings.Contains(example, "@") || emailName().MatchString(name):
		return launcher.Placeholder + "@example.com"
	case hostName().MatchString(name):
		return host
	}
	return launcher.Placeholder
}

var (
	exampleFiles = []string{".env.example", ".env.sample", ".env.template", "env.example", "example.env"}
	// assignment matches a line that is not commented out. Its groups are the name, the value and any comment after it.
	assignment = lazy.Regexp(`^\s*(?:export\s+)?(\w+)\s*=\s*(.*?)\s*((?:^|\s)#.*)?$`)
	// toBeFilledIn matches the example values that authors use to mean "put yours here".
	toBeFilledIn = lazy.Regexp(`(?i)(^|[^a-z])(your|here|xxx+|example|change.?me|replace.(me|this|with)|placeholder|todo)([^a-z]|$)|` +
		`<.*>|\.\.\.`)
	// identifying matches the names of settings that identify an account or a service, and so have no usable default.
	identifying        = lazy.Regexp(`(?i)(url|uri|endpoint|host|domain|user|username|email|_id)$`)
	optionalOrRequired = lazy.Regexp(`(?i)\b(optional|required)\b`)
	// notForTheServer matches settings whose placeholder would change how the server or its runtime starts.
	notForTheServer = lazy.Regexp(`(?i)proxy|(path|file|dir|port)$|^(node|python)`)
)

// addExampleVariables adds the variables that .env.example asks the user to fill in. It skips the ones that have a usable value,
// such as PORT=3000, and the ones whose comment calls them optional.
func (s *Server) addExampleVariables() error {
	i := slices.IndexFunc(exampleFiles, func(name string) bool { return paths.Exists(s.Dir, name) })
	if i < 0 {
		return nil
	}
	text, err := textfile.Read(filepath.Join(s.Dir, exampleFiles[i]))
	if err != nil {
		return fmt.Errorf("cannot read the project's settings: %w", err)
	}
	comment := ""
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		match := assignment().FindStringSubmatch(line)
		if match == nil {
			comment = line
			continue
		}
		name, value := match[1], strings.Trim(match[2], `"'`)
		needsAValue := secret.IsName(name) || toBeFilledIn().MatchString(value) || value == "" && identifying().MatchString(name)
		isSwitch := slices.Contains([]string{"true", "false", "0", "1"}, strings.ToLower(value))
		isOptional := strings.EqualFold(optionalOrRequired().FindString(match[3]+comment), "optional")
		if needsAValue && !isSwitch && !notForTheServer().MatchString(name) && !isOptional {
			s.require(name, value, exampleFiles[i])
		}
	}
	return nil
}
