"""Godot 4's SpriteFrames resource, as text."""

import json

from workbench.formats.atlases import Atlas, AtlasFrame


def encode_sprite_frames(atlas: Atlas) -> bytes:
    """Return a .tres file that lies beside the sheet.

    Godot has no pivot for a frame, and an AnimatedSprite2D centres it. So each frame gets a margin
    that puts its pivot in the middle.
    """
    shapes = [f"region = Rect2{each.area}\nmargin = Rect2{_margin(each)}" for each in atlas.frames]
    numbers = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
    textures = [
        f'[sub_resource type="AtlasTexture" id="frame_{number}"]\natlas = ExtResource("1")\n{shape}'
        for shape, number in numbers.items()
    ]
    animations = []
    for name, order in atlas.animations.items():
        # A frame lasts for its duration divided by the animation's speed, in seconds.
        unit = min(atlas.frames[each].duration for each in order)
        frames = ",\n".join(
            f'{{"duration": {atlas.frames[each].duration / unit}, '
            f'"texture": SubResource("frame_{numbers[shapes[each]]}")}}'
            for each in order
        )
        animations.append(
            f'{{\n"frames": [\n{frames}\n],\n"loop": {json.dumps(name not in atlas.once)},\n'
            f'"name": &{_quoted(name)},\n'
            f'"speed": {1000 / unit}\n}}'
        )
    sections = [
        f'[gd_resource type="SpriteFrames" load_steps={len(textures) + 2} format=3]',
        f'[ext_resource type="Texture2D" path={_quoted(atlas.image)} id="1"]',
        *textures,
        f"[resource]\nanimations = [{', '.join(animations)}]\n",
    ]
    return "\n\n".join(sections).encode(errors="replace")


def _quoted(text: str) -> str:
    """Godot's strings have JSON's escapes."""
    return json.dumps(text, ensure_ascii=False)


def _margin(frame: AtlasFrame) -> tuple[int, ...]:
    """Return the pixels to add before the frame's own, across and down, and then in all."""
    before, added = [], []
    sides = zip(frame.pivot, frame.size, frame.offset, frame.area[2:], strict=True)
    for pivot, whole, offset, kept in sides:
        half = max(pivot, whole - pivot)
        before.append(round(half - pivot) + offset)
        added.append(round(2 * half) - kept)
    return *before, *added
