package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mount %s: %w", strings.TrimPrefix(target, newRoot), err)
	}
	return nil
}

func makeFolders(paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, os.Mkdir(path, 0o755))
	}
	return err
}

// makeFolderLike creates a folder with the original's mode and, if permitted, its owner.
func makeFolderLike(path string, original fs.FileInfo) error {
	stat := original.Sys().(*syscall.Stat_t)
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	return os.Chmod(path, original.Mode())
}

func makeReadOnly(target string) error {
	return unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// bindReadOnly bind-mounts a path of the old root, read-only, at the same path in the new root.
func bindReadOnly(path string) error {
	if err := mount(oldRoot+path, newRoot+path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	err := makeReadOnly(newRoot + path)
	if err != nil {
		_ = unix.Unmount(newRoot+path, unix.MNT_DETACH)
	}
	return err
}

func bindFile(path string) error {
	if err := unix.Mknod(newRoot+path, unix.S_IFREG, 0); err != nil {
		return err
	}
	return bindReadOnly(path)
}

// mountDevices creates a /dev with only stateless devices such as null, plus private terminals and shared memory.
func mountDevices() error {
	const dev = newRoot + "/dev"
	err := makeFolders(dev, dev+"/pts", dev+"/shm")
	for _, name := range []string{"null", "zero", "full", "random", "urandom"} {
		err = errors.Join(err, bindFile("/dev/"+name))
	}
	links := map[string]string{
		"fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2", "ptmx": "pts/ptmx",
	}
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, dev+"/"+name))
	}
	return errors.Join(err, mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666"))
}

// mountKernelFiles provides /proc and /sys. Both are read-only, since root could change the machine's settings through them.
func mountKernelFiles() error {
	return inOrder(
		func() error { return makeFolders(newRoot+"/proc", newRoot+"/sys") },
		func() error {
			return mount("proc", newRoot+"/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
		},
		// Forbid nested user namespaces, in which the program could mount a writable view of the user's cgroup.
		func() error { return os.WriteFile(newRoot+"/proc/sys/user/max_user_namespaces", []byte("0"), 0) },
		func() error { return makeReadOnly(newRoot + "/proc") },
		func() error { return bindReadOnly("/sys") },
	)
}
