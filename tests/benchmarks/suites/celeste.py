"""Tool-assisted runs of Celeste's rooms, which must each take their published number of frames."""

import json
import re

from tests.benchmarks.suites.printouts import differs, printout

# A run starts when the player appears. Its seeds place the balloons and the chest's berry.
PLAYER = b"""
local room_number,seeds,inputs,frame=%d,{%b},{%b}
local update,start_room,shake=_update,load_room
deaths=0
function rnd(limit) return limit==3 and shake or 0 end
function btn(button) return (frame and inputs[frame] or 0)&1<<button!=0 end
function _init()
  begin_game()
  max_djump=%d
  start_room(room_number%%8,room_number\\8)
  local used=0
  for each in all(objects) do
    if each.type==balloon or each.type==chest then
      used+=1
      if(each.type==balloon) each.offset=seeds[used] or 0
      each.seed=seeds[used] or 0
    end
  end
  function load_room() printh(frame-1) stop() end
end
function _update()
  for each in all(objects) do
    if(each.type==player) frame=frame or 0
    if(each.type==chest) shake=each.seed+1
  end
  if(frame) frame+=1
  update()
end
"""
ORB_ROOM = 21


def checks(database, carts):
    categories = json.loads((database / "database.json").read_bytes())["classic"]
    for category, runs in categories.items():
        for run in runs:
            path = database / "classic" / category / (run.get("file") or "")
            number = re.fullmatch(r"TAS(\d+)\.tas", path.name)
            if not (number and path.is_file() and int(number[1]) < 31):
                continue
            room = int(number[1]) - 1
            seeds, inputs = re.fullmatch(rb"(?s)\s*\[(.*)\](.*)", path.read_bytes()).groups()
            dashes = 2 if room > ORB_ROOM and "gemskip" not in category else 1
            player = PLAYER % (
                room,
                b",".join(b"%.5f" % float(each) for each in seeds.split(b",") if each.strip()),
                inputs,
                dashes,
            )
            lines, error = printout(
                carts / "carts/Celeste.p8", after=player, frames=run["frames"] + 200
            )
            yield f"{category} {run['name']}", error or differs(lines, [str(run["frames"])])
