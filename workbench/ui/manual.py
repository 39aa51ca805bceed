"""The lessons and the manual, in a column beside the work; and About."""

import os
import re
import webbrowser
from functools import cache
from pathlib import Path

from imgui_bundle import imgui, rich_md

from workbench.resources import manual_folder, version
from workbench.ui import dialogs, theme
from workbench.ui.theme import em
from workbench.ui.widgets import controls

CONTENTS = "index.md"
LESSONS = "rotation", "rig", "inspector", "party", "debugger"
PICTURE = re.compile(r"(!\[[^]]*\]\()([^)]+)")
# In em, and as a share of the window's width.
WIDTH, MOST_SHARE = 44, 0.33


@cache
def page_text(page: Path) -> str:
    """Return a page's Markdown, with its pictures named in full."""

    def in_full(match: re.Match[str]) -> str:
        return f"{match[1]}<{Path(os.path.normpath(page.parent / match[2])).as_posix()}>"

    return PICTURE.sub(in_full, page.read_text(encoding="utf-8"))


def title_of(name: str) -> str:
    return page_text(manual_folder() / name).partition("\n")[0].lstrip("# ")


class Manual:
    def __init__(self) -> None:
        # The page on show, after those that led to it.
        self.trail: list[Path] = []
        self._heading = ""
        self._is_new = False
        self._context: rich_md.Context | None = None

    def show(self, name: str = CONTENTS) -> None:
        self.trail, self._heading, self._is_new = [manual_folder() / name], "", True

    def draw(self) -> None:
        if not self.trail:
            return
        if self._context is None:
            options = rich_md.MarkdownOptions()
            options.callbacks.on_open_link = self.follow
            options.font_options.regular_size = theme.FONT_SIZE
            self._context = rich_md.create_context(options)
        viewport = imgui.get_main_viewport()
        width = min(em(WIDTH), viewport.size.x * MOST_SHARE) // 1
        imgui.push_style_color(imgui.Col_.window_bg, theme.BACKDROP)
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0)
        is_drawn = imgui.internal.begin_viewport_side_bar(
            "manual", viewport, imgui.Dir.right, width, 0
        )
        imgui.pop_style_var()
        imgui.pop_style_color()
        if is_drawn:
            self._draw_page()
        imgui.end()

    def follow(self, link: str) -> None:
        if link.startswith("https://"):
            webbrowser.open(link)
            return
        name, _, heading = link.partition("#")
        shown = self.trail[-1]
        page = Path(os.path.normpath(shown.parent / name)) if name else shown
        if page.is_file() and page.suffix == ".md":
            self.trail.append(page)
            self._heading, self._is_new = heading, True

    def close(self) -> None:
        if self._context is not None:
            rich_md.destroy_context(self._context)

    def _draw_page(self) -> None:
        if controls.tool("", "Back", "The page before", enabled=len(self.trail) > 1):
            self.trail.pop()
            self._heading, self._is_new = "", True
        imgui.same_line()
        if controls.tool("", "Contents", "Every lesson and page"):
            self.show()
        imgui.same_line()
        if controls.tool("", "Close", "Give the room back to the panels"):
            self.trail = []
            return
        imgui.begin_child("page")
        is_new, self._is_new = self._is_new, False
        rich_md.render_raw(page_text(self.trail[-1]))
        if is_new:
            found = (
                each.y for each in rich_md.last_render_headings() if each.slug == self._heading
            )
            imgui.set_scroll_y(next(found, 0))
        imgui.end_child()


class About:
    title = "About"

    def __init__(self, manual: Manual) -> None:
        self._manual, self._version = manual, version()

    def draw(self) -> dialogs.Outcome:
        imgui.text(f"Pixel Workbench {self._version}")
        imgui.text_disabled(f"Dear ImGui {imgui.get_version()}. Under the MIT licence.")
        imgui.spacing()
        imgui.text("It grows from the work of @P_Malin, hsandt and jihem,")
        imgui.text("Andy Wallace, and the Riko4 project.")
        imgui.spacing()
        if dialogs.confirm("Close"):
            return dialogs.cancel
        imgui.same_line()
        return (lambda: self._manual.show("credits.md")) if imgui.button("Credits") else None
