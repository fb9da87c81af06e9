//go:build !linux

package proc

import (
	"errors"
	"fmt"
	"net"
	"syscall"
)

func withoutNetwork(*syscall.SysProcAttr) error {
	return errors.New("only Linux can start a program without a network")
}

// StartEnclosed is for Linux.
func StartEnclosed(Command, int) (*Process, net.Listener, error) {
	return nil, nil, fmt.Errorf("%w: only Linux has network namespaces", ErrNoEnclosure)
}
