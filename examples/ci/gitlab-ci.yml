# Add to .gitlab-ci.yml. Set these CI/CD variables:
#   FOURFOLD_SOURCE  where pip finds your copy of Fourfold, as git+https://…
#   FOURFOLD_STORE   the URL of the team's service
#   FOURFOLD_TOKEN   a read-only token for it (masked)
fourfold:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    FAIL_ON: conflict,stale_code
  before_script:
    - pip install --quiet "$FOURFOLD_SOURCE"
  script:
    # In a merged-results pipeline, HEAD also holds what the target branch has gained.
    - range="$CI_MERGE_REQUEST_DIFF_BASE_SHA..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
    - fourfold check --format markdown -- "$range" > fourfold.md
    - fourfold check --fail-on="$FAIL_ON" -- "$range"
  artifacts:
    when: always
    expose_as: Fourfold
    paths:
      - fourfold.md
