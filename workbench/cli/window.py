"""`workbench [FILE...]`: open the window, or save a picture of it."""

import io
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Force,
    flag,
    new_app,
    option,
    parse_size,
    plan_outputs,
    write_outputs,
)
from workbench.errors import WorkbenchError
from workbench.resources import version

app = new_app()


class PanelKey(StrEnum):
    glass = "glass"
    rotation = "rotation"
    rif = "rif"
    console = "console"


@app.command()
def window(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Each opens in its panel.")
    ] = None,
    panel: Annotated[PanelKey | None, option("Fill the window with this.")] = None,
    screenshot: Annotated[Path | None, option("Save a PNG and exit.")] = None,
    size: Annotated[str | None, option("The window's size.", "WxH")] = None,
    force: Force = False,
    shows_version: Annotated[bool, flag("--version", "Print the version and exit.")] = False,
) -> None:
    """Open the workbench. These subcommands need no window, and each has its own --help:

    \b
      run      run a PICO-8 cart or a Riko4 program
      rotate   rotate a sprite, bake frames, compare methods
      rif      describe, check, repair and compare RIF images
      convert  convert among RIF, PNG, GIF, BMP and PICO-8 sheets
      glass    export the spinning glass, or an effect
    """
    if shows_version:
        typer.echo(f"Pixel Workbench {version()}")
        return
    from workbench.ui.app import App, Screenshot, panel_classes

    files = files or []
    outputs = plan_outputs([screenshot], files, force)
    window_size = parse_size(size) if size else None
    application = App(panel_classes(), files, panel or "", window_size, remember=not screenshot)
    pictures: list[Screenshot] = []
    if screenshot:
        application.capture(pictures.append)
        application.capture(lambda _: application.exit())
    application.run()
    if screenshot and pictures:
        from PIL import Image

        problems = [*application.workspace.errors.values(), *application.workspace.faults.values()]
        if problems:
            raise WorkbenchError("\n".join(map(str, problems)))
        encoded = io.BytesIO()
        Image.fromarray(pictures[0]).save(encoded, "PNG")
        outputs.reading(application.workspace.files_read)
        write_outputs(outputs, {screenshot: encoded.getvalue()})
