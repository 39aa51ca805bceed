"""The kinds of file that the glass, or an effect, is exported as."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.glass import export
from workbench.glass.bake import SpriteLoop, bake_cart, bake_rif
from workbench.glass.scene import Look
from workbench.glass.settings import Glass, looped
from workbench.progress import Report


@dataclass(frozen=True)
class Shot:
    """Everything that an export depends on."""

    glass: Glass
    view: Look
    time: float
    size: tuple[int, int]
    loop: export.Loop
    bake: SpriteLoop
    # An effect's, which takes the place of the glass.
    effect: export.Film | None = None

    @property
    def still(self) -> export.Film:
        return self.effect or export.GlassFilm(self.glass, self.view)

    @property
    def moving(self) -> export.Film:
        fitted = looped(self.glass, self.loop.seconds, self.time)
        return self.effect or export.GlassFilm(fitted, self.view)


def _video(kind: str) -> Callable[[Shot, Report], bytes]:
    return lambda shot, to: export.render_video(
        kind, shot.moving, shot.time, shot.size, shot.loop, to
    )


# By suffix.
EXPORTS: dict[str, Callable[[Shot, Report], bytes]] = {
    "png": lambda shot, _: export.render_png(shot.still, shot.time, shot.size),
    "svg": lambda shot, _: shot.still.svg(shot.time, shot.size),
    "gif": lambda shot, to: export.render_gif(shot.moving, shot.time, shot.size, shot.loop, to),
    "mp4": _video("mp4"),
    "webm": _video("webm"),
    "rif": lambda shot, to: bake_rif(shot.glass, shot.time, shot.loop.seconds, shot.bake, to),
    "p8": lambda shot, to: bake_cart(shot.glass, shot.time, shot.loop.seconds, shot.bake, to),
}
EFFECT_EXPORTS = ("png", "svg", "gif", "mp4", "webm")
