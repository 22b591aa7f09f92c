# Installers of pinned dependencies, sourced from the repository's root by the scripts beside this file.
# Each leaves a stamp in what it installed, and does nothing while the pins are unchanged.

uv_version=0.13.15
uv=.tools/uv/bin/uv

need() {
  local program
  for program; do
    command -v "$program" >/dev/null || {
      echo "$0: $program is not on PATH; this needs Go, Node.js 20 or later and Python 3.11 or later" >&2
      exit 2
    }
  done
}

# once STAMP PINS COMMAND... runs the command unless it has already succeeded for these pins in this checkout.
once() {
  local stamp=$1 pins="$PWD $2"
  shift 2
  [[ -f $stamp && $(<"$stamp") == "$pins" ]] && return
  echo "installing ${stamp%.pins}" >&2
  rm -f "$stamp"
  "$@"
  echo "$pins" >"$stamp"
}

bootstrap_uv() {
  python3 -m venv --clear .tools/uv
  .tools/uv/bin/python -m pip install --quiet --disable-pip-version-check "uv==$uv_version"
}

create_venv() {
  once .tools/uv/.pins "$uv_version" bootstrap_uv
  "$uv" venv --quiet --clear --python "$(python3 -c 'import sys; print(sys.executable)')" "$1/.venv"
  "$uv" pip sync --quiet --compile-bytecode --python "$1/.venv" "$1/requirements.txt"
}

# python_packages DIR installs DIR/requirements.txt into DIR/.venv.
python_packages() {
  once "$1/.venv/.pins" "$(python3 --version) $(cksum <"$1/requirements.txt")" create_venv "$1"
}

# node_packages DIR installs DIR/package-lock.json into DIR/node_modules.
node_packages() {
  once "$1/node_modules/.pins" "$(cksum <"$1/package-lock.json")" \
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error
}

# go_program PACKAGE VERSION installs a command into .tools/bin.
go_program() {
  once ".tools/bin/${1##*/}.pins" "$2 $(go env GOVERSION)" env GOBIN="$PWD/.tools/bin" go install "$1@$2"
}

# browser makes sure of a Chromium or Chrome, which the tests find by the same names.
browser() {
  [[ -n ${CHROME_BIN-} ]] || command -v chromium chromium-browser google-chrome >/dev/null && return
  if ((EUID == 0)) && command -v apt-get >/dev/null; then
    echo "installing chromium" >&2
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
  else
    echo "$0: install Chromium or Chrome, and set CHROME_BIN if it is not on PATH" >&2
    exit 2
  fi
}
