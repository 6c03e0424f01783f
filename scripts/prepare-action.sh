#!/usr/bin/env bash
# Makes a GitHub runner ready for action.yml: autobuild, built from this checkout, and its sandbox.
set -euo pipefail
cd "$(dirname "$0")/.."

build() {
  [ ! -f dist/autobuild.cjs ] || return 0
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
  node scripts/build.mjs
}

sandbox_starts() {
  bwrap --ro-bind / / --unshare-pid --proc /proc true 2>/dev/null
}

# Only a runner that is thrown away afterwards is changed. On any other, autobuild says what is missing.
install_sandbox() {
  [ "${RUNNER_OS:-}" = Linux ] && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && command -v sudo >/dev/null || return 0
  if ! command -v bwrap >/dev/null; then
    sudo apt-get update -qq
    sudo apt-get install -y -qq bubblewrap
  fi
  # Ubuntu 24.04 keeps user namespaces from programs that have no AppArmor profile.
  sandbox_starts || sudo sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0
}

build
case "${INPUT_SANDBOX:-}" in
  false | False | FALSE) ;;
  *) install_sandbox ;;
esac
