# Runs steps past their failures, and names those at the end. ci/test and ci/slow source this file.
# A step that lacks its tool exits with 77, and is named as skipped.

failed=() skipped=()

# Note a step's exit status: count STATUS NAME
count() {
  case $1 in
  0) ;;
  77) skipped+=("$2") ;;
  *) failed+=("$2") ;;
  esac
}

step() {
  printf '\n== %s\n' "$*"
  local start=$SECONDS
  "$@" || count $? "$*"
  printf '== %s s\n' "$((SECONDS - start))"
}

# Start one step that runs beside the next ones. sum_up waits for it, and shows what it printed.
step_aside() {
  aside_name=$* aside_log=$(mktemp)
  # A background job would ignore SIGINT, which some tests send to their own programs.
  env --default-signal=INT "$@" &>"$aside_log" &
  aside=$!
  trap 'kill "$aside" 2>/dev/null || true; rm -f -- "$aside_log"' EXIT
}

sum_up() {
  if [[ -v aside ]]; then
    wait "$aside" || count $? "$aside_name"
    printf '\n== %s\n' "$aside_name"
    cat -- "$aside_log"
    rm -- "$aside_log" && trap - EXIT
  fi
  echo
  ((${#skipped[@]} == 0)) || printf 'SKIPPED: %s\n' "${skipped[@]}"
  if ((${#failed[@]})); then
    printf 'FAILED: %s\n' "${failed[@]}"
    exit 1
  fi
  if ((${#skipped[@]})); then echo 'The other steps passed.'; else echo 'All passed.'; fi
}
