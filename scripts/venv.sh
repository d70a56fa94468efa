# Set-up shared by the other scripts, which source it from the project's root.

# logged FILE COMMAND...: the command's output goes to the file, whose end is shown if it fails.
logged() {
    log=$1
    shift
    mkdir -p "$(dirname "$log")"
    "$@" >"$log" 2>&1 && return
    tail -n 15 "$log" >&2
    echo "That failed. The whole output is in $log" >&2
    exit 1
}

# ensure_venv DIRECTORY PROJECT [PACKAGE...]: a virtual environment with the project, editable.
ensure_venv() {
    directory=$1
    shift
    python=${PYTHON:-python3}
    if [ ! -x "$directory/bin/pip" ]; then
        if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "Python 3.11 or later is needed. Set PYTHON to one." >&2
            exit 1
        fi
        logged "$directory/install.log" "$python" -m venv "$directory"
    fi
    wanted="$PWD $* $(cat pyproject.toml setup.py | cksum)"
    if [ "$(cat "$directory/.installed" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing the plugin and its dependencies into ${directory#"$PWD"/}" >&2
        logged "$directory/install.log" "$directory/bin/python" -m pip install --editable "$@"
        echo "$wanted" >"$directory/.installed"
    fi
}

# The IRC servers, the sandbox and ip, from Debian, where packages may be installed.
install_programs() {
    missing=
    for pair in ngircd:ngircd inspircd:inspircd bwrap:bubblewrap ip:iproute2; do
        PATH="$PATH:/usr/sbin" command -v "${pair%:*}" >/dev/null || missing="$missing ${pair#*:}"
    done
    [ -n "$missing" ] || return 0
    sudo=
    [ "$(id -u)" = 0 ] || sudo="sudo -n"
    if ! command -v apt-get >/dev/null || ! $sudo true 2>/dev/null; then
        echo "Some tests cannot run until you install:$missing" >&2
        return 0
    fi
    echo "Installing$missing" >&2
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends $missing >/dev/null
    # Debian starts a server that it installs, open to the network. The tests start their own.
    for package in $missing; do
        if [ "${package%ircd}" != "$package" ] && [ -d /run/systemd/system ]; then
            $sudo systemctl disable --now "$package"
        fi
    done
}
