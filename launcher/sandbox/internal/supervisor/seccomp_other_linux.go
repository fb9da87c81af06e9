//go:build !amd64 && !arm64

package supervisor

import "errors"

func filterSystemCalls(Request) ([]byte, error) {
	return nil, errors.New("requires an x86-64 or ARM64 CPU")
}
