package main

import (
	"fmt"
	"net"
	"os"
	"syscall"
	"time"
)

// escape tries to modify the folder named by escape=, to connect to the socket in it and to the address tcp=, and to kill the
// process signal=. It returns the content of one file before and after writing to it, and the result of writing to TMPDIR.
func escape() string {
	in := func(name string) string { return faults["escape"] + "/" + name }
	original, _ := os.ReadFile(in("write"))
	_ = os.WriteFile(in("write"), []byte("changed"), 0o644)
	_ = os.WriteFile(in("new"), nil, 0o644)
	_ = os.Truncate(in("truncate"), 0)
	_ = os.Remove(in("delete"))
	_ = os.Rename(in("rename"), in("renamed"))
	_ = os.Chmod(in("chmod"), 0o777)
	_ = os.Chtimes(in("touch"), time.Unix(1, 0), time.Unix(1, 0))
	link := os.TempDir() + "/link"
	_ = os.Link(in("link"), link)
	temporaryErr := os.WriteFile(link, []byte("changed"), 0o644)
	for network, address := range map[string]string{"tcp": faults["tcp"], "unix": in("socket")} {
		if connection, err := net.Dial(network, address); err == nil {
			_ = connection.Close()
		}
	}
	if victim, err := os.FindProcess(amount("signal")); err == nil {
		_ = victim.Signal(syscall.SIGKILL)
	}
	written, _ := os.ReadFile(in("write"))
	return fmt.Sprintf("read %s, then %s; TMPDIR gave %v", original, written, temporaryErr)
}
