import pytest

from workbench.errors import WorkbenchError
from workbench.runner import CartError, play

WALKER = """
player={x=0,name="bo",bag={1,2.5,true}} player.self=player
function _update()
 if (btn(1)) player.x+=1
 if (btn(4)) player=nil
 poke2(0x4300,player.x)
end
function _draw() cls() pset(player.x%128,0,7) end
"""


@pytest.fixture
def game(start):
    return start(WALKER)


def test_a_cart_is_stepped_read_and_rewound(game, parking):
    game.step(600, buttons=2)
    assert (game.frame, game.eval("player.x"), game.peek(0x4300, 2)) == (600, 600, b"\x58\2")
    assert game.screen[0, 600 % 128] == 7 and 0 < game.cpu < 0.05
    for frame in 245, 244, 599, 3, 600, 245:
        game.seek(frame)
        assert (game.eval("player.x"), game.screen[0].argmax()) == (frame, frame % 128)
    game.step(5)
    assert (game.frame, game.eval("player.x")) == (250, 245)
    with pytest.raises(WorkbenchError, match="0 to 250"):
        game.seek(251)


def test_values_come_back_as_pythons(game):
    game.step()
    player = game.eval("player")
    assert player.pop("self") is player
    assert player == {"x": 0, "name": "bo", "bag": [1, 2.5, True]}
    assert game.eval("nil, -0x.8, '♥', cls, {}") == (None, -0.5, "♥", "function", [])


def test_a_statement_changes_the_run_from_its_frame_on(game, parking):
    game.step(10)
    game.eval("player.x+=50")
    game.seek(4)
    assert game.eval("player.x") == 0
    game.seek(10)
    game.step(10, buttons=2)
    game.seek(15)
    assert game.eval("player.x") == 55


def test_errors_raise_with_their_file_and_line(game, tmp_path):
    with pytest.raises(CartError, match=r"a.p8:6: .*player") as raised:
        game.step(5, buttons=16)
    assert (raised.value.path.name, raised.value.line, game.frame) == ("a.p8", 6, 1)
    (tmp_path / "bad.p8").write_text("x=1\ny==")
    with pytest.raises(CartError, match=r"bad.p8:2: syntax"):
        play(tmp_path / "bad.p8")


SCORER = """cartdata"best" score=dget(1)
function _update()
 if (btn(5)) score+=1
end"""


def test_a_recording_plays_on_edited_code_and_saves_can_be_given(workbench, tmp_path, quick_start):
    (cart := tmp_path / "score.p8").write_text(SCORER)
    replay = tmp_path / "round.replay"
    workbench("run", cart, "--frames=9", "--buttons=2:32,5:0", "--record", replay)
    assert "9 frames match" in workbench("run", replay, "--verify").stderr
    cart.write_text(SCORER.replace("+=1", "+=10"))
    with play(cart, replay=replay) as game:
        assert (game.frame, game.eval("score")) == (9, 30)
    with play(cart, replay=replay, saves={"best": [0, -2.5]}) as game:
        assert game.eval("score") == 27.5
    with pytest.raises(WorkbenchError, match="up to 64 numbers"):
        play(cart, saves={"best": [0] * 65})
    cart.unlink()
    assert "its program is not at" in workbench("run", replay).stderr


def test_a_riko4_program_starts_with_given_files_and_has_no_debugger(tmp_path, quick_start):
    (program := tmp_path / "a.lua").write_text('print(io.open("a/b.txt"):read("*a")) gpu.swap()')
    with play(program, saves={"a/b.txt": b"kept"}) as game:
        game.step()
        assert game.log == ["kept"]
        with pytest.raises(WorkbenchError, match="PICO-8 carts only"):
            game.run_to(1)
