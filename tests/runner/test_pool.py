from itertools import takewhile

from workbench.console import Inputs, Launch
from workbench.console.kinds import resolve
from workbench.recordings.history import History
from workbench.recordings.tape import Tape
from workbench.resources import asset
from workbench.runner import Runner, parking, process
from workbench.runner.run import Run

FRAMES = 300


def test_without_fork_the_followers_come_to_rest_after_any_number_of_seeks(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "CAN_FORK", False)
    monkeypatch.setattr(parking, "MOST_FOLLOWERS", 2)
    (cart := tmp_path / "count.p8").write_text("n=0 function _update() n+=1 end")
    with Runner() as runner:
        run = Run(runner, History(Tape.blank(resolve(Launch(cart)))), None)
        run.add(run.play([Inputs()] * FRAMES))
        monkeypatch.setattr(parking, "NEAR", run.pool.current.work / 30)
        monkeypatch.setattr(parking, "FOLLOWER_GAP", parking.NEAR)
        # Each of these leaves a machine behind, later than any follower's place.
        for position in range(FRAMES - 1, FRAMES - 16, -1):
            run.seek(position)
            for _ in takewhile(lambda _: run.pool.has_chore, range(5000)):
                run.pool.do_chore()
        assert not run.pool.has_chore
        assert (
            len(run.pool.parking.parked)
            <= len(parking.CLOSE_BEHIND) + parking.MOST_FOLLOWERS + parking.MOST_SPARE
        )


def test_one_process_has_room_for_every_follower():
    launch, count = Launch(asset("moth.p8")), parking.MOST_FOLLOWERS + len(parking.CLOSE_BEHIND) + 8
    with Runner() as runner:
        machines = [runner.load(launch, debuggable=True) for _ in range(count)]
        assert len({tuple(each.skip([Inputs()] * 3)) for each in machines}) == 1
