# Runs steps past their failures, and names those at the end. ci/test and ci/slow source this file.

failed=()

step() {
  printf '\n== %s\n' "$*"
  local start=$SECONDS
  "$@" || failed+=("$*")
  printf '== %s s\n' "$((SECONDS - start))"
}

# Start one step that runs beside the next ones. sum_up waits for it, and shows what it printed.
step_aside() {
  aside_name=$* aside_log=$(mktemp)
  "$@" &>"$aside_log" &
  aside=$!
  # Ctrl-C does not reach a script's background jobs.
  trap 'kill "$aside" 2>/dev/null || true; rm -f -- "$aside_log"' EXIT
}

sum_up() {
  if [[ -v aside ]]; then
    wait "$aside" || failed+=("$aside_name")
    printf '\n== %s\n' "$aside_name"
    cat -- "$aside_log"
    rm -- "$aside_log" && trap - EXIT
  fi
  if ((${#failed[@]})); then
    echo
    printf 'FAILED: %s\n' "${failed[@]}"
    exit 1
  fi
  printf '\nAll passed.\n'
}
