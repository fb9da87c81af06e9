package launcher

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// Release is one published version.
type Release struct {
	Version string
	Date    time.Time
}

var stableVersion = lazy.Regexp(`^\d+(\.\d+)*(\.post\d+)?$`)

// Releases lists a package's versions in the order of their publication, without prereleases and withdrawn ones.
func (in *Installer) Releases(ctx context.Context, p *Package) (releases []Release, err error) {
	const patience = 2 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the registry did not answer"))
	defer cancel()
	list := in.pypiDates
	if p.Ecosystem == NPM {
		list = in.npmDates
	}
	dates, err := list(ctx, (&job{Package: p}).bareName())
	if err != nil {
		return nil, fmt.Errorf("the versions of %s could not be listed; check the name and the network: %w", p.Name, err)
	}
	for version, date := range dates {
		if stableVersion().MatchString(version) {
			releases = append(releases, Release{version, date.UTC()})
		}
	}
	slices.SortFunc(releases, func(a, b Release) int { return cmp.Or(a.Date.Compare(b.Date), strings.Compare(a.Version, b.Version)) })
	return releases, nil
}

func (in *Installer) npmDates(ctx context.Context, name string) (map[string]time.Time, error) {
	text, err := in.run(ctx, "", "npm", "view", "--json", "--", name, "name", "versions", "time")
	if err != nil {
		return nil, err
	}
	view, err := jsontree.Parse([]byte(text))
	dates, versions := map[string]time.Time{}, view.Get("versions")
	for _, version := range append(versions.Items(), versions) { // npm gives a single version without its list
		if date, err := time.Parse(time.RFC3339, view.Get("time", version.Str()).Str()); err == nil {
			dates[version.Text] = date
		}
	}
	return dates, err
}

var versionInFileName = lazy.Regexp(`-(\d[^-]*?)(-.*\.whl|\.tar\.gz|\.zip)$`)

// printIndex has pip settle its own options, from its files and variables.
const printIndex = `from pip._internal.commands import create_command as c; print(c("install").parse_args([])[0].index_url.rstrip("/"))`

// pypiDates asks the index that pip would ask. A version's date is that of its first file.
func (in *Installer) pypiDates(ctx context.Context, name string) (map[string]time.Time, error) {
	dir, err := in.once(ctx, "pip", nil, func(ctx context.Context, dir string) error { return in.newVenv(ctx, dir, "--version") })
	if err != nil {
		return nil, err
	}
	index, err := in.run(ctx, "", inVenv(dir, "python"), "-c", printIndex)
	if err != nil {
		return nil, err
	}
	name = strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, index+"/"+name+"/", nil)
	if err != nil {
		return nil, errors.New("pip's index is no URL")
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var project struct {
		Files []struct {
			Filename string
			Yanked   any
			Uploaded time.Time `json:"upload-time"`
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&project); err != nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the index answered HTTP %d, with no list in JSON", response.StatusCode)
	}
	dates := map[string]time.Time{}
	for _, file := range project.Files {
		match := versionInFileName().FindStringSubmatch(file.Filename)
		if match == nil || file.Yanked != nil && file.Yanked != false || file.Uploaded.IsZero() {
			continue
		}
		if known, seen := dates[match[1]]; !seen || file.Uploaded.Before(known) {
			dates[match[1]] = file.Uploaded
		}
	}
	return dates, nil
}
