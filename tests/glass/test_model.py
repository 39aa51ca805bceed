import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recorded import recorded
from workbench.errors import WorkbenchError
from workbench.glass.glass_files import read_glass
from workbench.glass.model import project
from workbench.glass.profile import PRESETS, format_profile, parse_profile
from workbench.glass.scene import Look, compose, original_calls
from workbench.glass.settings import ORIGINAL, RANGES, Glass, looped
from workbench.glass.shapes import unpack

# A flat disc of radius 10 through the centre, which a quarter tilt turns to face the camera.
DISC = Glass("AMKM", tilt=90)


def assert_same_call(found, expected):
    assert found[1] == pytest.approx(expected[1], abs=0.02)
    assert [found[0], *found[2:]] == [expected[0], *expected[2:]]


def test_a_whole_frame_matches_the_original():
    calls = original_calls(compose(ORIGINAL, 3.7, (640, 480), (10, 20)))
    for found, expected in zip(calls, recorded("glass"), strict=True):
        assert_same_call(found, expected)


def test_every_recorded_call_matches_in_order(shared):
    for frame in json.loads((shared / "oracles/glass.json").read_text())["frames"]:
        calls = original_calls(compose(ORIGINAL, frame["t"], frame["size"], frame["origin"]))
        for found, expected in zip(calls, frame["calls"], strict=True):
            assert_same_call(found, expected)


def test_profile_letters_count_from_a_in_either_case():
    assert parse_profile(" gz HX\n") == [(6, 25), (7, 23)]
    for profile in PRESETS.values():
        assert format_profile(parse_profile(profile)) == profile


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"profile": "GZH"}, "odd number: 3"),
        ({"profile": "GZ1X"}, "'1' at position 3"),
        ({"profile": "GZßX"}, "'ß' at position 3"),
        ({"profile": ""}, "2 to 64 pairs of letters, found 0"),
        ({"profile": "ABCD" * 33}, "found 66"),
        ({"profile": "GZGZ"}, "two different points"),
        ({"segments": 2}, "segments: expected 3 to 128, found 2"),
        ({"segments": 129}, "found 129"),
        ({"distance": 10}, "distance: expected 30 to 200"),
        ({"alpha": math.nan}, "alpha: expected 0 to 1, found nan"),
        ({"background": (0, 2, 0)}, "background: expected 0 to 1, found 2"),
    ],
)
def test_bad_settings_name_their_cause(changes, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Glass(**changes)


def test_a_repeated_point_adds_no_quads():
    assert len(project(Glass("GZGZHX", segments=5), 1, (0, 0), 180)) == 5


@given(
    st.lists(
        st.tuples(st.integers(0, 25), st.integers(0, 25)), min_size=2, unique=True, max_size=9
    ),
    st.floats(-1000, 1000),
    st.sampled_from(Look),
)
def test_any_shape_stays_in_front_of_the_nearest_camera(points, time, view):
    glass = Glass(format_profile(points), segments=3, distance=RANGES["distance"][0])
    scene = compose(glass, time, (320, 180), view=view)
    assert (scene.quads.depth > 0).all()
    assert np.isfinite(scene.quads.corners).all()
    assert (np.diff(scene.quads.nearness) >= 0).all()
    assert scene.fills is None or ((scene.fills >= 0) & (scene.fills < 2**32)).all()


def test_light_falls_as_the_cosine_of_its_angle():
    for height, angle, expected in (0, 0, 1), (60, 0, 0.5), (0, 60, 0.5), (0, 180, -1):
        glass = replace(DISC, light_height=height, light_angle=angle)
        assert project(glass, 0, (0, 0), 180).light == pytest.approx(expected)


def test_views_colour_a_disc_that_faces_the_camera():
    def colours(view):
        scene = compose(replace(DISC, light_height=20), 0, (320, 180), view=view)
        return np.array([unpack(each)[:3] for each in scene.fills.tolist()])

    assert colours(Look.normals) == pytest.approx(np.tile([127.5, 127.5, 255], (16, 1)), abs=0.5)
    assert (colours(Look.lighting) == round(255 * math.cos(math.radians(20)))).all()
    assert compose(DISC, 0, (320, 180), view=Look.wireframe).fills is None
    depths = compose(ORIGINAL, 1, (320, 180), view=Look.depth)
    assert unpack(int(depths.fills[depths.quads.depth.argmin()]))[0] == 255
    assert unpack(int(depths.fills[depths.quads.depth.argmax()]))[0] < 50


def test_picking_finds_the_nearest_quad_that_is_drawn():
    quads = project(Glass("KZKA", segments=4, turn=10), 0, (0, 0), 180)
    near = quads.at(5, 0, 4)
    far = quads.at(5, 0, near)
    assert quads.depth[near] < 40 < quads.depth[far]
    assert quads.at(100, 0, 4) is None
    assert quads.at(5, 0, 0) is None


def test_the_ground_covers_a_tall_canvas():
    assert compose(ORIGINAL, 0, (100, 4000)).bands[-1].bottom == 4000


@given(st.floats(-10, 10), st.floats(1, 120))
def test_a_fitted_loop_ends_where_it_began(rate, seconds):
    glass = looped(Glass(spin_z=rate), seconds)
    assert np.sign(glass.spin_z) == np.sign(rate)
    assert abs(glass.spin_z - rate) <= math.tau / seconds + 1e-9
    first, last = (project(glass, 0.3 + time, (0, 0), 180) for time in (0, seconds))
    assert np.sort(first.corners, axis=None) == pytest.approx(
        np.sort(last.corners, axis=None), abs=1e-6
    )


def test_a_glass_file_of_version_1_opens_as_editors_save_it(tmp_path):
    path, start = tmp_path / "a.glass", '\ufeff{"format": "pixel-workbench glass",\r\n"version": '
    path.write_text(start + '1, "segments": 5, "colour": [1, 0, 0.5]}', "utf-8")
    assert read_glass(path) == Glass(segments=5, colour=(1, 0, 0.5))
    for rest, cause in (
        ("2}", "version 1"),
        ('1, "segment": 5}', "segment"),
        ('1, "alpha": 2}', "0 to 1"),
    ):
        path.write_text(start + rest, "utf-8")
        with pytest.raises(WorkbenchError, match=cause):
            read_glass(path)
