"""Changing an effect's numbers and controls as it plays."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.glass.effects import SIZE, effect, entry, play_until
from workbench.errors import WorkbenchError
from workbench.glass.party.controls import ControlKind, EffectControl
from workbench.glass.party.effect import EffectProcess
from workbench.glass.party.numerals import (
    colours_in,
    differs_only_in_numbers,
    numerals_in,
    respelled,
)
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import Request


def edited(original, old, new):
    assert original.source.count(old) == 1
    return replace(original, source=original.source.replace(old, new))


def corner(mesh):
    """Return the far corner of the first rectangle."""
    return mesh.vertices["position"][2].tolist()


def test_numbers_are_found_with_their_own_signs_and_not_in_text():
    source = 'x2=a-1+f(-2.5f,1\'000)-3e-4;/*5*/s="6";return-0x1F; //7'
    assert [each.text for each in numerals_in(source, True)] == "1 -2.5f 1000 3e-4 -0x1F".split()
    source = "x = 1if y2 else-.5j # 3\n'''4\n5'''; z = 1_0"
    assert [each.text for each in numerals_in(source, False)] == ["1", "-.5j", "10"]


@pytest.mark.parametrize(
    ("text", "steps", "expected"),
    [
        ("3", -5, "-2"),
        ("360", 2, "380"),
        (".25f", 3, ".28f"),
        ("0.5", -50, "0.00"),
        ("99.", 2, "101."),
        ("12e3", 1, "13e3"),
        ("2u", -9, "0u"),
        ("0x0F", 11, "0x1A"),
        ("017", 1, "020"),
    ],
)
def test_a_dragged_number_keeps_its_type_and_style(text, steps, expected):
    assert numerals_in(text, True)[0].nudged(steps) == expected


def test_a_number_that_turns_negative_makes_no_new_operator():
    assert respelled("a-3", numerals_in("a-3", True), ["-1"]) == " -1"
    assert differs_only_in_numbers("a-3*f(2)", "a- -1*f(-2.5)", True)
    assert not differs_only_in_numbers("a-3", "a+3", True)


def test_colours_are_read_and_spelled_in_their_own_form():
    source = "0x80FF0000 IM_COL32(255, 0, 0, 51) ImColor(0.f,1.f,.2f) IM_COL32(x,0,0,0) 0xff00"
    packed, whole, shares = colours_in(source, True)
    assert (packed.channels, whole.channels) == ([0, 0, 1, 128 / 255], [1, 0, 0, 0.2])
    assert packed.spelled([1, 0.2, 0, 0]) == ["0x000033FF"]
    assert whole.spelled([0, 0.2, 1, 1]) == ["0", "51", "255", "255"]
    assert shares.spelled([1, 0.2, 0]) == ["1.000f", "0.200f", "0.000f"]


def test_an_entrys_numbers_change_without_compiling_wherever_cpp_allows():
    original = entry(
        "static int n=100;n++;int cells[8];const char*none=0;\n"
        "d->AddRectFilled(a,{scale*1.5f+WIDE+sizeof cells,n+S(9)[0]-57.f},0xff112233);",
        "#define WIDE 20\n#define S(x) #x\nfloat scale=4;\n",
    )
    with closing(EffectProcess(original)) as process:

        def tweak(old, new):
            mesh = process.draw(Request(1, SIZE), edited(original, old, new))
            return *corner(mesh), mesh.needs_compiling

        assert corner(process.draw(Request(1, SIZE))) == [58, 161]
        # The frame is run again from the state before it, so `n` stands still.
        assert tweak("1.5f", "-2.5f") == (42, 161, False)
        assert tweak("scale=4", "scale=10") == (67, 161, False)
        assert tweak("n=100", "n=7") == (58, 68, False)
        assert tweak("WIDE 20", "WIDE 21") == (59, 161, True)
        for old, new in ("[8]", "[9]"), ("S(9)", "S(8)"), ("1.5f", "2"):
            assert tweak(old, new) == (58, 161, True)
        recoloured = process.draw(Request(1, SIZE), edited(original, "0xff11", "0x0144"))
        assert recoloured.vertices["colour"][0].tolist() == [0x33, 0x22, 0x44, 1]


def test_a_count_that_outgrows_its_local_array_spoils_nothing():
    original = entry(
        "int n=8;ImVec2 p[8],*last=p+n-1;for(auto*q=p;q<=last;)*q++={7,7};\n"
        'd->AddRectFilled(a,b,~0);d->AddPolyline(p,n,~0);d->AddText(a,~0,"constant");'
    )
    with closing(EffectProcess(original)) as process:
        first = process.draw(Request(1, SIZE)).vertices
        assert corner(process.draw(Request(2, SIZE), edited(original, "n=8", "n=900"))) == [*SIZE]
        assert process.draw(Request(3, SIZE)).vertices.tobytes() == first.tobytes()


def test_a_tweaked_entry_goes_on_from_its_state_until_it_is_shown_as_exported():
    original = entry("static int n;n+=2;d->AddRectFilled(a,ImVec2(n,1),~0);")
    faster = edited(original, "+=2", "+=3")
    with closing(EffectProcess(original)) as process:
        assert corner(process.draw(Request(1, SIZE))) == [61 * 2, 1]
        assert corner(process.draw(Request(2, SIZE), faster)) == [61 * 2 + 60 * 3, 1]
        assert corner(process.draw(Request(2, SIZE, as_exported=True), faster)) == [121 * 3, 1]


def test_a_size_is_compiled_again_and_a_bad_number_spoils_nothing():
    original = entry("char c[8];d->AddRectFilled(a,ImVec2(sizeof c,60/int(t+2)),~0);")
    player = Player(lambda: None)
    try:
        player.play(original)
        play_until(player, lambda: player.mesh, 0)
        assert not player.follow(edited(original, "char", "int"))
        assert player.follow(edited(original, "[8]", "[9]"))
        play_until(player, lambda: corner(player.mesh) == [9, 30], 0)
        assert player.follow(edited(original, "+2", "+0"))
        play_until(player, lambda: player.error, 0)
        assert "divide by zero" in str(player.error) and corner(player.mesh) == [9, 30]
        assert player.follow(edited(original, "+2", "+3"))
        play_until(player, lambda: corner(player.mesh) == [8, 20], 0)
        assert player.error is None
    finally:
        player.stop()


def test_a_python_number_changes_in_the_same_process_even_after_a_fault():
    original = effect("import os\nd.add_rect_filled(a, (os.getpid(), 60 / HEIGHT), ~0)")
    original = replace(original, source=f"HEIGHT = 2\n{original.source}")
    player = Player(lambda: None)
    try:
        player.play(original)
        play_until(player, lambda: player.mesh, 0)
        first = player.mesh.vertices["position"].max()
        player.follow(edited(original, "= 2", "= 0"))
        play_until(player, lambda: player.error, 0)
        assert player.error.failure[1:] == (4, 40)
        player.follow(tweaked := edited(original, "= 2", "= 3"))
        play_until(player, lambda: player.playing == tweaked, 0)
        assert player.mesh.vertices["position"].max(axis=0) == pytest.approx([first, 20], abs=1)
    finally:
        player.stop()


@pytest.mark.parametrize(
    "controlled",
    [
        entry(
            "static float w=2.5,c[4]={1,0,0,1};static int changes;int h=3;bool on=true;\n"
            'changes+=ImGui::SliderFloat("Wide",&w,0,9);ImGui::SliderInt("High##1",&h,1,8);\n'
            'ImGui::Checkbox("On",&on);ImGui::ColorEdit4("Tint",c);\n'
            "d->PrimRect(a,ImVec2(w,h*on+changes*100),ImColor(c[0],c[1],c[2],c[3]));"
        ),
        effect(
            "changed, fx.w = imgui.slider_float('Wide', getattr(fx, 'w', 2.5), 0, 9)\n"
            "fx.changes = getattr(fx, 'changes', 0) + changed\n"
            "h = imgui.slider_int('High##1', 3, 1, 8)[1] * imgui.checkbox('On', True)[1]\n"
            "colour = ImColor(*imgui.color_edit4('Tint', [1, 0, 0, 1])[1])\n"
            "d.prim_reserve(6, 4); d.prim_rect(a, (fx.w, h + fx.changes * 100), colour)"
        ),
    ],
    ids=["C++", "Python"],
)
def test_named_controls_are_listed_set_and_reset(controlled):
    values = {"Wide": (7.0,), "High##1": (5.0,), "Tint": (0.0, 1.0, 0.0, 0.2), "Gone": (1.0,)}
    with closing(EffectProcess(controlled)) as process:
        assert [(each.name, *each[1:]) for each in process.draw(Request(0, SIZE)).controls] == [
            ("Wide", ControlKind.FLOAT, 0, 9, (2.5,)),
            ("High", ControlKind.INT, 1, 8, (3,)),
            ("On", ControlKind.CHECKBOX, 0, 1, (1,)),
            ("Tint", ControlKind.RGBA, 0, 1, (1, 0, 0, 1)),
        ]
        mesh = process.draw(Request(1, SIZE, values=values))
        assert (corner(mesh), mesh.vertices["colour"][0].tolist()) == ([7, 105], [0, 255, 0, 51])
        assert corner(process.draw(Request(2, SIZE, values={"On": (0.0,)}))) == [2.5, 200]


@pytest.mark.parametrize(
    ("kind", "good", "value", "bad"),
    [
        (ControlKind.FLOAT, " 2.5", (2.5,), ["nan", "11", "1,2", ""]),
        (ControlKind.INT, "10", (10,), ["2.5", "-1"]),
        (ControlKind.CHECKBOX, "True", (1,), ["2"]),
        (ControlKind.RGB, "#FF0033", (1, 0, 0.2), ["ff003300", "0,0,2"]),
        (ControlKind.RGBA, "0,.5,1", (0, 0.5, 1, 1), ["red"]),
    ],
)
def test_a_typed_value_is_checked_against_its_control(kind, good, value, bad):
    control = EffectControl("Size", kind, 0, 10, ())
    assert control.parse(good) == value
    for text in bad:
        with pytest.raises(WorkbenchError, match="Size: expected"):
            control.parse(text)
