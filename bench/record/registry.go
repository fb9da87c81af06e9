package record

// Registry is a tally of the servers in a registry, each at its latest version.
type Registry struct {
	Source string `json:"source"`
	// Complete is false if the crawl broke off, and Problem then says why. The counts are of what was read.
	Complete bool   `json:"complete"`
	Problem  string `json:"problem,omitzero"`
	Pages    int    `json:"pages"`
	Servers  int    `json:"servers"`
	// ByInstall counts servers. The other three count entries, of which a server may have several.
	ByInstall           map[string]int `json:"by_install"`
	PackagesByRegistry  map[string]int `json:"packages_by_registry"`
	PackagesByTransport map[string]int `json:"packages_by_transport"`
	RemotesByTransport  map[string]int `json:"remotes_by_transport"`
}

// The keys of Registry.ByInstall.
const (
	PackagesOnly = "packages only"
	RemotesOnly  = "remotes only"
	Both         = "both"
	Neither      = "neither"
)
