name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tox:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.11
            3.12
            3.13
            3.14
            3.15
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: sudo apt-get update && sudo apt-get install -y redis-server
      - run: pip install tox tox-uv
      - run: tox run-parallel --parallel-no-spinner
      - if: always() && hashFiles('.tox/matrix.md') != ''
        run: cat .tox/matrix.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: matrix
          path: .tox/matrix.*
          include-hidden-files: true
