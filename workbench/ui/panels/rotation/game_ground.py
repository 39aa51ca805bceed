"""A frame of the user's own game, to show behind the sprite."""

from pathlib import Path

import numpy as np

from workbench.pixels.animation import opaque
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Rgba
from workbench.rotate.sprite import Bounds, Patch, nearest, rgba_of
from workbench.runner.trials import game_picture
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.state import Workspace


class GameGround:
    def __init__(self, workspace: Workspace) -> None:
        # The cart that the sprite came from, or the last one that it was to go into.
        self.path: Path | None = None
        self.frame: Slow[IndexedImage] = Slow(workspace)

    def picture(self, version: object) -> IndexedImage | None:
        """Return the game's screen. The cart is played again whenever `version` changes."""
        path = self.path
        return self.frame.get((path, version), lambda _: game_picture(path)) if path else None


def over_game(
    sprite: Rgba, game: IndexedImage, position: tuple[float, float], bounds: Bounds
) -> Rgba:
    """Lay the sprite over the game's screen, with its pivot at a position there."""
    x, y = map(nearest, position)
    screen = Patch(game.pixels.astype(np.int32), -x, -y).within(bounds)
    behind, cover = rgba_of(screen, opaque(game.palette)), sprite[..., 3:] / 255
    mixed = np.where(behind[..., 3:], behind * (1 - cover) + sprite * cover, sprite)
    mixed[..., 3] = np.maximum(behind[..., 3], sprite[..., 3])
    return mixed.round().astype(np.uint8)
