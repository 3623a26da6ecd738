# Copy to .github/workflows/agents.yml. docs/ci.md explains the variables and the secret.
name: Agent behaviour

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: agents-${{ github.ref }}

jobs:
  behave:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    outputs:
      reported: ${{ steps.keep.outputs.reported }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # The agent can run commands, so no token is left on disk.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          pip install -r requirements.txt
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          # Ubuntu 24.04 denies bubblewrap the user namespaces that it needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch earlier runs, for the trend
        uses: actions/cache/restore@v4
        with:
          path: .tdab/runs
          key: tdab-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tdab-

      - name: Run the scenarios
        id: run
        env:
          # A pull request is always a rehearsal, and never gets the key.
          AGENT: ${{ github.event_name != 'pull_request' && vars.TDAB_AGENT || '' }}
          ANTHROPIC_API_KEY: ${{ github.event_name != 'pull_request' && secrets.ANTHROPIC_API_KEY || '' }}
        run: |
          if [ -n "$AGENT" ]; then mode=(-D live=true -D "agent=$AGENT"); else mode=(-D live=false); fi
          behave features/ "${mode[@]}" -D "out=$RUNNER_TEMP/run" --junit --junit-directory "$RUNNER_TEMP/junit"

      - name: Keep the run
        id: keep
        if: ${{ !cancelled() }}
        run: |
          [ -f "$RUNNER_TEMP/run/summary.md" ] || exit 0 # The run was refused before it started.
          cat "$RUNNER_TEMP/run/summary.md" >> "$GITHUB_STEP_SUMMARY"
          # With `out`, .tdab/runs holds only a link to the run, which would not outlast this machine.
          for link in $(find .tdab/runs -maxdepth 1 -type l); do rm "$link"; cp -R "$RUNNER_TEMP/run" "$link"; done
          tdab clean --keep 12
          echo reported=true >> "$GITHUB_OUTPUT"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.keep.outputs.reported && github.event_name != 'pull_request' }}
        with:
          path: .tdab/runs
          key: tdab-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() && steps.keep.outputs.reported }}
        with:
          name: tdab
          path: |
            ${{ runner.temp }}/run
            ${{ runner.temp }}/junit

  # The jobs that may write run no agent and no code of the project's.
  comment:
    needs: behave
    if: ${{ !cancelled() && needs.behave.outputs.reported && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: tdab
      - run: gh pr comment "$PULL_REQUEST" --body-file run/summary.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}

  publish:
    needs: behave
    if: ${{ !cancelled() && needs.behave.outputs.reported && vars.TDAB_PAGES == 'true' && github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: tdab
      - uses: actions/upload-pages-artifact@v4
        with:
          path: run/report
      - uses: actions/deploy-pages@v4
        id: pages
