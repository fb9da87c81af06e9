package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// While the new root is being built, the process's root is a tmpfs with these folders.
const (
	oldRoot = "/old"
	newRoot = "/new"
	layers  = "/layers"
)

// view is the sandbox's copy-on-write view of the file system.
//
// An unprivileged user can mount an overlay only on a folder that has no mount point below it. So the ancestors of each mount
// point are recreated in memory, and each of their other subfolders gets its own overlay. An overlay also hides the user's
// Unix sockets and named pipes, because it assigns them new inodes.
type view struct {
	request Request
	// towardMounts maps each ancestor of a mount point to the names of its entries that lead to a mount point.
	towardMounts map[string][]string
	types        map[string]string // file system types, keyed by mount point
	overlays     int
}

// replaceRoot makes the view the process's root.
func replaceRoot(request Request) error {
	v, err := newView(request)
	if err != nil {
		return err
	}
	// The tmpfs can be mounted on any folder, since pivot_root moves it away again.
	const staging = "/proc"
	return inOrder(
		func() error { return mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error {
			return mount("tmpfs", staging, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "size=25%,mode=755")
		},
		func() error { return makeFolders(staging+oldRoot, staging+newRoot, staging+layers) },
		func() error { return unix.PivotRoot(staging, staging+oldRoot) },
		func() error { return mount(newRoot, newRoot, "", unix.MS_BIND, "") },
		func() error { return v.rebuild("/") },
		mountDevices,
		mountKernelFiles,
		v.mountWritable,
		func() error { return unix.Chdir(newRoot) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
	)
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func newView(request Request) (*view, error) {
	mounts, err := mountinfo.GetMounts(nil)
	v := &view{request: request, towardMounts: map[string][]string{}, types: map[string]string{}}
	for _, m := range mounts {
		v.types[m.Mountpoint] = m.FSType
		for path := m.Mountpoint; path != "/"; path = filepath.Dir(path) {
			v.towardMounts[filepath.Dir(path)] = append(v.towardMounts[filepath.Dir(path)], filepath.Base(path))
		}
	}
	return v, err
}

// rebuild recreates an ancestor of a mount point, entry by entry. It skips entries that the user cannot read.
func (v *view) rebuild(folder string) error {
	names := slices.Concat(v.towardMounts[folder], firstNames(oldRoot+folder, -1))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		path := filepath.Join(folder, name)
		isAutomount := v.types[path] == "autofs" && v.towardMounts[path] == nil // accessing it would trigger the mount
		if path == "/dev" || path == "/proc" || path == "/sys" || isAutomount {
			continue
		}
		if err := v.add(path); err != nil && v.isNeeded(path) {
			return err
		}
	}
	return nil
}

// isNeeded reports whether the program or its working directory is in a folder.
func (v *view) isNeeded(folder string) bool {
	return isWithin(folder, v.request.Dir) || isWithin(folder, v.request.Path)
}

func isWithin(folder, path string) bool { return strings.HasPrefix(path+"/", folder+"/") }

// add makes a file, link or folder of the old root visible in the new root.
func (v *view) add(path string) error {
	info, err := os.Lstat(oldRoot + path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return bindFile(path)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(oldRoot + path)
		return errors.Join(err, os.Symlink(target, newRoot+path))
	case !info.IsDir():
		return nil
	}
	if err := makeFolderLike(newRoot+path, info); err != nil {
		return err
	}
	switch {
	case v.towardMounts[path] != nil:
		return v.rebuild(path)
	case slices.Contains(withoutSockets, v.types[path]):
		return bindReadOnly(path)
	}
	return v.overlay(path, info)
}

// withoutSockets lists file systems that cannot contain a live socket, so a read-only mount is enough. FAT cannot be overlaid.
var withoutSockets = []string{"squashfs", "erofs", "iso9660", "vfat", "exfat"}

func firstNames(folder string, count int) []string {
	file, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(count)
	return names
}

func (v *view) overlay(folder string, info fs.FileInfo) error {
	v.overlays++
	upper := filepath.Join(layers, strconv.Itoa(v.overlays))
	// Naming the lower folder as "." avoids having to escape its path in the options.
	if err := errors.Join(unix.Chdir(oldRoot+folder), makeFolderLike(upper, info), makeFolders(upper+".work")); err != nil {
		return err
	}
	for _, expected := range v.request.Expected {
		if isWithin(folder, expected) {
			copyFoldersUp(folder, expected, upper)
		}
	}
	options := fmt.Sprintf("lowerdir=.,upperdir=%s,workdir=%[1]s.work,userxattr", upper)
	return mount("overlay", newRoot+folder, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
}

// copyFoldersUp creates a path's folders in an overlay's upper layer. The kernel would do this on the first write, but it cannot
// copy a folder that another user owns, such as /var/tmp.
func copyFoldersUp(top, path, upper string) {
	if path == top {
		return
	}
	copyFoldersUp(top, filepath.Dir(path), upper)
	if info, err := os.Lstat(oldRoot + path); err == nil && info.IsDir() {
		_ = makeFolderLike(upper+strings.TrimPrefix(path, top), info)
	}
}

func (v *view) mountWritable() error {
	for _, folder := range v.request.Writable {
		if err := os.MkdirAll(newRoot+folder, 0o700); err != nil {
			return err
		}
		if err := mount(oldRoot+folder, newRoot+folder, "", unix.MS_BIND, ""); err != nil {
			return err
		}
	}
	return nil
}
