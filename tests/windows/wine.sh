# Sets up Wine and Windows' own Python in $home, and defines `wine`. Nothing is installed system-wide.
# It needs Debian's apt, micromamba and the checkout's .venv. On ARM64, box64 runs the x86-64 code.

x64=$home/x64 arm=$home/arm python=$home/python
emulator=()

# unpack ARCHITECTURE FOLDER PACKAGE...: with their dependencies, from Debian 13 on the system's mirror.
unpack() {
    local architecture=$1 folder=$2 state=$home/apt-$1 mirror deb
    shift 2
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | head -1)
    mkdir -p "$state"/{lists,archives}/partial "$folder"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
    : >"$state/status"
    local apt=(apt-get -qq -o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state" -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-
        -o "APT::Architecture=$architecture" -o "APT::Architectures::=$architecture"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends -y "$@"
    for deb in "$state"/archives/*.deb; do dpkg-deb -x "$deb" "$folder"; done
    rm -r "$state"
}

# Make a program run on the C library that was unpacked with it, which is newer than the system's.
use_own_libraries() {
    local libraries=$2/usr/lib/$3
    "$home/tools/bin/patchelf" --set-interpreter "$(echo "$libraries"/ld-linux-*)" \
        --force-rpath --set-rpath "$libraries" "$1"
}

install_wine() {
    .venv/bin/python -m pip install --quiet --upgrade --target "$home/tools" patchelf
    unpack amd64 "$x64" wine64 wine
    if [ "$(uname -m)" = aarch64 ]; then
        unpack arm64 "$arm" box64
        use_own_libraries "$arm/usr/bin/box64" "$arm" aarch64-linux-gnu
    else
        for program in wine64 wineserver64; do
            use_own_libraries "$x64/usr/lib/wine/$program" "$x64" x86_64-linux-gnu
        done
    fi
    .venv/bin/python tests/windows/mend_wine.py "$x64"
}

install_python() {
    rm -rf "$python"
    micromamba create --quiet --yes --root-prefix "$home/mamba" --prefix "$python" \
        --platform win-64 --override-channels -c conda-forge python=3.12 >/dev/null
    # Windows cannot tell this folder from Lib.
    rm -rf "$python/lib"
    local wanted
    mapfile -t wanted < <(.venv/bin/python -c "import tomllib
print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')")
    # rectpack is plain Python but has no wheel, and pip installs only wheels for another system.
    .venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir "$home/wheels" rectpack
    .venv/bin/python -m pip install --quiet --target "$python/Lib/site-packages" --upgrade \
        --only-binary :all: --platform win_amd64 --python-version 3.12 --no-compile --find-links "$home/wheels" \
        "${wanted[@]}" colorama hypothesis pytest pytest-xdist shrinko
}

wine() { "${emulator[@]}" "$WINELOADER" "$@"; }
wineserver() { "${emulator[@]}" "$WINESERVER" "$@"; }

export WINEPREFIX=$home/prefix WINELOADER=$x64/usr/lib/wine/wine64 WINESERVER=$x64/usr/lib/wine/wineserver64
# Wine's own C runtime lacks functions that numpy needs, so Python's is used.
export WINEDEBUG=-all LANG=C.UTF-8 WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winealsa.drv,winepulse.drv=;ucrtbase=n,b"
if [ "$(uname -m)" = aarch64 ]; then
    emulator=("$arm/usr/bin/box64")
    # With box64's defaults, LLVM fails an assertion.
    export BOX64_LD_LIBRARY_PATH=$x64/usr/lib/x86_64-linux-gnu BOX64_NOBANNER=1 BOX64_LOG=0 BOX64_AVX=0 \
        BOX64_DYNAREC_FASTNAN=0 BOX64_DYNAREC_FASTROUND=0 BOX64_DYNAREC_NATIVEFLAGS=0 \
        BOX64_DYNAREC_SAFEFLAGS=2 BOX64_DYNAREC_BIGBLOCK=0
fi

mkdir -p "$home"
[ -e "$home/wine-installed" ] || { echo "Unpacking Wine into $home"; install_wine; touch "$home/wine-installed"; }
dependencies=$(sed -n '/^dependencies/,/^]/p' pyproject.toml)
[ "$(cat "$home/python-installed" 2>/dev/null)" = "$dependencies" ] || {
    echo "Installing Windows' Python into $python"
    install_python
    echo "$dependencies" >"$home/python-installed"
}
