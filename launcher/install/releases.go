package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
)

// Release is one published version.
type Release struct {
	Version string
	// Date is zero if the registry does not provide it.
	Date time.Time
}

var stableVersion = lazy.Regexp(`^\d+(\.\d+)*(\.post\d+)?$`)

// Releases lists a package's versions in ascending order, without prereleases and yanked releases. It sorts by version and not by
// date, because a fix for an old major version can be published after a newer one.
func (in *Installer) Releases(ctx context.Context, p *Package) (releases []Release, err error) {
	const timeout = 2 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errors.New("the registry did not respond"))
	defer cancel()
	list := in.pypiDates
	if p.Ecosystem == launcher.NPM {
		list = in.npmDates
	}
	dates, err := list(ctx, (&job{Package: p}).bareName())
	if err != nil {
		return nil, fmt.Errorf("cannot list the versions of %s; check the package name and the network connection: %w", p.Name, err)
	}
	for version, date := range dates {
		if stableVersion().MatchString(version) {
			releases = append(releases, Release{version, date.UTC()})
		}
	}
	slices.SortFunc(releases, func(a, b Release) int { return compareStable(a.Version, b.Version) })
	return releases, nil
}

// compareStable orders two versions that stableVersion matches.
func compareStable(a, b string) int {
	numbers := func(version string) (release []int, post int) {
		main, after, isPost := strings.Cut(version, ".post")
		for part := range strings.SplitSeq(main, ".") {
			number, _ := strconv.Atoi(part)
			release = append(release, number)
		}
		for len(release) > 0 && release[len(release)-1] == 0 { // 1.0 is 1.0.0
			release = release[:len(release)-1]
		}
		if !isPost {
			return release, -1
		}
		post, _ = strconv.Atoi(after)
		return release, post
	}
	first, firstPost := numbers(a)
	second, secondPost := numbers(b)
	return cmp.Or(slices.Compare(first, second), cmp.Compare(firstPost, secondPost), strings.Compare(a, b))
}

func (in *Installer) npmDates(ctx context.Context, name string) (map[string]time.Time, error) {
	text, err := in.run(ctx, "", "npm", "view", "--json", "--", name, "name", "versions", "time")
	if err != nil {
		return nil, err
	}
	view, err := jsontree.Parse([]byte(text))
	if view.Is('[') && len(view.Children) > 0 { // npm 12 and later print an array
		view = view.Children[len(view.Children)-1]
	}
	dates, versions := map[string]time.Time{}, view.Get("versions")
	for _, version := range append(versions.Items(), versions) { // npm prints a single version as a string, not a list
		dates[version.Str()], _ = time.Parse(time.RFC3339, view.Get("time", version.Str()).Str())
	}
	return dates, err
}

// describeReleases lists the files that pip could install. It uses pip's own finder, so pip's settings and indexes all apply.
const describeReleases = `
import json, sys
from pip._internal.commands import create_command
install = create_command("install")
options, _ = install.parse_args([])
with install.main_context():
    finder = install._build_package_finder(options, install.get_default_session(options))
    files = {c.link.filename: str(c.version) for c in finder.find_all_candidates(sys.argv[1]) if not c.link.is_yanked}
    print(json.dumps({"files": files, "indexes": finder.index_urls}))
`

// pypiDates returns the date of each version, which is the upload time of its first file if an index provides it.
func (in *Installer) pypiDates(ctx context.Context, name string) (map[string]time.Time, error) {
	dir, err := in.once(ctx, "pip", nil, func(ctx context.Context, dir string) error { return in.newVenv(ctx, dir) })
	if err != nil {
		return nil, err
	}
	name = strings.ToLower(nameSeparators().ReplaceAllString(name, "-"))
	text, err := in.run(ctx, "", inVenv(dir, "python"), "-I", "-c", describeReleases, name)
	if err != nil {
		return nil, err
	}
	var found struct {
		Files   map[string]string
		Indexes []string
	}
	if err := jsontree.Unmarshal([]byte(text), &found); err != nil || len(found.Files) == 0 {
		return nil, errors.New("pip found no release that this version of Python can install")
	}
	uploaded := map[string]time.Time{}
	for _, index := range found.Indexes {
		maps.Copy(uploaded, uploadTimes(ctx, strings.TrimSuffix(index, "/")+"/"+name+"/"))
	}
	dates := map[string]time.Time{}
	for file, version := range found.Files {
		known, date := dates[version], uploaded[file]
		if known.IsZero() || !date.IsZero() && date.Before(known) {
			dates[version] = date
		}
	}
	return dates, nil
}

var nameSeparators = lazy.Regexp(`[-_.]+`)

// uploadTimes returns the upload time of each file on a project's index page. The result is empty if the index serves only HTML.
func uploadTimes(ctx context.Context, page string) map[string]time.Time {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return nil
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var project struct {
		Files []struct {
			Filename string
			Uploaded time.Time `json:"upload-time"`
		}
	}
	listing, _ := io.ReadAll(io.LimitReader(response.Body, maxListingBytes))
	_ = jsontree.Unmarshal(listing, &project)
	times := map[string]time.Time{}
	for _, file := range project.Files {
		times[file.Filename] = file.Uploaded
	}
	return times
}

// maxListingBytes limits the size of a response from a package index.
const maxListingBytes = 128 << 20
