"""An effect's title and author, from its opening comment."""

import re
from itertools import takewhile
from typing import NamedTuple

from workbench.glass.party.effect import Effect
from workbench.glass.party.tokens import lex

LONGEST = 80
LABELLED = re.compile(
    r"@?(title|name|author)s?\s*[:=]\s*(.+)|@(title|author)\s+(.+)", re.IGNORECASE
)
# "Rain, by Ada", "Rain by @ada", "Rain - @ada", or a line that starts with "By".
BYLINE = re.compile(
    r"(?:^|[\s,(–—-]+)(?:(?:[Mm]ade |[Cc]reated |[Ww]ritten )?"
    r"([Bb]y|after)\s+(?=[^a-z]|\S+$)|(?=@))(?P<author>[^,()]+)"
)
# Lines that say nothing of the effect: an interpreter, an encoding, a version, or code.
NOISE = re.compile(r"^[!#]|coding[:=]|^v?[\d.]+$|[;{}]$|^void\b|^https?:")


class EffectHeading(NamedTuple):
    title: str
    # With the word that leads to it, such as "by Ada". Empty if nobody is named.
    credit: str


def _opening_lines(effect: Effect) -> list[str]:
    tokens = lex(effect.source[:2000], effect.is_cpp)
    opening = takewhile(lambda each: each.kind in ("comment", "newline", "string"), tokens)
    lines = "".join(each.text for each in opening).splitlines()
    marks = "/*=- \t" if effect.is_cpp else "#\"'=- \t"
    return [text for each in lines if (text := each.strip(marks)) and not NOISE.search(text)]


def heading_of(effect: Effect) -> EffectHeading:
    """The title is the first sentence, or else the file's name."""
    fields, title, credit = {}, "", ""
    for line in _opening_lines(effect):
        if labelled := LABELLED.fullmatch(line):
            label, text = filter(None, labelled.groups())
            fields[label.lower()] = text
            continue
        sentence = re.split(r"(?<=\w\w)\.(?:\s|$)", line[: 3 * LONGEST])[0]
        if byline := BYLINE.search(sentence):
            credit = credit or f"{(byline[1] or 'by').lower()} {byline['author'].strip()}"
        title = title or sentence[: byline.start() if byline else None]
    title = fields.get("title") or fields.get("name") or title
    credit = f"by {fields['author']}" if "author" in fields else credit
    if quoted := re.search('["“](.+?)["”]', title):
        title = quoted[1]
    return EffectHeading(title.strip()[:LONGEST] or effect.path.name, credit[:LONGEST])
