import random

import numpy as np
import pytest


def points(screen):
    return {(x, y) for y, x in np.argwhere(screen).tolist()}


def midpoint_circle(radius):
    x, y, error, octant = radius, 0, 1 - radius, set()
    while y <= x:
        octant |= {(x, y), (y, x)}
        y += 1
        x -= error >= 0
        error += 2 * y + 1 - (2 * x if error >= 0 else 0)
    return {(x * i, y * j) for x, y in octant for i in (1, -1) for j in (1, -1)}


def test_circles_follow_the_midpoint_algorithm(p8):
    for radius in range(64):
        rim = {(64 + x, 64 + y) for x, y in midpoint_circle(radius)}
        assert points(p8.fresh(f"circ(64,64,{radius}.9,7)")) == rim
        disc = {(x, y) for end, y in rim for x in range(128 - end, end + 1)}
        assert points(p8.fresh(f"circfill(64,64,{radius},7)")) == disc


def test_a_negative_radius_draws_nothing_or_everything_when_inverted(p8):
    assert not p8.draw("circ(9,9,-1,7) circfill(9,9,-1,7)").any()
    assert (p8.draw("poke(0x5f34,2) circfill(9,9,-1,0x1807)") == 7).all()


def test_a_half_radius_can_give_an_even_diameter(p8):
    assert p8.sketch("poke(0x5f36,2) circfill(1,1,1.5,1)", 4, 4) == [".11.", "1111", "1111", ".11."]


@pytest.mark.parametrize(
    "shape",
    ["circfill(50,60,20", "ovalfill(-9,5,90,40", "rectfill(5,6,70,8", "rrectfill(3,4,50,40,9"],
)
def test_an_inverted_shape_fills_the_rest_of_the_screen(p8, shape):
    inside = p8.draw(f"{shape},0x1807)") == 7
    assert 0 < inside.sum() < 5000
    assert ((p8.fresh(f"poke(0x5f34,2) {shape},0x1807)") == 7) == ~inside).all()


def test_an_oval_is_symmetrical_and_touches_its_box_whatever_the_order_of_corners(p8):
    for right, bottom in (10, 5), (11, 40), (3, 3), (60, 4), (40, 41), (3, 9):
        for name in "oval", "ovalfill":
            screen = p8.fresh(f"{name}(3,3,{right},{bottom},7)")
            box = screen[3 : bottom + 1, 3 : right + 1]
            assert box.sum() == screen.sum() and box[0].any() and box[:, 0].any()
            assert (box == box[::-1]).all() and (box == box[:, ::-1]).all()
            assert (p8.fresh(f"{name}({right},3,3,{bottom},7)") == screen).all()


def test_a_rounded_rectangle_of_radius_2_lacks_three_pixels_at_each_corner(p8):
    assert np.count_nonzero(p8.draw("rrectfill(50,80,40,30,2,8)")) == 40 * 30 - 4 * 3
    outline = ["..111..", ".1...1.", "1.....1", "1.....1", ".1...1.", "..111.."]
    assert p8.clear().sketch("rrect(0,0,7,6,2,1)", 7, 6) == outline
    assert not p8.fresh("rrectfill(5,5,0,9,0,7) rrect(5,5,9,-1,0,7)").any()


def test_rectangles_include_both_corners_and_round_down(p8):
    code = "rect(3.9,2,-0.5,0,1) rectfill(6,2,5,1,2)"
    assert p8.sketch(code, 7, 3) == ["1111...", "...1.22", "1111.22"]


def test_a_line_is_cut_at_the_edge_before_it_is_rounded(p8):
    """As on a public cart's label, which lacks (0, 61)."""
    assert points(p8.fresh("line(2,66,-1,60,11)")) == {(0, 62), (1, 63), (1, 64), (2, 65), (2, 66)}


