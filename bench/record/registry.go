package record

// Registry counts the servers in a registry, each at its latest version.
type Registry struct {
	Source string `json:"source"`
	// Complete is false if the download stopped early, and Problem then says why. The counts cover only the pages that were read.
	Complete bool   `json:"complete"`
	Problem  string `json:"problem,omitzero"`
	Pages    int    `json:"pages"`
	Servers  int    `json:"servers"`
	// ByInstall counts servers. The other three maps count packages and remotes, and a server can have several of each.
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
