"""Ways to damage a RIF, and a judge of repairs that shares no code with the product.

Each way takes a file and a `random.Random`. It returns the damaged file, the offsets of the bytes
that are gone, and a description.
"""

import numpy as np


def layout(data):
    """Return where the sides are, where the pixels start, the sides, and whether a mask follows."""
    sides, start = (4, 19) if data[:3] == b"RIV" else (3, 7)
    width, height = (int.from_bytes(data[at : at + 2]) for at in (sides, sides + 2))
    return sides, start, width, height, start == 19 and data[8] == 1


def wrong_side(which):
    def damage(data, random):
        at = layout(data)[0] + 2 * which
        true = int.from_bytes(data[at : at + 2])
        near = max(true + random.choice([-8, -3, -2, -1, 1, 2, 3, 8]), 0)
        one_byte = true ^ random.randrange(1, 256) << random.choice([0, 0, 8])
        stated = random.choice([near, near, one_byte, random.choice([true * 2, true // 2])])
        return data[:at] + stated.to_bytes(2) + data[at + 2 :], [], f"side {which}: {stated}"

    return damage


def wrong_flag(data, random):
    flag = random.choice([0, 0, 2, 255])
    return (data[:8] + bytes([flag]) + data[9:] if layout(data)[4] else data), [], f"flag {flag}"


def some_count(data, random):
    """From one byte to a quarter of the picture's, with each doubling as likely as the last."""
    return int(min((len(data) - layout(data)[1]) / 4, 4096) ** random.random()) or 1


def missing(data, random):
    count = some_count(data, random)
    at = random.randrange(layout(data)[1], len(data) - count)
    return data[:at] + data[at + count :], range(at, at + count), f"{count} missing at {at}"


def added(data, random):
    count, at = some_count(data, random), random.randrange(layout(data)[1], len(data) + 1)
    kinds = {
        "noise": random.randbytes(count),
        "zeros": bytes(count),
        "doubled": data[max(at - count, 0) : at],
        "text": (b"Connection reset by peer. " * count)[:count],
    }
    kind = random.choice(list(kinds))
    return data[:at] + kinds[kind] + data[at:], [], f"{len(kinds[kind])} of {kind} at {at}"


def cut_off(data, random):
    at = random.randrange(layout(data)[1] + 1, len(data))
    return data[:at], range(at, len(data)), f"cut at {at} of {len(data)}"


def as_text(data, _random):
    return data.replace(b"\n", b"\r\n"), [], "LF to CR LF"


def from_text(data, _random):
    lost = [at for at in range(len(data) - 2) if data[at : at + 2] == b"\r\n"]
    return data.replace(b"\r\n", b"\n") if lost else data, lost, "CR LF to LF"


def gap_in_header(data, random):
    count, at = random.randint(1, 8), random.randrange(layout(data)[1])
    return data[:at] + data[at + count :], range(at, at + count), f"{count} missing at {at}"


def both(first, second):
    """If the second loses bytes, the first must not add any."""

    def damage(data, random):
        once, lost, how = first(data, random)
        if len(once) < layout(data)[1] + 4:
            return data, [], ""
        twice, lost_next, how_next = second(once, random)
        kept = np.delete(np.arange(len(data)), list(lost))
        return twice, [*lost, *kept[list(lost_next)]], f"{how}, then {how_next}"

    return damage


SINGLE_DAMAGE = {
    "Wrong width": wrong_side(0),
    "Wrong height": wrong_side(1),
    "Wrong mask flag": wrong_flag,
    "Bytes missing": missing,
    "Bytes added": added,
    "Cut off": cut_off,
    "LF to CR LF": as_text,
    "CR LF to LF": from_text,
}
DOUBLE_DAMAGE = {
    "Bytes missing from the header": gap_in_header,
    "Two gaps": both(missing, missing),
    "Bytes added twice": both(added, added),
    "A gap, and cut off": both(missing, cut_off),
    "A gap, and a wrong width": both(missing, wrong_side(0)),
    "A gap, and LF to CR LF": both(missing, as_text),
}


def read(data):
    _, start, width, height, masked = layout(data)
    index, stored = np.arange(width * height), np.frombuffer(data, np.uint8)
    slot_at, mask_at = start + index // 2, start + (width * height + 1) // 2 + index // 8
    mask = stored[mask_at] >> index % 8 & 1 if masked else index * 0
    return stored[slot_at] >> 4 * (1 - index % 2) & 15, mask, slot_at, mask_at


def judged(original, repaired, lost):
    """Grade a repair: byte for byte; all that survived is in place; all but a row's worth is."""
    if repaired == original:
        return "exact"
    _, start, width, height, _ = layout(original)
    lost_nothing = not len(lost) and repaired[:start] != original[:start]
    if lost_nothing or layout(repaired)[2:4] != (width, height):
        return "wrong"
    (slots, mask, slot_at, mask_at), (new_slots, new_mask, *_) = read(original), read(repaired)
    has_slot, has_bit = ~np.isin(slot_at, lost), ~np.isin(mask_at, lost)
    changed = has_slot & (slots != new_slots) & (mask == 0)
    changed |= has_slot & (mask != new_mask) & (has_bit | (slots != 0))
    count = np.count_nonzero(changed)
    return "whole" if not count else "within a row" if count <= width else "wrong"
