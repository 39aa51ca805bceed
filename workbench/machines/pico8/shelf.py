"""The carts that a cart can name in `load`, `reload`, `cstore` and `ls`: those of its project."""

from pathlib import Path

from workbench.errors import FormatError, WorkbenchError
from workbench.formats.cart import CART_SUFFIXES, read_cart_file
from workbench.formats.cart_includes import locate
from workbench.formats.p8_sections import ROM_SIZE
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.formats.reach import OutsideProject, is_open

MOST_ROMS = 256


class Shelf:
    """Reads other carts for a running one.

    `cstore` changes the copies of ROM that are kept here, and never a file.
    """

    def __init__(self, cart: Path) -> None:
        self._cart = cart
        # The first cart that it could not read, because the user has not allowed its folder.
        self.withheld: OutsideProject | None = None
        self._roms: dict[Path, bytearray] = {}

    @property
    def files(self) -> list[Path]:
        return list(self._roms)

    def find(self, name: bytes) -> Path:
        # A forum ID finds the cart of that name, if the user has put it in the folder.
        text = to_unicode(name[:255]).removeprefix("#")
        named = text.lower().endswith(CART_SUFFIXES)
        problems: list[str] = []
        for candidate in [text, f"{text}.png"] if named else [text + end for end in CART_SUFFIXES]:
            try:
                return locate(self._cart, candidate)
            except OutsideProject as refusal:
                self.withheld = self.withheld or refusal
                problems.insert(0, str(refusal))
            except (WorkbenchError, OSError) as error:
                problems.append(str(error))
        hint = "; forum downloads are not supported" if name.startswith(b"#") else ""
        raise FormatError(f"{text}: {problems[0]}{hint}")

    def names(self) -> list[bytes]:
        folder, own = self._cart.parent, self._cart.name
        found = (path.name for path in folder.glob("[!.]*.[pP]8*"))
        carts = sorted(name for name in found if name.lower().endswith(CART_SUFFIXES))
        if (others := [name for name in carts if name != own]) and not is_open(folder):
            self.withheld = self.withheld or OutsideProject(folder / others[0], folder)
            raise self.withheld
        return [from_unicode(name) for name in carts if name.isprintable()]

    def rom(self, name: bytes | Path, create: bool = False) -> bytearray:
        """Return the ROM of a cart, by the name that a cart gave or by its path."""
        try:
            path = name if isinstance(name, Path) else self.find(name)
        except WorkbenchError:
            assert isinstance(name, bytes)
            path = Path("unsaved", name.lower().removesuffix(b".p8")[:255].hex())
            if create:
                return self.keep(path, bytes(ROM_SIZE))
            if path not in self._roms:
                raise
        return self._roms.get(path) or self.keep(path, read_cart_file(path).rom)

    def keep(self, path: Path, rom: bytes) -> bytearray:
        if path not in self._roms and len(self._roms) >= MOST_ROMS:
            raise FormatError(f"the limit is {MOST_ROMS} carts in one run")
        return self._roms.setdefault(path, bytearray(rom))
