# Save as .github/workflows/fourfold.yml, and set the repository that holds your copy of Fourfold.
name: Fourfold

on: pull_request

permissions:
  contents: read
  pull-requests: write # for the comment
  security-events: write # for the SARIF upload
  actions: read # for that upload, in a private repository

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: fourfold
        uses: your-org/fourfold@main
        with:
          store: ${{ vars.FOURFOLD_STORE }}
          token: ${{ secrets.FOURFOLD_TOKEN }}
          fail-on: conflict,stale_code # Add undone_reason to fail on a warning too.
          comment: true
      # A private repository has to pay for code scanning. If yours has it, set the variable
      # FOURFOLD_SARIF to true. Runs for a fork or for Dependabot have a token that only reads.
      - if: >-
          !cancelled() && steps.fourfold.outputs.sarif
          && (!github.event.repository.private || vars.FOURFOLD_SARIF == 'true')
          && github.event.pull_request.head.repo.full_name == github.repository
          && github.actor != 'dependabot[bot]'
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.fourfold.outputs.sarif }}
