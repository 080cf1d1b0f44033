# Runs steps past their failures, and names those at the end. ci/test and ci/slow source this file.

failed=()

step() {
  printf '\n== %s\n' "$*"
  local start=$SECONDS
  "$@" || failed+=("$*")
  printf '== %s s\n' "$((SECONDS - start))"
}

sum_up() {
  if ((${#failed[@]})); then
    echo
    printf 'FAILED: %s\n' "${failed[@]}"
    exit 1
  fi
  printf '\nAll passed.\n'
}
