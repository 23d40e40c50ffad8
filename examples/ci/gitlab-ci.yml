# Add to .gitlab-ci.yml, and set FOURFOLD_SOURCE below. For the team's service, set the CI/CD variables
#   FOURFOLD_STORE   its URL
#   FOURFOLD_TOKEN   a read-only token for it (masked, and not protected)
fourfold:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    FOURFOLD_SOURCE: git+https://gitlab.example.com/your-group/fourfold.git
    FOURFOLD_LLM: none
    GIT_DEPTH: "0"
    FAIL_ON: conflict,stale_code
  before_script:
    - pip install --quiet "$FOURFOLD_SOURCE"
  script:
    - unset FOURFOLD_TRUST # The merge request's own fourfold.toml decides no address.
    # A fork's pipeline gets none of this project's variables, and checks against what git holds.
    - |
      if [ -z "${FOURFOLD_STORE:-}" ] || [ -z "${FOURFOLD_TOKEN:-}" ]; then
        echo "This pipeline has no token for the team's service, so it checks against what git holds."
        FOURFOLD_STORE="$(mktemp -d)/fourfold.db"
        export FOURFOLD_STORE
        fourfold ingest . > /dev/null
        fourfold sync --no-push
      fi
    # In a merged-results pipeline, HEAD also holds what the target branch has gained.
    - range="$CI_MERGE_REQUEST_DIFF_BASE_SHA..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
    - fourfold check --format markdown -- "$range" > fourfold.md
    - fourfold check --fail-on="$FAIL_ON" -- "$range"
  artifacts:
    when: always
    expose_as: Fourfold
    paths:
      - fourfold.md
