# Runs the queued tickets, each on a machine of its own. `thirdshift onboard --actions` wrote it, and it is yours to edit.
#
# Off until the repository variable THIRDSHIFT_ENABLED is `true`.
# Login and billing: Claude Code uses the secret ANTHROPIC_API_KEY, and that key's account pays, up to the budget that
# was agreed on each ticket. GitHub bills the runner's minutes.
# It also needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
name: Thirdshift

# No event that an outsider or a fork can raise. It runs only on the default branch.
on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: thirdshift

env:
  # The team's pin. `thirdshift onboard --repin` moves it. The runner must be able to read this repository.
  THIRDSHIFT: {package}

defaults:
  run:
    shell: bash
    working-directory: {dir}

jobs:
  list:
    if: vars.THIRDSHIFT_ENABLED == 'true' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch || github.ref_name)
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read
    outputs:
      tickets: ${{ steps.queue.outputs.tickets }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global "$THIRDSHIFT"
      - id: queue
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          tickets=$(thirdshift queue --json | jq --compact-output '[.ready[].key][:10]')
          echo "tickets=$tickets" >> "$GITHUB_OUTPUT"

  run:
    needs: list
    if: needs.list.outputs.tickets != '[]'
    name: Ticket ${{ matrix.ticket }}
    runs-on: ubuntu-latest
    timeout-minutes: 330
    permissions:
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    strategy:
      fail-fast: false
      max-parallel: 3
      matrix:
        ticket: ${{ fromJSON(needs.list.outputs.tickets) }}
    steps:
      # The token stays out of git's config, where the checks could read it.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install what the sandbox needs
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --yes bubblewrap socat
          # Ubuntu keeps user namespaces from ordinary programs. This machine is thrown away after the job.
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      # Add here what your checks need besides Node.
      - run: npm install --global "$THIRDSHIFT" @anthropic-ai/claude-code
      - name: Run it under the claim lock
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
          TICKET: ${{ matrix.ticket }}
        run: |
          gh auth setup-git
          thirdshift run "#$TICKET" --host claude | tee "$RUNNER_TEMP/result" ||
            grep --quiet --line-regexp 'terminal: claimed-elsewhere' "$RUNNER_TEMP/result"
      - name: Keep unfinished work
        if: failure() || cancelled()
        run: git bundle create "$RUNNER_TEMP/work.bundle" --branches --not --remotes || true
      - if: failure() || cancelled()
        uses: actions/upload-artifact@v4
        with:
          name: ticket-${{ matrix.ticket }}
          path: ${{ runner.temp }}/work.bundle
          if-no-files-found: ignore
