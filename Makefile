.PHONY: build bench bench-all test hosts lint wine targets reference survey fuzz dist clean

PACKAGES_AT_ONCE ?= 4
# The slowest packages start first, so that no core is idle at the end.
SLOWEST = ./e2e/shapes ./e2e/release ./e2e/soak ./e2e/why ./e2e/safety ./e2e/launch ./e2e/tokens ./e2e/tolerance ./e2e/smoke ./e2e/calls

# Property tests are seeded, so that failures are reproducible.
export RAPID_SEED ?= 1

build:
	CGO_ENABLED=0 go build -ldflags '-s -w' -o bin/mcpfine ./cmd/mcpfine

bench: build
	bin/mcpfine suite --out results/latest $(FLAGS)

# Adds the Rust server, every check in every variant, and cold starts, which use the network.
bench-all: build
	bin/mcpfine suite --all --cold --out results/latest $(FLAGS)

# The commands under test are built once for all packages. The tests mostly wait, so more packages run at once than there are cores.
test:
	@bin=$$(mktemp -d) && trap 'rm -rf "$$bin"' EXIT && \
	go build -o "$$bin/" ./cmd/mcpfine ./internal/testserver ./servers/go/cmd/incident && \
	MCPFINE_TEST_BINARIES=$$bin go test -timeout 18m -p $(PACKAGES_AT_ONCE) $(FLAGS) $(SLOWEST) ./e2e/... ./...

# Runs e2e/hosts with all five hosts, which take 1.5 GB of disk. "make test" uses only two hosts.
hosts:
	MCPFINE_TEST_HOSTS=all go test -count=1 -timeout 30m $(FLAGS) ./e2e/hosts

lint:
	scripts/lint.sh

# Runs the system tests of the Windows build under Wine.
wine:
	scripts/wine.sh

# Checks mcpfine's own performance targets. Run this on an idle machine.
targets:
	scripts/tools.sh targets go test -p 1 ./e2e/targets ./bench/hostrun -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 60m -v

# Replaces results/reference, and the README's table, with a fresh run.
reference: bench-all
	scripts/reference.sh

# Measures popular servers without a network, and replaces the tables and charts in results/survey.
survey: build
	scripts/survey.sh $(FLAGS)

FUZZTIME ?= 2m
fuzz:
	go test ./internal/client/wire -run '^$$' -fuzz FuzzStdio -fuzztime $(FUZZTIME)
	go test ./internal/client/wire -run '^$$' -fuzz FuzzEvents -fuzztime $(FUZZTIME)
	go test ./internal/jsontree -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)
	go test ./tokens/analyze -run '^$$' -fuzz FuzzTools -fuzztime $(FUZZTIME)
	go test ./launcher/hostconfig -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)

# Builds the archives, npm packages and wheels. Set VERSION=v1.2.3 to override the version from "git describe".
dist:
	rm -rf dist
	go run ./cmd/dist

clean:
	rm -rf bin dist results/latest
