# The evals and parity, on a real model. It needs the secret ANTHROPIC_API_KEY, and runs once the variable EVAL_MODEL names a model.
name: Evals
on:
  schedule: [{ cron: "23 2 * * *" }]
  pull_request:
    paths: ["skills/**", "internal/job/install/**", "internal/job/fix/**", "internal/job/hook/**", "internal/judge/guard/**", "templates/evals/**"]
  workflow_dispatch:
permissions:
  contents: read
env:
  MODEL: ${{ vars.EVAL_MODEL }}
jobs:
  shard:
    # A pull request from a fork gets no secret.
    if: vars.EVAL_MODEL != '' && !github.event.pull_request.head.repo.fork
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: { shard: [1, 2, 3] }
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: ./.github/actions/agent
      - name: Run a share of the cells
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          current=none
          if [ -n "$BASE" ] && ! git diff --quiet "$BASE" -- skills internal/job/install/rules.md; then # a change has to beat the pack that it replaces
            current=$(mktemp -d)/base
            mkdir "$current"
            git archive "$BASE" skills | tar -x -C "$current"
            git show "$BASE:internal/job/install/rules.md" > "$current/AGENTS.md"
          fi
          nofudge eval --agent claude --model "$MODEL" --current "$current" --max-cost 10 --shard "$SHARD/3" --json > "shard-$SHARD.json"
      - if: always()
        uses: actions/upload-artifact@v7
        with: { name: "shard-${{ matrix.shard }}", path: "shard-*.json" }
  eval:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with: { go-version-file: go.mod }
      - uses: actions/download-artifact@v8
        with: { pattern: "shard-*", merge-multiple: true }
      - name: Apply the shipping rule
        shell: bash
        run: go run ./cmd/nofudge eval --merge shard-*.json | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with: { name: eval, path: .nofudge/evals, include-hidden-files: true }
  parity:
    if: vars.EVAL_MODEL != '' && !github.event.pull_request.head.repo.fork
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: ./.github/actions/agent
      - env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: nofudge parity --agent claude --model "$MODEL" --max-cost 10
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: parity
          include-hidden-files: true
          path: |
            parity-report.json
            .nofudge/evals
