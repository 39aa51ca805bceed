"""Small carts, and a stand-in for the window."""

import threading
import time

from workbench.console import Inputs, Launch
from workbench.console.kinds import resolve
from workbench.runner.session import Session

# Row 0 shows the presses of X, counted in a coroutine, and a colour. Row 1 is random.
COUNTER = """
colour=7 presses=0
counter=cocreate(function() local n=0 while true do n+=1 presses=n yield() end end)
function _update() if (btn(5)) coresume(counter)
end
function _draw()
 cls() pset(0,0,presses) pset(1,0,colour)
 for x=0,127 do pset(x,1,rnd(16)) end
end
"""
SAVER = """
cartdata("tally")
function _update() if (btn(5)) dset(0,dget(0)+1)
end
function _draw() cls(dget(0)) end
"""


class Bench:
    """Drives a session as a window does, and is its controller."""

    def __init__(self, **options):
        self.news = threading.Event()
        self.session = Session(self.news.set, **options)
        self.inputs = Inputs()
        self.followed = None

    def close(self):
        self.session.close()

    def take(self):
        return self.inputs

    def follow(self, past):
        self.followed = len(past)

    def frame(self, suspended=False):
        heard = self.session.poll(self, suspended)
        self.session.start_work()
        return heard

    def until(self, condition):
        deadline = time.monotonic() + 300
        while self.frame() is not None and not condition():
            assert time.monotonic() < deadline
            self.news.wait(0.005)
            self.news.clear()

    def settle(self):
        self.until(lambda: self.session.settled)

    def open(self, path, code):
        path.write_text(code)
        self.session.loader.open(resolve(Launch(path, seed=3)))
        while self.session.loading:
            self.frame(suspended=True)
            self.news.wait(0.005)
            self.news.clear()
        self.session.pause()
        return self.session

    def run(self, *masks):
        """Run a new frame for each mask, from the cursor on."""
        for mask in masks:
            self.inputs = Inputs(mask)
            if self.session.at_head:
                self.session.step()
            else:
                start = self.session.cursor
                self.session.play()
                self.until(lambda start=start: len(self.session.history) == start + 1)
                self.session.pause()
            self.settle()

    def save(self, path, code):
        path.write_text(code)
        self.session.loader.reload()
        self.settle()

    def answer(self, future):
        self.until(future.done)
        return future.result()

    def corner(self):
        return self.session.frame.pixels[0, :2].tolist()
