"""A cart with a change that is not on disk, as Rotation hands it to the console."""

from dataclasses import dataclass

from workbench.console import Event
from workbench.formats.cart import Cart


@dataclass
class Trial:
    """The cart that is being tried.

    Rotation keeps it up to date. The console ends it when it goes on to another program.
    """

    cart: Cart
    # The event that draws the sprite over the game, or one that draws nothing.
    overlay: Event
