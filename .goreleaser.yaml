# make dist runs this. The folder dist holds the plugins, so the output goes to build.
version: 2
project_name: nofudge
dist: build
snapshot:
  version_template: "{{ .Env.VERSION }}"
before:
  hooks:
    - sh -c 'mkdir -p bin/completions && for shell in bash zsh fish; do go run ./cmd/nofudge completion $shell > bin/completions/nofudge.$shell; done'
builds:
  - main: ./cmd/nofudge
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/nofudge/nofudge/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - files: [README.md, "docs/**/*", schemas/*, { src: bin/completions/*, dst: completions, strip_parent: true }]
    format_overrides: [{ goos: windows, formats: [zip] }]
nfpms:
  - formats: [deb]
    maintainer: The nofudge project
    description: Takes a red project to a green that can be trusted
    section: devel
    dependencies: [git]
    contents:
      - { src: bin/completions/nofudge.bash, dst: /usr/share/bash-completion/completions/nofudge }
      - { src: bin/completions/nofudge.zsh, dst: /usr/share/zsh/vendor-completions/_nofudge }
      - { src: bin/completions/nofudge.fish, dst: /usr/share/fish/vendor_completions.d/nofudge.fish }
checksum:
  name_template: checksums.txt
