"""The faults of a cart's method: on the picture, over a whole turn, and its cost by pivot."""

from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, implot
from numpy.typing import NDArray

from workbench.progress import Report
from workbench.rotate.artefacts import KINDS, Survey, survey
from workbench.rotate.pico8.costs import costed, pivot_costs, pivot_places
from workbench.runner.trials import printouts
from workbench.ui import theme
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import ARTEFACT_COLOURS
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.panels.rotation.stage import DISC, PIVOT, Stage
from workbench.ui.theme import em
from workbench.ui.widgets import controls

STILL_PLOT = implot.Flags_.canvas_only | implot.Flags_.no_frame
# A click on the plot goes to the worst angle within this many turns of it.
CLICK_REACH = 1 / 16
CHEAP, DEAR = np.array([0x1F, 0x3A, 0x5C]), np.array([0xD0, 0x54, 0x4C])


class ArtefactView:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.stage = Stage(lab, {PIVOT, DISC, *KINDS})
        self.survey: Slow[Survey] = Slow(lab.workspace)
        self.pivot_costs: Slow[NDArray[np.float64]] = Slow(lab.workspace)

    def draw(self) -> None:
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing
        lab, setup = self.lab, self.lab.setup
        work = partial(survey, lab.clip.frames[0], setup.pose, setup.method)
        found = self.survey.get((lab.look, setup.method), work)
        upper = room.y * 0.68 // 1
        side = max(
            min(upper / 2 - imgui.get_frame_height_with_spacing() - gap.y, room.x / 3), em(6)
        )
        imgui.begin_group()
        self._draw_legend()
        self.stage.draw((room.x - side - gap.x, upper - imgui.get_frame_height_with_spacing()))
        imgui.end_group()
        imgui.same_line()
        imgui.begin_child("maps", (0, upper), window_flags=imgui.WindowFlags_.no_scrollbar)
        if self.lab.sheet.is_pico8:
            self._draw_pivot_map(side)
        if found:
            self._draw_wobble(found, side)
        imgui.end_child()
        if found:
            self._draw_turn(found)
        else:
            controls.caption(self.survey.problem or "Turning it to every angle…")

    def _draw_legend(self) -> None:
        overlays = self.stage.overlays
        tips = {
            "Skipped": "Pixels of the sprite that fall between the samples",
            "Repeated": "Pixels of the sprite that are drawn twice or more",
            "Trimmed": "Corner pixels that spr_r's disc cuts off",
        }
        for name, tip in tips.items():
            count = np.count_nonzero(self.lab.artefacts[name])
            imgui.push_style_color(imgui.Col_.check_mark, ARTEFACT_COLOURS[name])
            start = imgui.get_cursor_pos_x()
            if imgui.checkbox(f"{name} {count}###{name}", name in overlays)[0]:
                overlays ^= {name}
            imgui.pop_style_color()
            controls.tooltip(tip)
            if name != KINDS[-1]:
                imgui.same_line()
                imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), start + em(8.5)))

    def _draw_turn(self, found: Survey) -> None:
        lab = self.lab
        tip = "Go to the angle with most artefacts. A click on the plot goes to the worst nearby."
        if controls.tool(icons.ICON_FA_ARROW_UP_RIGHT_DOTS, "Worst angle", tip):
            lab.stop_at((found.worst_angle + lab.setup.heading) % 1)
        imgui.same_line()
        solid = np.count_nonzero(lab.sprite.colours >= 0)
        controls.caption(
            f"Over a whole turn, up to {found.total.max():.0f} of the sprite's {solid} pixels "
            "are skipped, repeated or trimmed"
        )
        if not implot.begin_plot("##turn", (-1, -1), STILL_PLOT):
            return
        implot.setup_axes("", "pixels")
        highest = max(4.0, *(counts.max() * 1.1 for counts in found.counts.values()))
        implot.setup_axes_limits(-0.004, 1.004, -highest / 40, highest, implot.Cond_.always)
        implot.setup_axis_ticks(implot.ImAxis_.x1, 0, 1, 9, [f"{45 * n}°" for n in range(9)], False)
        for kind, counts in found.counts.items():
            style = implot.Spec(line_color=theme.vec4(ARTEFACT_COLOURS[kind]), line_weight=1.5)
            implot.plot_line(kind, np.append(found.angles, 1), np.append(counts, counts[0]), style)
        now = implot.Spec(line_color=theme.vec4(theme.TEXT))
        implot.plot_inf_lines("now", np.array([lab.setup.pose.angle % 1], float), now)
        if implot.is_plot_hovered() and imgui.is_mouse_clicked(0):
            worst = found.worst_near(implot.get_plot_mouse_pos().x, CLICK_REACH)
            lab.stop_at((worst + lab.setup.heading) % 1)
        implot.end_plot()

    def _draw_wobble(self, found: Survey, side: float) -> None:
        controls.caption(f"Wobble: up to {found.largest_wobble:.2f} px")
        controls.tooltip("How far the sprite's middle strays from a perfect turn about the pivot")
        imgui.dummy((side, side))
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        centre, lines = (low + high) / 2, imgui.get_window_draw_list()
        ring = max(np.ceil(found.largest_wobble * 4) / 4, 0.25)
        scale = side * 0.46 / ring
        lines.add_rect_filled(low, high, theme.BACKDROP)
        lines.add_circle(centre, ring * scale, theme.HOVERED)
        lines.add_line((low.x, centre.y), (high.x, centre.y), theme.RAISED)
        lines.add_line((centre.x, low.y), (centre.x, high.y), theme.RAISED)
        lines.add_text((low.x + em(0.3), low.y + em(0.2)), theme.MUTED, f"{ring:g} px")
        points = (found.wobble * scale + (centre.x, centre.y)).tolist()
        lines.add_polyline(points, theme.faded(theme.GOOD, 0.6), 1, imgui.ImDrawFlags_.closed)
        now = points[round(self.lab.setup.pose.angle * len(points)) % len(points)]
        lines.add_circle_filled(now, em(0.25), theme.TEXT)

    def _draw_pivot_map(self, side: float) -> None:
        lab, sheet = self.lab, self.lab.sheet
        setup = replace(costed(lab.setup), pivot=(0, 0))

        def measure(report: Report) -> NDArray[np.float64]:
            with printouts() as run:
                return pivot_costs(run, sheet, setup, report)

        shares = self.pivot_costs.get((sheet, setup), measure)
        controls.caption("CPU % by pivot (estimate)")
        pressed = imgui.invisible_button("pivots", (side, side))
        low, lines = imgui.get_item_rect_min(), imgui.get_window_draw_list()
        lines.add_rect_filled(low, imgui.get_item_rect_max(), theme.BACKDROP)
        if shares is None or self.pivot_costs.problem:
            text = self.pivot_costs.problem or "Measuring…"
            corner = low.x + em(0.4), low.y + em(0.3)
            lines.add_text(imgui.get_font(), em(), corner, theme.MUTED, text, side - em())
            return
        columns, rows = map(pivot_places, setup.size)
        cell, alpha = side / len(rows), 0.3 if self.pivot_costs.stale else 1
        imgui.push_font(None, imgui.get_style().font_size_base * min(cell / em(2), 1))
        # Equal costs must look equal, so the scale runs to at least twice the cheapest.
        heats = (shares - shares.min()) / max(np.ptp(shares), shares.min(), 1e-9)
        for (row, column), share in np.ndenumerate(shares):
            red, green, blue = (CHEAP + (DEAR - CHEAP) * heats[row, column]).astype(int).tolist()
            x, y = low.x + column * cell, low.y + row * cell
            corners = (x // 1, y // 1), ((x + cell) // 1 - 1, (y + cell) // 1 - 1)
            lines.add_rect_filled(*corners, theme.rgb(red << 16 | green << 8 | blue, alpha))
            text = f"{share * 100:.{int(share < 0.0995)}f}"
            size = imgui.calc_text_size(text)
            place = x + (cell - size.x) / 2, y + (cell - size.y) / 2
            lines.add_text(place, theme.faded(theme.TEXT, alpha), text)
            if (columns[column], rows[row]) == lab.setup.pivot:
                lines.add_rect(*corners, theme.WARNING)
        imgui.pop_font()
        if imgui.is_item_hovered():
            mouse = (imgui.get_mouse_pos() - low) / cell
            column, row = (min(max(int(each), 0), len(rows) - 1) for each in (mouse.x, mouse.y))
            pivot = columns[column], rows[row]
            controls.tooltip(
                f"Pivot {pivot[0]:g},{pivot[1]:g}: about {shares[row, column]:.1%} of a 60 fps "
                "frame, on a diagonal. Click to use it."
            )
            if pressed:
                lab.change(pivot=pivot)
