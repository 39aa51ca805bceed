"""Readies a rig's art for keeping the light."""

from dataclasses import replace

from workbench.rotate.light.lighting import Lighting, lighting_of
from workbench.rotate.light.maps import find_map, laid
from workbench.rotate.light.study import check_size
from workbench.rotate.rig.art import Art
from workbench.rotate.rig.model import Rig, Source
from workbench.rotate.rig.sources import LoadSheet
from workbench.rotate.sheet import Sheet


def with_lighting(art: Art, sheet: Sheet, rig: Rig, load: LoadSheet) -> Art:
    """Stacks are left as they are.

    A map is of the setup's own sprite. Parts from anywhere else have their form guessed.
    """
    flat = {name: part for name, part in art.parts.items() if not part.solids}
    if rig.light is None or not flat:
        return art
    aspects = (each for part in flat.values() for each in (*part.aspects, part.loose))
    drawings = tuple(each.frames for each in aspects if each)
    check_size(drawings)
    form = find_map(sheet, art.clip, rig.light.map_file, load)
    if form is None:
        return replace(art, lighting=lighting_of(drawings))
    maps = {}
    for name, part in flat.items():
        whole = rig.named[name]
        while whole.cut:
            whole = rig.named[whole.cut.out_of]
        if replace(whole.source, layer="") != Source():
            continue
        for frames, pivot, _ in filter(None, (part.aspects[0], part.loose)):
            x, y = (round(part.joint[n] - pivot[n] - whole.corner[n]) for n in (0, 1))
            for frame, picture in zip(frames, form.frames, strict=True):
                maps[frame] = laid(picture, (x, y), frame.colours.shape)
    files = (*art.files, *filter(None, [form.path]))
    return replace(art, lighting=Lighting(drawings, maps, form.name), files=files)
