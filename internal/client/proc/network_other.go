//go:build !linux

package proc

import (
	"errors"
	"syscall"
)

func withoutNetwork(*syscall.SysProcAttr) error {
	return errors.New("only Linux can start a program without a network")
}
