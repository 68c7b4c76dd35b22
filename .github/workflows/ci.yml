name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Offer conda, for the tools that Ubuntu lacks
        run: echo "$CONDA/condabin" >> "$GITHUB_PATH"
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and wait for it to be healthy
        run: |
          for name in POSTGRES_PASSWORD API_KEYS GITHUB_WEBHOOK_SECRET; do echo "$name=$(openssl rand -hex 32)"; done > .env
          docker compose up --build --wait
      - if: failure()
        run: docker compose logs
