//go:build !amd64 && !arm64

package supervisor

import "errors"

func filterSystemCalls(Request) error { return errors.New("requires an x86-64 or ARM64 CPU") }
