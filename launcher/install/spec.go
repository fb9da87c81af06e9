package install

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
)

// specs match NAME@VERSION in each registry. They reject a name or version that starts like a flag, a path or a URL.
var specs = map[string]*regexp.Regexp{
	launcher.NPM:  regexp.MustCompile(`^((?:@\w[\w.~-]*/)?\w[\w.~-]*)(?:@([\w^~][\w.+-]*))?$`),
	launcher.PyPI: regexp.MustCompile(`^(\w[\w.-]*(?:\[[\w,-]+\])?)(?:(?:@|==)(\w[\w.+!-]*))?$`),
}

// IsPackage reports whether an argument starts with npm: or pypi:.
func IsPackage(word string) bool {
	ecosystem, _, found := strings.Cut(word, ":")
	return found && specs[ecosystem] != nil
}

// ParsePackage parses npm:NAME@VERSION, pypi:NAME@VERSION or the path of an archive. The version defaults to the latest.
func ParsePackage(spec string) (*Package, error) {
	if IsArchive(spec) {
		path, err := filepath.Abs(spec)
		return &Package{Ecosystem: archiveEcosystems[strings.ToLower(filepath.Ext(spec))], Archive: path}, err
	}
	if IsPackage(spec) {
		ecosystem, rest, _ := strings.Cut(spec, ":")
		if match := specs[ecosystem].FindStringSubmatch(rest); match != nil {
			p := &Package{Ecosystem: ecosystem, Name: match[1]}
			if match[2] != "latest" {
				p.Version = match[2]
			}
			return p, nil
		}
	}
	return nil, fmt.Errorf("%q is not a valid package; use npm:NAME@VERSION, pypi:NAME@VERSION, or a .tgz, .whl or .mcpb file", spec)
}

var exactNPMVersion = lazy.Regexp(`^v?\d+\.\d+\.\d`)

// freshness returns the part of the cache key that expires. A version that can change, such as "latest", is reinstalled each day.
// So is an archive, because its dependencies can change.
func (p *Package) freshness() string {
	if p.Archive != "" || p.Version == "" || p.Ecosystem == launcher.NPM && !exactNPMVersion().MatchString(p.Version) {
		return time.Now().Format(time.DateOnly)
	}
	return ""
}
