# nofudge's gate, as a job for a GitLab pipeline to include. docs/guides/pull-requests.md shows how.
# What follows the header is the job that audit --fix writes. UPDATE_JOB=1 go test ./internal/job/audit renews it.
spec:
  inputs:
    image:
      description: An image with the project's toolchain, git and curl
    stage:
      description: A stage of the pipeline
      default: test
    setup:
      description: The command that installs the project's dependencies
      default: "true"
    args:
      description: More arguments for nofudge gate, on one line, such as --prove -- npm test
      default: --tier ci
    source:
      description: The URL of a nofudge archive, or of its repository with a tag after a hash sign
---
nofudge-gate:
  image: $[[ inputs.image ]]
  stage: $[[ inputs.stage ]]
  needs: []
  before_script: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0 # the gate compares with the base
  script:
    - |
      tools=$(mktemp -d)
      NOFUDGE_SOURCE=${NOFUDGE_SOURCE:-$[[ inputs.source ]]}
      case $NOFUDGE_SOURCE in
      *.tar.gz) curl --fail --silent --show-error --location "$NOFUDGE_SOURCE" | tar -xz -C "$tools" nofudge ;;
      *)
        url=${NOFUDGE_SOURCE%#*}
        ref=$(echo "$NOFUDGE_SOURCE" | cut -s -d '#' -f 2)
        git init --quiet "$tools/source"
        git -C "$tools/source" fetch --quiet --depth 1 -- "$url" "${ref:-HEAD}"
        git -C "$tools/source" checkout --quiet FETCH_HEAD
        sh "$tools/source/packaging/ci/install" "$tools" "$url" "$ref"
        ;;
      esac
      export PATH="$tools:$PATH"
    - nofudge comment --fetch "$tools/comments.json" || echo "No waivers were read from the comments."
    # The project's code runs without the token that writes the comment.
    - comment_token=$NOFUDGE_TOKEN; unset NOFUDGE_TOKEN
    - $[[ inputs.setup ]]
    - nofudge gate --comments "$tools/comments.json" --markdown-file "$tools/report.md" $[[ inputs.args ]] || failure=$?
    - NOFUDGE_TOKEN=$comment_token nofudge comment "$tools/report.md" || echo "The comment was not written."
    - exit "${failure:-0}"
  artifacts:
    when: always
    paths: [.nofudge/runs]
    reports:
      codequality: .nofudge/runs/gl-code-quality-report.json
