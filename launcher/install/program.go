package install

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// Pin resolves an npm package's tag or range to an exact version, so that the install is reused until a new version is published.
func (in *Installer) Pin(ctx context.Context, p *Package) error {
	if exactNPMVersion().MatchString(p.Version) {
		return nil
	}
	spec := p.Name + "@" + cmp.Or(p.Version, "latest")
	output, err := in.query(ctx, "npm", "view", "--json", "--", spec, "version")
	versions, _ := jsontree.Parse([]byte(output))
	if listed := versions.Items(); versions.Is('[') && len(listed) > 0 {
		versions = listed[len(listed)-1]
	}
	if err != nil || versions.Str() == "" {
		return fmt.Errorf("cannot find a version of %s in the registry; check with: npm view %[1]s version", spec)
	}
	p.Version = versions.Str()
	return nil
}

// Has reports whether a pinned host application is already installed.
func (in *Installer) Has(p *Package) bool {
	j := &job{Package: p}
	return isComplete(in.folderOf(p.Name, j.npmKey()))
}

// Node returns the real path of the node on PATH, bypassing any version manager's shim, which would need the user's home folder.
func (in *Installer) Node(ctx context.Context) (string, error) {
	return in.query(ctx, "node", "--print", "process.execPath")
}

// reportProgress reports the size of an install on disk every second, until stop is called.
func (in *Installer) reportProgress(j *job, dir string) (stop func()) {
	const megabyte = 1_000_000
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				bytes := min(folderSize(dir), j.Bytes)
				in.announcing.Lock()
				in.Progress("installing "+j.Name+" (MB)", int(bytes/megabyte), int(j.Bytes/megabyte))
				in.announcing.Unlock()
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		watching.Wait()
	}
}

func folderSize(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
