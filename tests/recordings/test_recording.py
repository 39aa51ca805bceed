import gzip
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.console import Inputs, Launch, Mouse, Step
from workbench.console.kinds import resolve
from workbench.errors import FormatError, WorkbenchError
from workbench.recordings.replay_files import (
    DAMAGE,
    encode_recording,
    for_program,
    parse,
    read_recording,
)
from workbench.recordings.tape import Tape


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("recording")


@pytest.fixture(scope="module")
def tape(folder):
    (folder / "game.p8").write_bytes(b"cls()\nflip()\n")
    saves = {"home": None, "home/best": b"\0\xff"}
    tape = Tape.blank(resolve(Launch(folder / "game.p8", 7, 10**9, -3600, saves)))
    typed = Inputs(0, Mouse(3, 4, 1, -1), (("char", "é"), ("joyAxis", 0, 0.5, 1)))
    for number, inputs in enumerate([Inputs(), Inputs(32), Inputs(32), typed, typed, Inputs()]):
        tape.append(inputs, Step(None, 0, 0xFFFFFFF0 + number, 1 << 63))
    return tape


@pytest.fixture(scope="module")
def saved(tape, folder):
    (folder / "run.replay").write_bytes(encode_recording(folder / "run.replay", tape))
    return (folder / "run.replay").read_bytes()


def test_a_tape_comes_back_whole_and_names_no_absolute_path(tape, saved, folder):
    assert read_recording(folder / "run.replay") == tape
    assert str(folder).encode() not in gzip.decompress(saved)


def test_damage_is_named(saved, tmp_path):
    fields = json.loads(gzip.decompress(saved))

    def with_fields(**changes):
        return gzip.compress(json.dumps(fields | changes).encode())

    for data, cause in [
        (b"", "found an empty file"),
        (b"pico-8 cartridge", "expected a recording"),
        (gzip.compress(b"[]"), "expected a recording"),
        (saved[:-9], "damaged"),
        (saved[:60] + bytes([saved[60] ^ 1]) + saved[61:], "damaged"),
        (with_fields(version=2), "version 1, found 2"),
        (with_fields(inputs=[[99, 0, [], []]]), "damaged"),
        (with_fields(inputs=[[0, 0, [], [["poke", 0, "xyz"]]]]), "damaged"),
        (with_fields(saves={"../outside": ""}), "outside its folder"),
        (with_fields(saves={"/outside": ""}), "outside its folder"),
    ]:
        (tmp_path / "bad.replay").write_bytes(data)
        with pytest.raises(FormatError, match=cause):
            read_recording(tmp_path / "bad.replay")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@settings(max_examples=25)
@given(value=JSON)
def test_any_value_in_any_field_gives_a_tape_or_an_error_that_is_reported(saved, folder, value):
    fields = json.loads(gzip.decompress(saved))
    for name in fields:
        with suppress(FormatError, *DAMAGE):
            tape = parse(fields | {name: value}, folder)
            assert len(tape.inputs) == len(tape.checksums)


def test_an_edited_or_renamed_cart_is_accepted_and_another_is_not(tape, tmp_path):
    (tmp_path / "renamed.p8").write_bytes(b"cls()\r\nflip()\r\n")
    (tmp_path / "game.p8").write_bytes(b"cls(1)")
    (tmp_path / "other.p8").write_bytes(b"cls(1)")
    aimed, changed = for_program(tape, tmp_path / "renamed.p8")
    assert not changed and aimed.launch == replace(tape.launch, path=tmp_path / "renamed.p8")
    assert for_program(tape, tmp_path / "game.p8")[1]
    with pytest.raises(WorkbenchError, match=r"another cart or program: game\.p8, not other\.p8"):
        for_program(tape, tmp_path / "other.p8")


def test_a_tape_names_the_save_data_and_pasted_text_that_it_carries(tape):
    plain = Tape(replace(tape.launch, saves={}), "", [Inputs(events=(("char", "a"),))])
    assert plain.disclosure == ""
    launch = replace(tape.launch, saves={"id-a.txt": b"1"})
    pasted = Tape(launch, "", [Inputs(events=(("clipboard", "pin"),))])
    assert pasted.disclosure == "the recording carries your save data and the text that you pasted"