def test_a_line_takes_the_nearest_pixel_in_each_step_even_when_clipped(p8):
    rng = random.Random(1)
    for _ in range(100):
        # An odd number of steps never lands halfway between two pixels.
        steps, x, y = rng.randrange(1, 170, 2), rng.randint(-50, 170), rng.randint(-50, 170)
        dx, dy = rng.sample([rng.choice((steps, -steps)), rng.randint(-steps, steps)], 2)
        exact = [(x + i * dx / steps, y + i * dy / steps) for i in range(steps + 1)]
        nearest = {(round(u), round(v)) for u, v in exact if min(u, v) >= 0}
        expected = {point for point in nearest if max(point) < 128}
        assert points(p8.fresh(f"line({x},{y},{x + dx},{y + dy},7)")) == expected
    assert points(p8.fresh("line(-32000,-32000,32000,32000)")) == {(i, i) for i in range(128)}


def test_a_tie_in_a_line_falls_as_in_pictures_that_pico8_saved(p8):
    # A step of 1/6 is rounded toward the upper end, and one of 1/2 is exact.
    for ends in "0,0,6,1", "6,1,0,0":
        assert p8.clear().sketch(f"line({ends},1)", 7, 2) == ["1111...", "....111"]
    assert p8.clear().sketch("line(0,1,6,0,1)", 7, 2) == ["...1111", "111...."]
    assert p8.clear().sketch("line(0,0,2,1,1)", 3, 2) == ["1..", ".11"]


def test_a_line_continues_from_the_last_unless_that_was_ended(p8):
    code = "line(0,0,2,0,1) line(2,2,2) line() line(4,0) line(4,1,3)"
    assert p8.sketch(code, 5, 3) == ["112.3", "..2.3", "..2.."]


def test_a_colour_sets_the_pen_and_is_coerced(p8):
    code = """pset(0,0) pset(1,0,"9") pset(2,0) pset(3,0,18.9)
    pset(4,0,true) pset(5,0,-1) pset(6,0,nil)"""
    assert p8.sketch(code, 7, 1) == ["6992.f."]
    assert p8.run("color(3), color(), color(1)") == "0, 3, 6"


def test_the_camera_moves_drawing_and_pget_and_the_clip_box_stays_put(p8):
    assert p8.sketch("camera(-1,-1) clip(0,0,3,2) rectfill(0,0,9,9,5)", 3, 2) == ["...", ".55"]
    assert p8.run("pget(0,0), pget(-1,-1), camera()") == "5, 0, -1, -1"
    assert p8.sketch("cls() clip(1,0,9,1) clip(0,0,3,9,true) rectfill(0,0,99,99)", 3, 1) == [".55"]


def test_a_fill_pattern_reads_from_its_highest_bit_and_may_have_holes(p8):
    expected = ["4eee4e", "e4eee4", "eeeeee", "eee4ee"]
    assert p8.sketch("fillp(0b1000010000000001) rectfill(0,0,5,3,0x4e)", 6, 4) == expected
    holes = [row.replace("4", ".") for row in expected]
    assert p8.clear().sketch("fillp(0x8401.8) for y=0,3 do line(0,y,5,y,0x4e) end", 6, 4) == holes
    assert p8.run("tostr(fillp(),1)") == '"0x8401.8000"'


def test_a_patterned_span_agrees_with_single_pixels(p8):
    start = "fillp(0x9a3c) poke(0x5f5e,0xf7) memset(0x6000,0x98,0x2000) color(0x25)"
    spans = p8.draw(f"{start} for y=0,127 do rectfill(y\\3,y,y,y) end")
    assert (p8.fresh(f"{start} for y=0,127 do for x=y\\3,y do pset(x,y) end end") == spans).all()


def test_a_colour_can_carry_a_pattern(p8):
    assert p8.sketch("poke(0x5f34,1) rectfill(0,0,3,0,0x104e.a000)", 4, 1) == ["4e4e"]
    assert p8.sketch("cls() rectfill(0,0,3,0,0x114e.3000)", 4, 1) == ["ee.."]


def test_the_secondary_palette_applies_to_shapes_after_the_draw_palette(p8):
    code = "fillp(0x3000.2) pal(12,0x87,2) pal(3,12) rectfill(0,0,3,0,3)"
    assert p8.sketch(code, 4, 1) == ["7788"]


def test_the_bit_mask_limits_the_planes_that_are_written(p8):
    code = "cls(0b1001) poke(0x5f5e,0x23) pset(0,0,7) rectfill(1,0,2,0,7) print('_',4,-4,7)"
    assert p8.draw(code)[0, :8].tolist() == [10, 10, 10, 9, 10, 10, 10, 9]
