package bench

import (
	"context"
	"crypto/x509"
	"errors"
	"os"
	"slices"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Authority returns the certificate authority that the job's server trusts when mcpfine stands in for its backend.
func (j *Job) Authority() (_ *backend.Authority, err error) {
	if j.authority == nil {
		j.authority, err = backend.NewAuthority()
	}
	return j.authority, err
}

// Release deletes the job's temporary files.
func (j *Job) Release() {
	if j.authority != nil {
		j.authority.Remove()
	}
}

// WithLiveBackend returns a copy of the job's target whose connections reach the real network through the backend that create returns.
// The server can use its files as usual. It is an error if the target is meant to have no network.
func (j *Job) WithLiveBackend(ctx context.Context, create func(*backend.Authority) *backend.Backend) (*launcher.Target, error) {
	target := *j.Target
	variables, inArguments := target.Placeholders()
	switch {
	case variables != nil || inArguments:
		return nil, errors.New("the server has placeholder settings, which are never sent to a real backend; set the real values")
	case target.Sandbox != nil:
		return nil, errors.New("the server runs without a network")
	case len(target.Argv) == 0 || target.StartsContainer():
		return nil, errors.New("the server runs in a container, or was not started by mcpfine")
	}
	authority, err := j.Authority()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.NetworkOnly(ctx)
	if err == nil {
		target.Sandbox, err = box.WithGateway(create(authority))
	}
	return &target, err
}

// BackendRoots returns the certificate authorities that the server would trust by itself: the system's, and any that its variables add.
func (j *Job) BackendRoots() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, name := range backend.TrustVariables {
		certificates, _ := os.ReadFile(proc.Getenv(slices.Concat(os.Environ(), j.Target.Env), name))
		roots.AppendCertsFromPEM(certificates)
	}
	return roots
}
