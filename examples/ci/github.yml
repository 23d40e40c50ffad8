# Save as .github/workflows/fourfold.yml, and set the repository that holds your copy of Fourfold.
name: Fourfold

on: pull_request

permissions:
  contents: read
  pull-requests: write # for the comment
  security-events: write # for the SARIF upload

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - id: fourfold
        uses: your-org/fourfold@main
        with:
          store: ${{ vars.FOURFOLD_STORE }}
          token: ${{ secrets.FOURFOLD_TOKEN }}
          fail-on: conflict,stale_code
          comment: true
      - if: ${{ !cancelled() && steps.fourfold.outputs.sarif }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: ${{ steps.fourfold.outputs.sarif }}
