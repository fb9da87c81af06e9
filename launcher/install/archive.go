package install

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
)

// archiveEcosystems maps file extensions to ecosystems.
var archiveEcosystems = map[string]string{".tgz": launcher.NPM, ".whl": launcher.PyPI, ".mcpb": launcher.MCPB}

// IsArchive reports whether an argument is the path of a .tgz, .whl or .mcpb file.
func IsArchive(word string) bool {
	return archiveEcosystems[strings.ToLower(filepath.Ext(word))] != "" && !strings.Contains(word, "://") && !IsPackage(word)
}

// Limits on an archive's unpacked contents.
const (
	maxUnpackedBytes = 2e9
	maxUnpackedFiles = 200_000
	maxManifestBytes = 16 << 20
)

// member is one entry of an archive. The content of a link is its target.
type member struct {
	name    string
	mode    fs.FileMode
	content io.Reader
}

func eachInTar(file *os.File, visit func(member) error) error {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, io.LimitReader(unzipped, 1<<20)) // reading to the end verifies the gzip checksum
			return err
		}
		if err != nil {
			return err
		}
		m := member{header.Name, header.FileInfo().Mode(), entries}
		if header.Linkname != "" {
			m.mode, m.content = fs.ModeSymlink, strings.NewReader(header.Linkname)
		}
		if err := visit(m); err != nil {
			return err
		}
	}
}

func eachInZip(file *os.File, visit func(member) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entries, err := zip.NewReader(file, info.Size())
	if err != nil {
		return err
	}
	for _, entry := range entries.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(member{entry.Name, entry.Mode(), content}), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

// unsafeArchiveError reports an archive that is readable but not safe to unpack.
type unsafeArchiveError string

func (r unsafeArchiveError) Error() string { return string(r) }

// eachMember calls visit for every entry. It stops at the first entry that points outside the archive or exceeds a limit.
func (p *Package) eachMember(visit func(member) error) error {
	file, err := os.Open(p.Archive)
	if err != nil {
		return err
	}
	defer file.Close()
	each := eachInZip
	if p.Ecosystem == launcher.NPM {
		each = eachInTar
	}
	files, remaining := 0, &io.LimitedReader{N: maxUnpackedBytes + 1}
	err = each(file, func(m member) error {
		files++
		m.name, remaining.R = path.Clean(strings.ReplaceAll(m.name, `\`, "/")), m.content
		m.content = remaining
		if err := checkPaths(&m); err != nil {
			return err
		}
		err := visit(m)
		_, restErr := io.Copy(io.Discard, remaining)
		if remaining.N == 0 || files > maxUnpackedFiles {
			return unsafeArchiveError(fmt.Sprintf("it unpacks to more than %s or %s files", show.Bytes(maxUnpackedBytes),
				show.Count(maxUnpackedFiles)))
		}
		return cmp.Or(err, restErr)
	})
	if _, isUnsafe := errors.AsType[unsafeArchiveError](err); isUnsafe {
		return fmt.Errorf("%s was rejected: %w", filepath.Base(p.Archive), err)
	}
	if failure, isFileError := errors.AsType[*fs.PathError](err); isFileError {
		return fmt.Errorf("cannot unpack %s: %w", filepath.Base(p.Archive), failure)
	}
	if err != nil {
		return fmt.Errorf("%s is corrupt or is not in the format that its extension indicates (%w); rebuild it",
			filepath.Base(p.Archive), err)
	}
	return nil
}

// checkPaths returns an error if an entry's path or link target is outside the folder that the archive unpacks to.
func checkPaths(m *member) error {
	places := []string{m.name}
	if m.mode&fs.ModeSymlink != 0 {
		const maxPathLength = 4096
		target, _ := io.ReadAll(io.LimitReader(m.content, maxPathLength))
		if len(target) == maxPathLength {
			return unsafeArchiveError(fmt.Sprintf("the target of the link %q is too long", show.Clip(m.name, 100)))
		}
		m.content = bytes.NewReader(target)
		places = append(places, path.Join(path.Dir(m.name), string(target)), strings.ReplaceAll(path.Clean(string(target)), "..", "up"))
	}
	if slices.ContainsFunc(places, func(place string) bool { return !filepath.IsLocal(place) }) {
		return unsafeArchiveError(fmt.Sprintf("the entry %q points outside the archive", show.Clip(m.name, 100)))
	}
	return nil
}

// manifests has the path pattern of each ecosystem's manifest, which contains the package's name and version.
var manifests = map[string]string{launcher.NPM: "*/package.json", launcher.PyPI: "*.dist-info/METADATA", launcher.MCPB: "manifest.json"}

// Inspect validates a whole archive, and reads the package's name and version from it. It does nothing for other packages.
func (p *Package) Inspect() error {
	if p.Archive == "" || p.digest != "" {
		return nil
	}
	var manifest []byte
	sum := sha256.New()
	p.sizes = map[string]int64{}
	err := p.eachMember(func(m member) (err error) {
		content := io.TeeReader(m.content, sum)
		fmt.Fprintln(sum, m.name, m.mode)
		var start []byte
		if isManifest, _ := path.Match(manifests[p.Ecosystem], m.name); isManifest {
			start, err = io.ReadAll(io.LimitReader(content, maxManifestBytes))
			manifest = start
		}
		rest, restErr := io.Copy(io.Discard, content)
		if m.mode.IsRegular() {
			p.sizes[m.name] = int64(len(start)) + rest
		}
		return cmp.Or(err, restErr)
	})
	if err != nil {
		return err
	}
	p.Name, p.Version = nameAndVersion(p.Ecosystem, manifest)
	if known := specs[p.Ecosystem]; p.Name == "" || p.Version == "" || known != nil && !known.MatchString(p.Name) {
		return fmt.Errorf("%s has no %s with a name and a version; build it with npm pack, python -m build or mcpb pack",
			filepath.Base(p.Archive), manifests[p.Ecosystem])
	}
	p.digest = hex.EncodeToString(sum.Sum(nil))
	return nil
}

func nameAndVersion(ecosystem string, manifest []byte) (name, version string) {
	if ecosystem == launcher.PyPI {
		fields, _ := textproto.NewReader(bufio.NewReader(bytes.NewReader(manifest))).ReadMIMEHeader()
		return fields.Get("Name"), fields.Get("Version")
	}
	parsed, _ := jsontree.Parse(bytes.TrimPrefix(manifest, []byte("\ufeff")))
	return parsed.Get("name").Str(), parsed.Get("version").Str()
}
