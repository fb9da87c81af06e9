package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"
)

type file struct {
	name       string
	content    []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// fixedModTime is the timestamp of every archived file, so that builds are reproducible.
var fixedModTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func tarball(folder string, files []file) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Size: int64(len(f.content)), Mode: int64(f.mode()), ModTime: fixedModTime}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

// zipFile compresses each file before it writes the file's header. archive/zip would otherwise put the sizes in a data descriptor after
// the content, and PyPI rejects a wheel that has one.
func zipFile(folder string, files []file) ([]byte, error) {
	const dosDate, zipVersion = (2000-1980)<<9 | 1<<5 | 1, 20 // fixedModTime, and the version that introduced Deflate
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		var deflated bytes.Buffer
		deflater, _ := flate.NewWriter(&deflated, flate.DefaultCompression) // it only fails for an invalid level
		_, _ = deflater.Write(f.content)                                    // a buffer accepts every write
		_ = deflater.Close()
		header := &zip.FileHeader{
			Name: path.Join(folder, f.name), Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(f.content),
			CreatorVersion: zipVersion, ReaderVersion: zipVersion,
			CompressedSize64: uint64(deflated.Len()), UncompressedSize64: uint64(len(f.content)),
			ModifiedDate: dosDate, // CreateRaw ignores Modified
		}
		header.SetMode(f.mode())
		entry, err := archive.CreateRaw(header)
		if err == nil {
			_, err = entry.Write(deflated.Bytes())
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// readManual returns the README, the changelog, the manual with its charts, and the shell completions.
func readManual() (files []file, err error) {
	for _, root := range []string{"README.md", "CHANGELOG.md", "docs", "results/reference", "results/survey"} {
		err = errors.Join(err, fs.WalkDir(os.DirFS("."), root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path.Ext(name) == ".go" {
				return err
			}
			content, err := os.ReadFile(name)
			files = append(files, file{name: name, content: content})
			return err
		}))
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		script, failure := output([]string{"CGO_ENABLED=0"}, "go", "run", command, "completion", shell)
		files, err = append(files, file{name: "completions/mcpfine." + shell, content: script}), errors.Join(err, failure)
	}
	return files, err
}

func (b build) archive() (name string, content []byte, err error) {
	folder := fmt.Sprintf("mcpfine_%s_%s_%s", b.version.npm, b.os, b.arch)
	files := slices.Concat([]file{{b.programName(), b.program, true}}, b.licenseFiles(""), b.manual)
	if b.os == "windows" {
		content, err = zipFile(folder, files)
		return folder + ".zip", content, err
	}
	content, err = tarball(folder, files)
	return folder + ".tar.gz", content, err
}
