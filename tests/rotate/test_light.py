"""The right answers come from solids that are lit afresh by Lambert's law."""

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.pixels.animation import unpacked
from workbench.rotate import turn_frames
from workbench.rotate.light.choices import Light
from workbench.rotate.light.ramps import UNLIT
from workbench.rotate.light.shading import shade
from workbench.rotate.light.study import study_light
from workbench.rotate.methods import METHODS
from workbench.rotate.sprite import CLEAR, Pose, Sprite, packed_colour

REDS = "#5c1a33", "#a3283c", "#e0523e", "#ff9660"
BLUES = "#1f2a5c", "#2f4fa0", "#4a86d9", "#8cc4f5"
INK, WHITE, GREEN = 8, 9, 10
NAMES = *REDS, *BLUES, "#100c18", "#ffffff", "#30c040"
PALETTE = unpacked([packed_colour(each) for each in NAMES])
MIDDLE, BOX = (16, 16), (-16, -16, 16, 16)
DOWN, ACROSS = np.mgrid[:32, :32] - 15.5


def egg_normals(length=12, width=12):
    x, y = ACROSS / length, DOWN / width
    depth = min(length, width)
    normals = np.array(
        [x * depth / length, -y * depth / width, np.sqrt(np.maximum(1 - x * x - y * y, 0))]
    )
    return normals / np.linalg.norm(normals, axis=0), x * x + y * y < 1


