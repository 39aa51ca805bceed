"""Weighs every explanation of a RIF's wrong length, and says whether one clearly wins.

An explanation costs the bits of its damage plus the bits of the picture that it gives. Each
accounts for all the bytes of the file, so the cheapest is the likeliest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats import rif
from workbench.formats.damage.causes import Cause, Damage
from workbench.formats.damage.gaps import gaps
from workbench.formats.damage.headers import KIND_BITS, lost_returns, shape_rarity, wrong_headers
from workbench.formats.damage.pixels import LOST, MOST_ROWS_FILLED, Remains
from workbench.formats.damage.rivals import NOISE, second_faults
from workbench.formats.rif import Layout
from workbench.formats.rif_diagnosis import LINE_ENDINGS, diagnose
from workbench.progress import Report, unreported

# In bytes, both as a file is and as its header would have it.
LARGEST_WEIGHED = 4 * 2**20
# How many pixels are read in all while the offsets of a gap are compared, and the range of offsets.
EFFORT, FEWEST_OFFSETS, MOST_OFFSETS = 4_000_000, 16, 200
# The least and the most odds that a clear win needs, in bits.
CLEAR_WIN, SUREST_WIN = 8, 32
# A picture of more bits than this, such as a dithered photograph, gives noisy costs. Their
# differences are divided by the square root of how many times larger it is.
STEADY_BITS = 12_000
LEAST_CHANCE, MOST_CANDIDATES = 1e-13, 4
# Less likely candidates are not worth a look.
LEAST_SHOWN = 1e-7
# With less of the picture than this, its header is as likely to be wrong.
LEAST_HELD = 1 / 16
# Two faults that come within this many bits of explaining a file as well as one cast doubt on it.
RIVAL_MARGIN = 3
# The largest gap that is placed without asking, as a share of the file.
LARGEST_GAP = 1 / 3
# A rival is considered if its damage is at most this many bits rarer than the winner's.
PLAIN_BITS = 7
# In place of NOISE, where the winner's width is a multiple of a rival's, or divides it.
FOLDED_NOISE, SPLIT_NOISE = 0.4, 0.25
# The same, where a rival's size is rounder by this many bits. A slope looks better sheared upright.
ROUNDER_NOISE, ROUNDER_BITS = 0.6, 3


@dataclass(frozen=True)
class Candidate:
    """A cause, with the others that give the same picture to within a row."""

    cause: Cause
    # Its share of the weight. The model overstates it, so it is not shown.
    chance: float
    # Where the damage may really start.
    offsets: range

    def __str__(self) -> str:
        first, last = self.offsets[0], self.offsets[-1]
        return f"{self.cause}" + f", or somewhere from {first} to {last}" * (first != last)


@dataclass(frozen=True)
class DamageVerdict:
    # The likeliest first.
    candidates: list[Candidate]
    # Why the first must not be applied unseen. Empty if it clearly wins.
    doubt: str


def weigh(data: bytes, report: Report = unreported) -> DamageVerdict:
    """Explain a RIF whose header can be read, but does not fit its length."""
    if len(data) > LARGEST_WEIGHED:
        return DamageVerdict([], f"files over {LARGEST_WEIGHED:,} bytes are not weighed")
    causes, pictures, bits = list(_causes(data)), {}, []
    if not causes:
        return DamageVerdict([], "no explanation fits")
    for number, cause in enumerate(causes):
        report(number, len(causes))
        pictures[cause] = cause.remains().bits() * (1 + 2 * NOISE * (cause.kind is Damage.SIZE))
        bits.append(_rarity(cause) + pictures[cause])
    blur = max(math.sqrt(min(pictures.values()) / STEADY_BITS), 1)
    chances = np.exp2((min(bits) - np.array(bits)) / blur)
    bits_of_all = min(bits) - math.log2(chances.sum())
    chances /= chances.sum()
    order = [each for each in np.argsort(-chances, kind="stable") if chances[each] > LEAST_CHANCE]
    candidates = list(_grouped([causes[each] for each in order], chances[order]))
    candidates.sort(key=lambda each: -each.chance)
    if rival := _close_rival(candidates[0].cause, pictures):
        if all(each.cause.geometry != rival.geometry for each in candidates):
            candidates.insert(1, Candidate(rival, 0, range(rival.offset, rival.offset + 1)))
        doubt = f"a picture of {rival.geometry.width}x{rival.geometry.height} is about as likely"
        return DamageVerdict(candidates[:MOST_CANDIDATES], doubt)
    return DamageVerdict(candidates, _doubt(candidates[0], bits_of_all))


def _rarity(cause: Cause) -> float:
    return cause.rarity + shape_rarity(cause.geometry)


def _causes(data: bytes) -> Iterator[Cause]:
    versions = [(data, 0)]
    if 0 < data.count(b"\r\n") == data.count(b"\n"):
        versions.append((data.replace(b"\r\n", b"\n"), KIND_BITS + 2))
    for version, text_bits in versions:
        try:
            header = rif.read_header(version)
        except FormatError:
            continue
        # The old layout's paint program ended its files with a newline.
        ending_bits = 0 if header.layout is Layout.RIF1 else 8
        for ending in b"", *filter(version.endswith, LINE_ENDINGS):
            rarity = text_bits + ending_bits * bool(ending)
            for cause in _causes_in(version.removesuffix(ending), header):
                if text_bits or cause.kind is not Damage.TEXT:
                    yield replace(
                        cause, rarity=cause.rarity + rarity, ending=ending, was_text=bool(text_bits)
                    )


def _causes_in(data: bytes, header: rif.Header) -> Iterator[Cause]:
    geometry = header.geometry
    if len(data) < geometry.offset:
        return
    if geometry.end == len(data):
        yield Cause(Damage.TEXT, "Saved as text", data.find(b"\n"), 0, data, geometry)
        return
    headers = list(wrong_headers(data, header))
    yield from headers
    if not geometry.count or geometry.end > LARGEST_WEIGHED:
        return
    yield from lost_returns(data, geometry)
    # A file that ends just where its mask would start has nothing to fill in.
    lacks_mask = any(each.kind is Damage.MASK_FLAG for each in headers)
    most = min(max(EFFORT // geometry.count, FEWEST_OFFSETS), MOST_OFFSETS)
    for cause in gaps(data, geometry, most):
        if not (lacks_mask and cause.kind is Damage.CUT_OFF):
            yield cause


def _grouped(causes: list[Cause], chances: NDArray[np.float64]) -> Iterator[Candidate]:
    """Gather the causes, which come likeliest first, into groups that give one picture."""
    looks = {cause: cause.remains().looks() for cause in causes}
    left = dict(zip(causes, chances.tolist(), strict=True))

    def group_of(leader: Cause) -> list[Cause]:
        size = leader.geometry.width, leader.geometry.height
        rivals = [each for each in left if (each.geometry.width, each.geometry.height) == size]
        if len(rivals) == 1:
            return rivals
        shown = leader.remains().filled().looks()
        drawn = np.count_nonzero(shown != rif.SLOTS)
        slack = min(leader.geometry.width, int(drawn) // 10)
        return [each for each in rivals if _changed(looks[each], shown) <= slack]

    for _ in range(MOST_CANDIDATES):
        if sum(left.values()) < LEAST_SHOWN:
            return
        kind = next(iter(left)).kind
        leaders = [each for each in left if each.kind is kind][:6]
        groups = {leader: group_of(leader) for leader in leaders}
        shares = {leader: sum(map(left.__getitem__, group)) for leader, group in groups.items()}
        # Show the likeliest cause, unless another's group has clearly more of the chance.
        leader = next(each for each in leaders if shares[each] >= max(shares.values()) * 0.999)
        offsets = [
            each.offset
            for each in groups[leader]
            if each.missing == leader.missing != 0 and left[each] > shares[leader] / 2000
        ]
        offsets = [leader.offset, *offsets * (kind is not Damage.CUT_OFF)]
        yield Candidate(leader, shares[leader], range(min(offsets), max(offsets) + 1))
        for each in groups[leader]:
            del left[each]


def _changed(truth: NDArray[np.int8], shown: NDArray[np.int8]) -> int:
    """Count the pixels that survived, if `truth` is right, and that a repair shows otherwise."""
    return int(np.count_nonzero((truth != shown[: len(truth)]) & (truth != LOST)))


def _close_rival(winner: Cause, pictures: dict[Cause, float]) -> Cause | None:
    """Return a cause whose other size gives nearly as good a picture. `pictures` has their bits."""
    mine = winner.geometry
    for rival, bits in sorted(pictures.items(), key=lambda item: item[0].rarity + item[1]):
        other = rival.geometry
        is_resized = rival.kind in (Damage.WIDTH, Damage.HEIGHT) and other != mine
        is_line = min(other.width, other.height) == 1
        if is_line or rival.kind is Damage.SIZE or not (is_resized or other.width != mine.width):
            continue
        # Scan lines look better two to a row, and two like frames better one under the other.
        is_folded = mine.width > other.width and mine.width % other.width == 0
        is_split = mine.width < other.width and other.width % mine.width == 0
        if rival.rarity < winner.rarity + PLAIN_BITS or (is_resized and (is_folded or is_split)):
            noise = FOLDED_NOISE if is_folded else SPLIT_NOISE if is_split else NOISE
            if is_resized and shape_rarity(other) < shape_rarity(mine) - ROUNDER_BITS:
                noise = max(noise, ROUNDER_NOISE)
            if bits + _rarity(rival) < pictures[winner] * (1 + noise) + _rarity(winner):
                return rival
            if is_folded and _has_flat_strip(winner, other.width):
                return rival
    return None


def _has_flat_strip(cause: Cause, width: int) -> bool:
    """Tell whether the picture, cut into strips of this width, has one of a single colour."""
    looks, whole = cause.remains().looks(), cause.geometry.width
    strips = looks[: len(looks) // whole * whole].reshape(-1, whole // width, width)
    return bool((strips == strips[:1, :, :1]).all(axis=(0, 2)).any())


def _odds_needed(cause: Cause, remains: Remains) -> float:
    """Return the odds of a clear win, in bits.

    A gap needs more in a large or busy picture, where it has more places to fit by chance, and if
    it shears nothing or hides much.
    """
    geometry, pixels = cause.geometry, 2 * cause.missing
    if cause.kind not in (Damage.MISSING, Damage.ADDED) or cause.offset >= geometry.end:
        return CLEAR_WIN
    large = 1.3 * max(math.log2(geometry.count / 16**2), 0)
    busy = 0.3 * math.sqrt(max(remains.bits() - 150, 0))
    weak = 7 * (pixels % geometry.width == 0 or pixels > MOST_ROWS_FILLED * geometry.width)
    return min(CLEAR_WIN + large + busy + weak, SUREST_WIN)


def _doubt(best: Candidate, bits: float) -> str:
    """Say what speaks against the likeliest cause. `bits` stands for its whole group."""
    cause, remains = best.cause, best.cause.remains()
    geometry = cause.geometry
    if 1 - best.chance > 2 ** -_odds_needed(cause, remains):
        return "no explanation clearly wins"
    if cause.kind is Damage.MISSING and cause.missing > geometry.end * LARGEST_GAP:
        return "too much is missing to tell where"
    if cause.kind is Damage.SIZE:
        return "both sides are wrong, so there may be more damage"
    held = np.count_nonzero(remains.slots != LOST)
    if held < geometry.count and held < max(2 * geometry.width, geometry.count * LEAST_HELD):
        return "too little of the picture is left to tell"
    if cause.missing and remains.hidden_colours:
        return "the mask would still hide coloured pixels, so there may be more damage"
    if any(not each.harmless for each in diagnose(cause.repaired())):
        return "the header is damaged in other ways too"
    for rival_bits, doubt in second_faults(cause):
        if rival_bits < bits + RIVAL_MARGIN:
            return doubt
    return ""
