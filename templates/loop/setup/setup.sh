#!/bin/sh
# Runs once from the repository root, before the first worker. If it fails, the run parks.
# Install what the checks need here. What it leaves in the background goes on running.
set -eu

if [ -f package-lock.json ] && [ ! -d node_modules ]; then npm ci; fi
if [ -f go.mod ]; then go mod download; fi
