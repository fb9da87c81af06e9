package backend

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/scratch"
)

// Authority is a certificate authority for one run. Its key exists only in memory. Its certificate is in a temporary file, which only
// the environment of a sandboxed server points to.
type Authority struct {
	folder      *scratch.Folder
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
	// issued maps a host to its *tls.Certificate.
	issued sync.Map
}

const certificateFile = "ca.pem"

// NewAuthority creates an authority. The caller must call Remove.
func NewAuthority() (a *Authority, err error) {
	a = &Authority{}
	a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := newTemplate("mcpfine temporary CA")
	template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.certificate, err = x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	a.folder, err = scratch.New("backend")
	if err != nil {
		return nil, err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	if err := os.WriteFile(a.folder.Path(certificateFile), text, 0o644); err != nil {
		a.Remove()
		return nil, err
	}
	return a, nil
}

// Remove deletes the authority's file.
func (a *Authority) Remove() { a.folder.Remove() }

func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 0, 7)}
}

// TrustVariables has the variables with which runtimes and HTTP libraries can be told to trust a certificate.
var TrustVariables = []string{
	"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "HTTPLIB2_CA_CERTS",
	"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "DENO_CERT", "GIT_SSL_CAINFO",
}

func (a *Authority) env() []string {
	env := []string{"SSL_CERT_DIR=" + a.folder.Path()}
	for _, name := range TrustVariables {
		env = append(env, name+"="+a.folder.Path(certificateFile))
	}
	return env
}

// configFor returns the TLS settings for a connection to a host and port.
func (a *Authority) configFor(destination string) *tls.Config {
	host, _, _ := net.SplitHostPort(destination)
	return &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			certificate, err := a.issue(cmp.Or(hello.ServerName, host))
			if err != nil {
				return nil, err
			}
			config := &tls.Config{Certificates: []tls.Certificate{*certificate}, SessionTicketsDisabled: true}
			if slices.Contains(hello.SupportedProtos, "h2") || slices.Contains(hello.SupportedProtos, "http/1.1") {
				config.NextProtos = []string{"h2", "http/1.1"}
			}
			return config, nil
		},
	}
}

// issue returns a certificate for a host name or an IP address.
func (a *Authority) issue(host string) (*tls.Certificate, error) {
	if certificate, isIssued := a.issued.Load(host); isIssued {
		return certificate.(*tls.Certificate), nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := newTemplate("mcpfine backend")
	template.KeyUsage, template.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	certificate := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	a.issued.Store(host, certificate)
	return certificate, nil
}
