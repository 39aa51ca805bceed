"""Makes Debian's Wine work from the folder that it was unpacked into: mend_wine.py FOLDER"""

import shutil
import sys
from pathlib import Path

root = Path(sys.argv[1])
wine = root / "usr/lib/wine"

# The server looks for its code pages in fixed places. `run` opens their folder as descriptor 9.
server = wine / "wineserver64"
fixed = b"/usr/local/share/wine/nls"
server.write_bytes(server.read_bytes().replace(fixed, b"/proc/self/fd/9".ljust(len(fixed), b"\0")))
shutil.copy(server, wine / "wineserver")

# Debian marks its zlib as one of Wine's own libraries while it installs.
zlib = bytearray((root / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
target = root / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"
target.unlink(missing_ok=True)
target.write_bytes(zlib)
