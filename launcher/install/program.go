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

// Pin gives a package from npm the version that its tag or range stands for today, so that one install serves until that changes.
func (in *Installer) Pin(ctx context.Context, p *Package) error {
	if exactNPMVersion().MatchString(p.Version) {
		return nil
	}
	spec := p.Name + "@" + cmp.Or(p.Version, "latest")
	answer, err := in.ask(ctx, "npm", "view", "--json", "--", spec, "version")
	versions, _ := jsontree.Parse([]byte(answer))
	if listed := versions.Items(); versions.Is('[') && len(listed) > 0 {
		versions = listed[len(listed)-1]
	}
	if err != nil || versions.Str() == "" {
		return fmt.Errorf("the registry gives no version for %s; check it with: npm view %[1]s version", spec)
	}
	p.Version = versions.Str()
	return nil
}

// Has reports whether a pinned program is installed already.
func (in *Installer) Has(p *Package) bool {
	j := &job{Package: p}
	return isComplete(in.folderOf(p.Name, j.npmKey()))
}

// Node is the path of the program that node on PATH leads to. A version manager's shim would need the user's home.
func (in *Installer) Node(ctx context.Context) (string, error) {
	return in.ask(ctx, "node", "--print", "process.execPath")
}

// watchGrowth tells how much of an install is on disk, until it is stopped.
func (in *Installer) watchGrowth(j *job, dir string) (stop func()) {
	const megabyte = 1_000_000
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				bytes := min(bytesBelow(dir), j.Bytes)
				in.announcing.Lock()
				in.Progress("installing "+j.Name+", MB", int(bytes/megabyte), int(j.Bytes/megabyte))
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

func bytesBelow(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
