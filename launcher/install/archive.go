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

// archiveEcosystems go by a file's ending.
var archiveEcosystems = map[string]string{".tgz": launcher.NPM, ".whl": launcher.PyPI, ".mcpb": launcher.MCPB}

// IsArchive reports whether a word names a package's file.
func IsArchive(word string) bool {
	return archiveEcosystems[strings.ToLower(filepath.Ext(word))] != "" && !strings.Contains(word, "://") && !IsPackage(word)
}

// An archive may unpack to no more than this.
const (
	maxUnpackedBytes = 2e9
	maxUnpackedFiles = 200_000
	maxManifestBytes = 16 << 20
)

// member is one entry of an archive. A link's content is where it leads.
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
			_, err = io.Copy(io.Discard, io.LimitReader(unzipped, 1<<20)) // which checks the sum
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

// refusal is an archive that can be read, and that must not be unpacked.
type refusal string

func (r refusal) Error() string { return string(r) }

// eachMember reads the whole archive, and stops at the first entry that escapes its folder or passes a limit.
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
	files, room := 0, &io.LimitedReader{N: maxUnpackedBytes + 1}
	err = each(file, func(m member) error {
		files++
		m.name, room.R = path.Clean(strings.ReplaceAll(m.name, `\`, "/")), m.content
		m.content = room
		if err := checkPlace(&m); err != nil {
			return err
		}
		err := visit(m)
		_, restErr := io.Copy(io.Discard, room)
		if room.N == 0 || files > maxUnpackedFiles {
			return refusal(fmt.Sprintf("it unpacks to more than %s or %s files", show.Bytes(maxUnpackedBytes),
				show.Count(maxUnpackedFiles)))
		}
		return cmp.Or(err, restErr)
	})
	if _, isRefused := errors.AsType[refusal](err); isRefused {
		return fmt.Errorf("%s is refused: %w", filepath.Base(p.Archive), err)
	}
	if failure, isOfTheDisk := errors.AsType[*fs.PathError](err); isOfTheDisk {
		return fmt.Errorf("cannot unpack %s: %w", filepath.Base(p.Archive), failure)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged, or no archive of its kind (%w); pack it again", filepath.Base(p.Archive), err)
	}
	return nil
}

func checkPlace(m *member) error {
	places := []string{m.name}
	if m.mode&fs.ModeSymlink != 0 {
		const longestPath = 4096
		target, _ := io.ReadAll(io.LimitReader(m.content, longestPath))
		if len(target) == longestPath {
			return refusal(fmt.Sprintf("its link %q leads to a path that is too long", show.Clip(m.name, 100)))
		}
		m.content = bytes.NewReader(target)
		places = append(places, path.Join(path.Dir(m.name), string(target)), strings.ReplaceAll(path.Clean(string(target)), "..", "up"))
	}
	if slices.ContainsFunc(places, func(place string) bool { return !filepath.IsLocal(place) }) {
		return refusal(fmt.Sprintf("its entry %q leads out of its folder", show.Clip(m.name, 100)))
	}
	return nil
}

// manifests match the file that names each kind of package.
var manifests = map[string]string{launcher.NPM: "*/package.json", launcher.PyPI: "*.dist-info/METADATA", launcher.MCPB: "manifest.json"}

// Inspect checks an archive from end to end, and takes the package's name and version from it. For any other package it does nothing.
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
		return fmt.Errorf("%s has no %s with a name and a version; make it with npm pack, a wheel's build or mcpb pack",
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
