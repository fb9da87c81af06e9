package login

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
)

// stored is the content of one login file.
type stored struct {
	URL          string `json:"url"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitzero"`
	// TokenURL and AuthStyle are for refreshing. They are empty for client credentials, which are simply sent again.
	TokenURL  string           `json:"token_url,omitzero"`
	AuthStyle oauth2.AuthStyle `json:"auth_style,omitzero"`

	// Credentials are only sent to Issuer, and tokens only to ResourceURL. Files written by the second release have no issuer,
	// and no resource if they contain client credentials.
	Issuer      string `json:"issuer,omitzero"`
	ResourceURL string `json:"resource,omitzero"`
	// Scopes are the scopes that were requested. WantedScopes are the scopes that the server has since reported as missing.
	Scopes       []string `json:"scopes,omitempty"`
	WantedScopes []string `json:"wanted_scopes,omitempty"`

	Token  *oauth2.Token `json:"token"`
	Issued time.Time     `json:"issued"`
}

func (s *stored) secrets() []string {
	if s.Token == nil {
		return []string{s.ClientSecret}
	}
	return []string{s.ClientSecret, s.Token.AccessToken, s.Token.RefreshToken}
}

// fileOf returns the path of the login file for an endpoint. It is not in the cache folder, which CI systems copy and share.
func fileOf(address string) (string, error) {
	endpoint, err := url.Parse(address)
	if err != nil {
		return "", errors.New("the URL is not of the form https://host/path")
	}
	dir := os.Getenv("MCPFINE_LOGINS")
	if dir == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("%w; set MCPFINE_LOGINS to a folder where mcpfine can store logins", err)
		}
		dir = filepath.Join(config, "mcpfine", "logins")
	}
	host := strings.ToLower(endpoint.Host)
	if endpoint.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	name := fmt.Sprintf("%s://%s%s?%s", endpoint.Scheme, host, strings.TrimSuffix(endpoint.EscapedPath(), "/"), endpoint.RawQuery)
	return filepath.Join(dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(name)))), nil
}

func read(path string) (*stored, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var s stored
	if json.Unmarshal(text, &s) != nil || s.Token == nil { // the error might quote a token
		return nil, errors.New("the stored login is corrupt; run 'mcpfine login URL' again")
	}
	return &s, nil
}

// write saves the login atomically, through a temporary file that only its owner can read.
func (s *stored) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.MarshalWrite(draft, s), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Logout removes the login for a URL, and reports whether there was one.
func Logout(address string) (bool, error) {
	path, err := fileOf(address)
	if err != nil {
		return false, err
	}
	_ = os.Remove(path + ".lock")
	err = os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
