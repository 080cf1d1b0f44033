# Where the tools are. The other scripts in this folder source this file.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
default_llvm=/usr/lib/llvm-22

corpus=${GEPSINK_CORPUS:-$HOME/.cache/gepsink-corpus}
# Where ci/setup puts the versions of LLVM that it takes from conda-forge.
conda_llvms=$corpus/llvm

# The folder that holds, or after ci/setup will hold, a major version of LLVM.
find_llvm() {
  local config
  for config in "llvm-config-$1" llvm-config "$conda_llvms/$1/bin/llvm-config"; do
    if [[ $("$config" --version 2>/dev/null) == "$1".* ]]; then
      "$config" --prefix
      return
    fi
  done
  echo "/usr/lib/llvm-$1"
}
llvm=$(realpath -m -- "${LLVM_PREFIX:-${LLVM_SYS_221_PREFIX:-$(find_llvm 22)}}")

export LLVM_PREFIX=$llvm
export LLVM_SYS_221_PREFIX=$llvm
# The tests and the comparison look for the plugin here.
export CARGO_TARGET_DIR=$root/target
export PYTHONDONTWRITEBYTECODE=1

# rustup's toolchain goes before a distribution's, which is often too old.
if [[ -x ${CARGO_HOME:-$HOME/.cargo}/bin/rustup ]]; then
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
fi

# Install the Python package into .venv, with its programs gepsink-plan, -check and -execute. Its
# Python files are used in place. maturin takes seconds to do nothing, hence the stamp.
build_package() {
  local stamp=$venv/package-built
  local inputs=(src check/{src,execute,Cargo.toml} Cargo.{toml,lock} build.rs pyproject.toml)
  # The plugin carries this one.
  inputs+=(python/gepsink/_project/profile.py)
  if [[ -f $stamp ]]; then
    [[ -n $(cd "$root" && find "${inputs[@]}" -newer "$stamp" -print -quit) ]] || return 0
  fi
  touch -- "$stamp.partial"
  # The plugin's own build is in target/release, and must be left alone.
  (cd "$root" && VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH env -u CONDA_PREFIX maturin develop --release \
    --target-dir target/wheel --compression-method stored >&2) && mv -- "$stamp.partial" "$stamp"
}

build_all() {
  (cd "$root" && cargo build --release --locked) && build_package
}

# Run a cargo command for an older LLVM, in target/llvmN: cargo_for 18 build
cargo_for() {
  local minor=$(($1 == 18 ? 0 : 1))
  env "LLVM_SYS_$1${minor}_PREFIX=$(find_llvm "$1")" CARGO_TARGET_DIR="$root/target/llvm$1" \
    cargo "$2" --release --locked --manifest-path "$root/Cargo.toml" \
    --no-default-features --features "llvm$1" "${@:3}"
}

checker() {
  "$venv/bin/gepsink-check" --opt="$llvm/bin/opt" --z3="$venv/bin/z3" \
    --plugin="${GEPSINK_PLUGIN:-$root/target/release/libgepsink.so}" "$@"
}

# Build the plugin, unless a script's arguments name another or need none.
build_plugin_unless_given() {
  local argument
  for argument; do
    case ${argument%%=*} in --plugin | --from-json | --help | -h) return ;; esac
  done
  (cd "$root" && cargo build --release --locked)
}
