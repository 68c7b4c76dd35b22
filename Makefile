VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PACKAGES ?= ./...

.PHONY: build run test lint

# bin/labeltrail, a static binary.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/labeltrail ./cmd/labeltrail

# The demo. Pass it flags with: make run ARGS=--exit
run: build
	@scripts/install.sh postgresql
	bin/labeltrail demo $(ARGS)

# Every test. Narrow it with: make test PACKAGES=./internal/store ARGS='-run Views'
test: build
	@scripts/install.sh postgresql valkey
	@scripts/install.sh chromium || echo "labeltrail: going on without a browser; the tests that need one will fail" >&2
	@LABELTRAIL_BINARY="$$PWD/bin/labeltrail" scripts/test.sh $(PACKAGES) $(ARGS)

lint:
	@scripts/install.sh golangci-lint
	@files=$$(gofmt -l .) && [ -z "$$files" ] || { echo "gofmt -w is needed for: $$files" >&2; exit 1; }
	go vet -tags bench,soak $(PACKAGES)
	"$$(scripts/install.sh --path golangci-lint)" run $(PACKAGES)
