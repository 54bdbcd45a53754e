name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
          - os: macos-latest
          # The real-host harness needs tmux and a POSIX shell.
          - os: windows-latest
            steps: rustfmt biome clippy tsc native boundary fresh
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install what the sandbox needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --yes bubblewrap socat
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the committed package, with no build
        run: npm start
      - name: Install Rust
        run: |
          rustup toolchain install 1.96.0 --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
          rustup default 1.96.0
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/thirdshift-dev
            ~/.cargo/registry
          key: ${{ matrix.os }}-${{ hashFiles('Cargo.lock', '.ci/tools.mjs', '.ci/test-tools.mjs') }}
          restore-keys: ${{ matrix.os }}-
      - run: npm test -- ${{ matrix.steps }}
