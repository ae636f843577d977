# The integration reads Home Assistant's internals, so learn of a change there before users do.
name: Next Home Assistant

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  beta:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Install the newest Home Assistant, betas included
        run: |
          uv venv --python 3.14 .venvs/next
          uv pip install --python .venvs/next 'homeassistant>=2026.12.0b0' hatchling pip
          .venvs/next/bin/python -m devtools.component_pins > "$RUNNER_TEMP/components.txt"
          uv pip install --python .venvs/next --requirement "$RUNNER_TEMP/components.txt"
      - run: scripts/test e2e
        env:
          HA_PYTHON: .venvs/next/bin/python
