---
name: Upstream
"on":
  schedule:
    - cron: 17 6 * * 1
  workflow_dispatch:
permissions:
  contents: read
jobs:
  status:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: make .venv/test.ready
      - name: Write the report as the run's summary
        run: .venv/bin/python scripts/upstream-status >> "$GITHUB_STEP_SUMMARY"
        env:
          GITHUB_TOKEN: ${{ github.token }}