def lit(normals, inside, lamp=0.375, first=0):
    towards = np.array([np.cos(lamp * np.pi * 2), np.sin(lamp * np.pi * 2), 1]) / np.sqrt(2)
    levels = np.digitize(np.tensordot(towards, normals, 1), [0.25, 0.6, 0.87])
    rim = np.any([np.roll(inside, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
    return np.select([inside, rim], [levels + first, INK], CLEAR).astype(np.int32)


def egg(length=12, width=12, lamp=0.375, first=0):
    return lit(*egg_normals(length, width), lamp, first)


def quilt(kind):
    """Return a disc of bumps that looks the same after a quarter turn, and its map."""
    inside, waves = egg_normals()[1], np.array([ACROSS, -DOWN]) * np.pi / 6
    heights = 0.5 + np.cos(waves).sum(axis=0) / 4
    normals = np.array([*np.sin(waves), np.ones(inside.shape)])
    normals /= np.linalg.norm(normals, axis=0)
    channels = (normals + 1) / 2 if kind == "normals" else [heights] * 3
    return lit(normals, inside), np.rint(np.dstack([*channels, inside]) * 255).astype(np.uint8)


def turned(colours, angle, light=Light(), method="cleanedge", maps=None, **pose):  # noqa: B008
    sprite, pose = Sprite(colours, PALETTE), Pose(MIDDLE, angle, **pose)
    study = study_light([[sprite]], light, None if maps is None else {sprite: maps})
    return shade(study, sprite, METHODS[method].turn(sprite, pose), pose).within(BOX)


def study_of(colours, light=Light()):  # noqa: B008
    return study_light([[Sprite(colours, PALETTE)]], light)


def agreement(found, right):
    return (found == right)[(right != CLEAR) & (right != INK)].mean()


@pytest.mark.parametrize("lamp", [0.0, 0.125, 0.25, 0.375, 0.5])
def test_the_lamp_is_found(lamp):
    assert abs((study_of(egg(14, 9, lamp)).lamp - lamp + 0.5) % 1 - 0.5) < 0.02


def test_ramps_are_found_from_dark_to_light_and_the_outline_is_in_none():
    colours = np.where(ACROSS < 2, egg(), egg(first=4))
    colours[20:24, 18:22] = [[4, 5, 6, 7]] * 4
    ramps = study_of(colours).ramps
    assert [ramps.names(0), ramps.names(1), ramps.names(UNLIT)] == [REDS, BLUES, (NAMES[INK],)]


def test_unturned_art_is_itself_whatever_the_lamp():
    assert (turned(egg(), 0, Light(lamp=0.1, strength=2)) == egg()).all()


@pytest.mark.parametrize("method", ["redraw", "cleanedge", "spr_r"])
@pytest.mark.parametrize("angle", [0.1, 0.25, 0.5, 0.8])
def test_a_ball_looks_the_same_at_every_angle(method, angle):
    assert agreement(turned(egg(), angle, method=method), egg()) > 0.88


def test_an_egg_is_lit_as_if_it_were_drawn_upright():
    assert agreement(turned(egg(14, 8), 0.25), egg(8, 14)) > 0.9


@pytest.mark.parametrize("flips", [(True, False), (False, True), (True, True)])
def test_a_flip_leaves_the_light_where_it_is(flips):
    assert agreement(turned(egg(14, 8), 0, flip_x=flips[0], flip_y=flips[1]), egg(14, 8)) > 0.9


def test_a_scaled_sprite_is_lit_alike():
    assert agreement(turned(egg(7, 7), 0.5, scale=2), egg(14, 14)) > 0.75


def test_art_that_is_saved_enlarged_keeps_its_large_pixels():
    small = egg(7, 5)[8:24, 8:24]
    found = turned(small.repeat(2, 0).repeat(2, 1), 0.5)
    assert (found == found[::2, ::2].repeat(2, 0).repeat(2, 1)).all()
    assert agreement(found[::2, ::2], small) > 0.8


def test_eyes_markings_lines_and_the_outline_stay():
    colours = egg()
    colours[11:13, 12] = colours[11:13, 17] = INK
    colours[18:21, 10:14] = GREEN
    colours[9:20, 15] = 0
    detail = np.isin(colours, [INK, GREEN])
    detail[9:20, 15] = True
    found = np.rot90(turned(colours, 0.5), 2)
    assert (found == colours)[detail].all()
    assert agreement(np.rot90(found, 2), egg()) > 0.8


def test_a_patch_in_a_lighter_shade_stays_lighter_than_what_is_round_it():
    colours = egg()
    colours[19:23, 18:22] = 2
    assert (egg()[18:24, 17:23] < 2).all()
    found = np.rot90(turned(colours, 0.25), -1)
    assert (found > np.rot90(egg(), -1))[19:23, 18:22].mean() > 0.8


@pytest.mark.parametrize("angle", [0.15, 0.5, 0.7])
def test_a_glint_stays_under_the_lamp_with_its_shape(angle):
    colours = egg()
    colours[10, 10:13] = colours[11, 10] = WHITE
    spots = np.argwhere(turned(colours, angle) == WHITE)
    assert (spots - spots[0]).tolist() == [[0, 0], [0, 1], [0, 2], [1, 0]]
    assert abs(spots[0] - 10).max() <= 1


def test_flat_paint_in_a_shade_of_the_ramp_neither_changes_nor_hides_the_light():
    colours = egg(7, 7)
    colours[:6] = 0
    found = np.rot90(turned(colours, 0.5), 2)
    assert (found[:6] == 0).all()
    assert agreement(np.rot90(found, 2), egg(7, 7)) > 0.9


def test_a_pair_of_white_eyes_is_not_a_glint():
    colours = egg()
    colours[10:12, 11:13] = colours[10:12, 18:20] = WHITE
    assert ((np.rot90(turned(colours, 0.5), 2) == WHITE) == (colours == WHITE)).all()


def test_shades_move_smoothly_and_leave_hardly_any_stray_pixels():
    spin = np.array([turned(egg(), step / 24) for step in range(24)])
    inside = np.isin(spin, range(4)).all(axis=0)
    assert abs(np.diff(spin, axis=0))[:, inside].max() == 1
    steps = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
    joined = np.any([np.roll(spin, step, (1, 2)) == spin for step in steps], axis=0)
    assert (~joined)[:, inside].sum() < len(spin) / 8


@pytest.mark.parametrize("kind", ["flat", "overhead", "stripes", "empty"])
def test_art_with_no_light_is_left_alone(kind):
    normals, inside = egg_normals()
    paint = {
        "flat": 1,
        "overhead": np.digitize(normals[2], [0.4, 0.7, 0.9]),
        "stripes": np.indices(inside.shape)[1] // 2 % 2 + 1,
        "empty": CLEAR,
    }[kind]
    colours = np.where(inside, paint, CLEAR).astype(np.int32)
    assert not study_of(colours).has_light
    assert (turned(colours, 0.25) == np.rot90(colours)).all()


def test_no_strength_is_plain_turning_and_half_lies_between():
    assert (turned(egg(), 0.5, Light(strength=0)) == np.rot90(egg(), 2)).all()
    half = turned(egg(), 0.5, Light(strength=0.5))
    assert 0.2 < agreement(half, egg()) < 0.8


def test_an_unlit_colour_neither_moves_nor_spreads():
    found = np.rot90(turned(egg(), 0.5, Light().with_unlit([REDS[3]])), 2)
    assert ((found == 3) == (egg() == 3)).all()
    assert (found != egg()).any()


def test_colours_of_other_hues_are_shaded_together_once_they_are_joined():
    colours = np.array([4, 1, GREEN, WHITE, 0, 0, 0, 0, INK, CLEAR], np.int32)[egg()]
    light = Light().with_ramp([BLUES[0], REDS[1], NAMES[GREEN], NAMES[WHITE]])
    assert agreement(turned(colours, 0.5), colours) < 0.5
    assert agreement(turned(colours, 0.5, light), colours) > 0.9


def test_a_ramp_can_be_split():
    ramps = study_of(egg(), Light().with_ramp(REDS).with_ramp(REDS[2:])).ramps
    assert {ramps.names(0), ramps.names(1)} == {REDS[:2], REDS[2:]}


@pytest.mark.parametrize("kind", ["normals", "heights"])
def test_a_map_gives_a_form_that_could_not_be_guessed(kind):
    colours, picture = quilt(kind)
    assert agreement(turned(colours, 0.25, maps=picture), colours) > 0.85
    assert agreement(turned(colours, 0.25), colours) < 0.6


def test_what_stands_still_in_an_animation_does_not_flicker():
    first, second = egg(11, 8), egg(11, 8)
    second[10:22, 27:31] = second[12:20, 24:27] = 1
    frames = tuple(Sprite(each, PALETTE) for each in (first, second))
    study, pose = study_light([frames], Light()), Pose(MIDDLE, 0.25)
    one, other = (
        np.rot90(shade(study, each, METHODS["quarter"].turn(each, pose), pose).within(BOX), -1)
        for each in frames
    )
    assert (one == other)[:, :20].all()
    assert (one != first)[:, :20].any()


def test_parts_share_one_lamp():
    parts = [Sprite(each, PALETTE) for each in (egg(), egg(6, 6, lamp=0.33, first=4))]
    study = study_light([[each] for each in parts], Light())
    assert abs(study.lamp - 0.375) < 0.02
    assert set(study.frames) == set(parts)


def test_any_picture_keeps_its_silhouette_and_its_own_colours():
    random = np.random.default_rng(5)
    for _ in range(40):
        height, width = random.integers(1, 33, 2)
        colours = egg(*random.uniform(2, 18, 2), random.random() / 2)[-height:, :width].copy()
        noise = random.random(colours.shape) < random.random() ** 3
        colours[noise] = random.integers(CLEAR, len(PALETTE), noise.sum())
        sprite = Sprite(colours, PALETTE)
        pose = Pose((3, 3), random.random(), scale=random.choice([0.25, 1, 1, 3]))
        sources = METHODS["tline"].turn(sprite, pose)
        found = shade(study_light([[sprite]], Light()), sprite, sources, pose).cells
        assert ((found == CLEAR) == (sources.coloured(sprite).cells == CLEAR)).all()
        assert set(found.flat) <= {CLEAR, *colours.flat}


@pytest.mark.parametrize("bad", [{"lamp": 2}, {"strength": float("nan")}, {"unlit": ("red",)}])
def test_bad_choices_are_refused(bad):
    with pytest.raises(WorkbenchError, match="expected"):
        Light(**bad)


def test_too_many_pixels_are_refused():
    frames = np.full((3, 700, 1024, 4), 255, np.uint8)
    with pytest.raises(WorkbenchError, match="2,097,152 pixels"):
        turn_frames(frames, [0], keep_light=True)
