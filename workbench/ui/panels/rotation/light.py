"""The Light view: the lamp and the ramps that were found, to be corrected, beside the result."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from numpy.typing import NDArray

from workbench.formats.sheets import PICTURE_SUFFIXES
from workbench.pixels.animation import unpacked
from workbench.rotate.light.choices import MOST_STRENGTH, Light
from workbench.rotate.light.lighting import Lighting
from workbench.rotate.light.ramps import UNLIT, Ramps
from workbench.rotate.light.study import NO_LIGHT, Study
from workbench.rotate.methods import METHODS
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.render import Renderer
from workbench.rotate.rig.tracks import Posture
from workbench.rotate.sprite import (
    Pose,
    Sprite,
    colour_name,
    nearest,
    packed_colour,
    rgba_named,
    rgba_of,
)
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation import pictures
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.panels.rotation.stage import Stage
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView

ABOUT = "Turn the sprite under a lamp that stands still, and shade it again in its own colours."
# The places on its circle that the lamp can be dragged to.
LAMP_STEPS = 72
# The lamp's distance from the art's middle, in halves of the art's diagonal.
ORBIT = 0.95


class LightView:
    def __init__(self, lab: Lab, stage: Stage) -> None:
        self.lab, self.stage = lab, stage
        self.canvas = pictures.Follower()
        # The colours that the buttons act on, and those that the mouse points at.
        self.chosen: list[str] = []
        self._pointed: tuple[str, ...] = ()
        # What comes back when the switch is turned on again.
        self._put_away = Light()
        self._studying: Slow[Study] = Slow(lab.workspace)
        self._at_rest: Memo[Sprite] = Memo()
        self._shades: Memo[NDArray[np.uint32]] = Memo()
        self._picture: Memo[None] = Memo()
        self._holds_lamp = False

    def reset(self) -> None:
        self.chosen, self._put_away = [], Light()
        self.canvas.fit()

    def toggle(self) -> None:
        light = self.lab.setup.rig.light
        self._put_away = light or self._put_away
        self._set(None if light else self._put_away)

    def _set(self, light: Light | None) -> None:
        self.lab.change(rig=replace(self.lab.setup.rig, light=light))

    @property
    def study(self) -> Study | None:
        """The study for the choices as they are, or until that is made, the one before."""
        light, lighting = self.lab.setup.rig.light, self._lighting
        if light is None or lighting is None:
            return None
        study, is_current = lighting.at_hand(light)
        self._studying.collect()
        if not is_current:
            if self._studying.pending is None:
                self._studying.ask_again()
            self._studying.get((lighting, light), partial(lighting.study, light))
        return study

    @property
    def _lighting(self) -> Lighting | None:
        return None if self.lab.problem else self.lab.puppet.art.lighting

    def draw_switch(self) -> None:
        """Draw the sidebar's row."""
        if self.lab.setup.rig.is_solid:
            return
        controls.field("Light")
        if imgui.checkbox("Keep the light", self.lab.setup.rig.light is not None)[0]:
            self.toggle()
        controls.tooltip(ABOUT)
        if (study := self.study) and not study.has_light:
            imgui.same_line()
            controls.caption("None found", theme.WARNING)
            controls.tooltip(pictures.sentence(NO_LIGHT))

    def draw(self) -> None:
        light = self.lab.setup.rig.light
        if light is None:
            self._draw_invitation()
        elif self.lab.problem:
            controls.message(pictures.sentence(self.lab.problem), theme.WARNING)
            self._draw_map(light)
        else:
            self._draw_lit(light, self.study)

    def _draw_invitation(self) -> None:
        if controls.primary(f"{icons.ICON_FA_SUN} Keep the light###Keep it"):
            self.toggle()
        imgui.same_line()
        if imgui.button("Open a sample"):
            self.lab.open_sample("beetle")
        controls.flow(ABOUT)
        controls.caption(ABOUT)
        if self.lab.problem:
            controls.message(pictures.sentence(self.lab.problem), theme.WARNING)
        else:
            room = imgui.get_content_region_avail()
            self.stage.draw((room.x, room.y))

    def _draw_lit(self, light: Light, study: Study | None) -> None:
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing
        width = max(min(room.x * 0.42, em(34)), em(19)) // 1
        imgui.begin_child("light", (width, 0))
        if study:
            self._draw_art(light, study, (width, min(width, room.y * 0.45)))
            self._pointed = ()
            self._draw_settings(light, study)
            self._draw_buttons(light, study.ramps)
            imgui.begin_child("ramps")
            # The usual border is as dark as an outline's colour.
            imgui.push_style_color(imgui.Col_.frame_bg, theme.faded(theme.MUTED, 0.6))
            self._draw_ramps(study)
            imgui.pop_style_color()
            imgui.end_child()
        else:
            controls.message("Looking for the light…")
        imgui.end_child()
        imgui.same_line()
        self.stage.draw((room.x - width - gap.x, room.y))

    def _draw_art(self, light: Light, study: Study, size: tuple[float, float]) -> None:
        lab, ramps, puppet = self.lab, study.ramps, self.lab.puppet
        rest = self._at_rest.get(puppet.art, lambda: _at_rest(puppet))
        shades = self._shades.get((rest, ramps), lambda: ramps.shades_of(rest))
        lit_up = self._pointed or tuple(self.chosen)

        def show() -> None:
            picture = rgba_of(rest.colours, rest.palette)
            if lit_up:
                picture[~np.isin(shades, [packed_colour(each) for each in lit_up]), 3] //= 4
            self.canvas.show(picture)

        self._picture.get((rest, ramps, lit_up), show)
        (height, width), self.canvas.ground = shades.shape, lab.ground
        middle, radius = (width / 2, height / 2), ORBIT * math.hypot(width, height) / 2
        self.canvas.follow((min(size) - em(2.4)) / (2 * radius), middle)
        with self.canvas.view("as drawn", size) as view:
            lamp = study.lamp if light.lamp is None else light.lamp
            is_near = _draw_lamp(view, middle, radius, lamp, self._holds_lamp)
            shade = shades[view.hovered[::-1]] if view.hovered and not is_near else 0
            if view.pressed and shade:
                self._choose(colour_name(unpacked([shade])[0]))
            self._holds_lamp = view.held and (self._holds_lamp or (view.pressed and not shade))
            if self._holds_lamp:
                turns = math.atan2(middle[1] - view.mouse[1], view.mouse[0] - middle[0]) / math.tau
                self._set(
                    replace(light, lamp=nearest(turns * LAMP_STEPS) % LAMP_STEPS / LAMP_STEPS)
                )
        controls.tooltip("Drag the lamp to where the art is lit from. Click a colour to choose it.")

    def _draw_settings(self, light: Light, study: Study) -> None:
        clamped = imgui.SliderFlags_.always_clamp
        lamp, form = (
            (study.lamp, "%.0f°, as found") if light.lamp is None else (light.lamp, "%.0f°")
        )
        changed, degrees = controls.float_slider(
            controls.field("Lamp"), lamp * 360, 0, 360, form, clamped
        )
        controls.tooltip(f"Where the art is lit from. 90° is the top.\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            self._set(replace(light, lamp=None))
        elif changed and math.isfinite(degrees):
            self._set(replace(light, lamp=degrees / 360))
        tip = "At 100%, there is as much light and shade as in the art."
        changed, percent = controls.whole_slider(
            "Strength", round(light.strength * 100), 0, round(MOST_STRENGTH * 100), 100, "%d%%", tip
        )
        if changed:
            self._set(replace(light, strength=percent / 100))
        self._draw_map(light)
        if not study.has_light:
            hint = "If it is shaded, place the lamp, or join the colours of each material."
            controls.message(f"{pictures.sentence(NO_LIGHT)} {hint}", theme.WARNING)

    def _draw_map(self, light: Light) -> None:
        lab = self.lab
        found = self._lighting and self._lighting.map_name
        name = Path(light.map_file).name or found or "Guessed"
        controls.field("Form")
        width = imgui.get_content_region_avail().x - em(2.6) * bool(light.map_file)
        label = controls.plain(controls.shortened(name, width - em(2)))
        if imgui.button(f"{label}…###Map", (width, 0)):
            title = "Choose a normal map or a height map"
            lab.workspace.ask_open(title, self._use_map, PICTURE_SUFFIXES)
        controls.tooltip("Use a normal map, or a height map in greys, in place of the guess.")
        if light.map_file:
            imgui.same_line()
            if controls.tool(icons.ICON_FA_XMARK, "No map", "Stop using it", labelled=False):
                self._set(replace(light, map_file=""))

    def _use_map(self, path: Path) -> None:
        self._set(replace(self.lab.setup.rig.light or Light(), map_file=str(path)))

    def _draw_buttons(self, light: Light, ramps: Ramps) -> None:
        groups = [ramps.names(each) for each in range(len(ramps.ladders))]
        known = {name for each in (*groups, ramps.names(UNLIT)) for name in each}
        chosen = self.chosen = [each for each in self.chosen if each in known]
        touched = [each for each in groups if set(each) & set(chosen)]
        joined = list(dict.fromkeys([*chosen, *(name for each in touched for name in each)]))
        rests = [[name for name in each if name not in chosen] for each in touched]
        split = light
        for ramp in (*rests, chosen):
            split = split.with_ramp(ramp)
        imgui.separator_text("Ramps")

        def offer(icon: str, name: str, tip: str, enabled: bool, result: Light) -> None:
            if controls.tool(icon, name, tip, enabled=enabled):
                self.chosen = []
                self._set(result)

        tip = "Choose colours below, and make one ramp of theirs"
        is_apart = len(joined) > max(map(len, touched), default=0)
        offer(icons.ICON_FA_LINK, "Join", tip, is_apart, light.with_ramp(joined))
        controls.flow(em(4.5))
        tip = "Give the chosen colours a ramp of their own"
        offer(icons.ICON_FA_LINK_SLASH, "Split", tip, any(rests), split)
        controls.flow(em(4.5))
        tip = "Never change the chosen colours"
        offer(icons.ICON_FA_BAN, "Unlit", tip, bool(touched), light.with_unlit(chosen))
        controls.flow(em(4.5))
        tip, found = "Go back to the ramps that were found", replace(light, ramps=(), unlit=())
        offer(icons.ICON_FA_ARROW_ROTATE_LEFT, "Reset", tip, found != light, found)

    def _draw_ramps(self, study: Study) -> None:
        ramps = study.ramps
        rows = [(each, ramps.names(each)) for each in range(len(ramps.ladders))]
        alone = tuple(names[0] for _, names in rows if len(names) == 1)
        for ramp, names in rows:
            if len(names) > 1 and ramp in study.fits:
                self._draw_row("Lit", "These shades follow the lamp.", names)
            elif len(names) > 1:
                self._draw_row("Paint", "These shades show no light, and turn as they are.", names)
        self._draw_row("Alone", "Each of these has no other shade to change to.", alone, False)
        self._draw_row("Unlit", "These never change. Join lights one.", ramps.names(UNLIT), False)

    def _draw_row(self, label: str, tip: str, names: tuple[str, ...], joined: bool = True) -> None:
        if not names:
            return
        controls.field(label)
        start, side = imgui.get_cursor_pos_x(), imgui.get_frame_height()
        for number, name in enumerate(names):
            if number:
                imgui.same_line(0, 1 if joined else em(0.4))
                if imgui.get_content_region_avail().x < side:
                    imgui.new_line()
                    imgui.set_cursor_pos_x(start)
            colour = rgba_named(name)
            if pictures.swatch(name[1:], colour, f"{name}\n{tip}", name in self.chosen):
                self._choose(name)
            if imgui.is_item_hovered():
                self._pointed = (name, *self.chosen)

    def _choose(self, name: str) -> None:
        others = [each for each in self.chosen if each != name]
        self.chosen = others if name in self.chosen else [*others, name]


def _at_rest(puppet: Puppet) -> Sprite:
    """Return the first frame of the art as it was drawn."""
    renderer = Renderer(puppet.art, METHODS["tline"])
    unlit = Puppet(puppet.art, replace(puppet.rig, light=None))
    postures = dict.fromkeys(puppet.rig.named, Posture(frame=0))
    picture = renderer.render(unlit, Pose((0, 0)), postures).picture
    return Sprite(picture.cells, renderer.paints.palette)


def _draw_lamp(
    view: CanvasView, middle: tuple[float, float], radius: float, lamp: float, is_held: bool
) -> bool:
    """Draw the lamp on its circle, and tell whether the mouse is on it."""
    x = middle[0] + radius * math.cos(lamp * math.tau)
    y = middle[1] - radius * math.sin(lamp * math.tau)
    is_near = view.inside and math.dist(view.mouse, (x, y)) * view.zoom < em(1.1)
    lines, centre = view.draw_list, view.to_screen(x, y)
    size = em(0.55 if is_near or is_held else 0.45)
    lines.add_circle(view.to_screen(*middle), radius * view.zoom, theme.faded(theme.TEXT, 0.25))
    for colour, extra in (theme.BACKDROP, em(0.12)), (theme.WARNING, 0):
        lines.add_circle_filled(centre, size + extra, colour)
        for ray in range(8):
            way = imgui.ImVec2(math.cos(ray * math.tau / 8), math.sin(ray * math.tau / 8))
            lines.add_line(
                centre + way * size * 1.4, centre + way * size * 1.95, colour, em(0.13) + extra
            )
    return is_near
