VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PACKAGES ?= ./...
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
SEED ?= 0
ACTIONS ?= 20000
KILLS ?= 10
FUZZTIME ?= 30s
RACE_TESTS ?= Contract|Simultaneous|Chaos|Neighbours|TwoReplicas|TestGate|Storm

BUILT = LABELTRAIL_BINARY="$$PWD/bin/labeltrail"

.PHONY: build run install dist test race lint soak fuzz bench

# bin/labeltrail, a static binary.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/labeltrail ./cmd/labeltrail

# The demo. Pass it flags with: make run ARGS=--exit
run: build
	@scripts/install.sh postgresql
	bin/labeltrail demo $(ARGS)

# The binary and its shell completions, under PREFIX.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/labeltrail "$(DESTDIR)$(PREFIX)/bin/labeltrail"
	scripts/completions.sh bin/labeltrail "$(DESTDIR)$(PREFIX)/share"

# An archive for each of PLATFORMS, and their checksums, in dist/.
dist: build
	scripts/dist.sh "$(VERSION)" $(PLATFORMS)

# Every test. Narrow it with: make test PACKAGES=./internal/store ARGS='-run Views'
test: build
	@$(BUILT) scripts/test.sh $(PACKAGES) $(ARGS)

# The tests of concurrent work, against a binary that is itself built with the race detector.
race:
	go build -race -o bin/labeltrail-race ./cmd/labeltrail
	@LABELTRAIL_BINARY="$$PWD/bin/labeltrail-race" scripts/test.sh ./e2e -run '$(RACE_TESTS)'

lint:
	@scripts/install.sh golangci-lint
	@files=$$(gofmt -l .) && [ -z "$$files" ] || { echo "gofmt -w is needed for: $$files" >&2; exit 1; }
	go vet -tags bench,soak $(PACKAGES)
	"$$(scripts/install.sh --path golangci-lint)" run $(PACKAGES)

# Replicas under faults, beside a mirror. SEED=0 draws a scenario.
soak: build
	@scripts/install.sh postgresql valkey
	$(BUILT) go test -tags soak -count=1 -run TestSoak -v -timeout 0 ./soak -seed $(SEED) -actions $(ACTIONS) -kills $(KILLS)

# Every fuzz target of PACKAGES, for FUZZTIME each.
fuzz:
	@scripts/fuzz.sh $(FUZZTIME) $(PACKAGES)

# The benchmarks. Narrow them with: make bench ARGS='-run TestBenchBackfill'
bench: build
	@scripts/install.sh postgresql
	$(BUILT) go test -tags bench -count=1 -run TestBench -v -timeout 0 ./e2e $(ARGS)
