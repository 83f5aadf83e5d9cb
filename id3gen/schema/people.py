"""Whether a column's values identify people, who should not be listed in code that is shipped."""

import re
from collections.abc import Callable, Sequence

from id3gen.model.cells import fold
from id3gen.schema.titles import Subject, is_about

NAMES = "people's names"
EXAMINED = 500  # values, evenly spread
FEW_KINDS = 5  # up to this many values under "customer" are kinds of customer
CROWD = 20  # up to this many values may be cities or shops that are named after people
_EMAIL = re.compile(r"[\w+-]@[\w-]+\.[^\W\d]")
_PHONE = re.compile(
    r"(\+\d{1,3} ?[ (-][\d ()-]{7,17}"  # +44 20 7946 0958
    r"|(\d )?\(\d{2,5}\)[\d -]{6,11}"  # (415) 555-0123
    r"|\d{3}[-.]\d{3}[-.]\d{4}"
    r"|0\d{1,4} [\d ]{6,11})( ?x\d+)?"  # 020 7946 0958
)
_DIALLED = re.compile(r"\+?([ ()./-]*\d){7,15}( ?x\d+)?")
_WORD = re.compile(r"[^\W\d_]+")
_FULL_NAME = re.compile(r"[^\W\da-z]\S*( \S+){0,3} [^\W\da-z]\S*")
_INITIALLED = re.compile(r"([A-Z]\. ?)+[A-Z]\w+")
_EAST_ASIAN_NAME = re.compile(r"[一-鿿]\s?[一-鿿]{1,2}|[가-힣]\s?[가-힣]{2}")
_EAST_ASIAN_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢"
    "姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱尹薛钱張劉陳楊黃趙吳孫김이박최정강조윤장임한오서신권황안송"
)
# Common given names and surnames. Those that are also everyday words or large cities are left out.
_COMMON_NAMES = frozenset(
    _WORD.findall("""
    aaron adam ahmed ahmet aisha alan albert alejandro alex alexander ali alice alicia amanda amit
    amy ana andrea andreas andrew angela ann anna anne anthony antonio ashley ayşe barbara ben
    benjamin betty bob brandon brenda brian carl carlos carmen carol catherine charles chloe chris
    christian christina christine christopher claire claudia cynthia dan daniel dave david deborah
    dennis diana diego donald donna dorothy douglas edward elena elizabeth emily emma eric erin eva
    fatima felix fernando francesco francisco frank gabriel gary george giovanni giulia giuseppe
    greg gregory hannah hans hassan heather helen henry hiroshi ian isabel ivan jack jacob james jan
    jane janet jason javier jean jeffrey jennifer jeremy jessica jim joan joe john jonathan jorge
    jose josé joseph joshua joão juan julia julie justin karen karl katarzyna kate katherine
    kathleen keith kelly kenneth kevin kimberly klaus kyle larry laura lauren lena liam linda lisa
    luca lucas lucy luis lukas manuel marco margaret maria maría marie mark marta martin mary
    matthew megan mehmet melissa mia michael michelle miguel mike mohamed mohammed muhammad nancy
    natalia nathan nicholas nicole noah olga oliver olivia omar pablo pamela patricia patrick paul
    pedro peter pierre piotr priya rachel rahul raj raymond rebecca richard robert ronald ruth ryan
    sam samantha samuel sandra sara sarah scott sean sharon sophia sophie stefan stephanie stephen
    steve steven susan thomas timothy tom tyler wei william yuki zoe
    adams allen anderson becker bernard campbell chen clark davies davis dubois evans fernandez
    fernández ferreira fischer garcia garcía gomez gonzalez gonzález gupta harris hernandez hoffmann
    johnson jones khan kim kowalski kumar lee lewis li liu lopez lópez martinez martínez meyer
    miller mitchell moore murphy müller nelson nguyen nowak oliveira patel perez pérez ramirez
    roberts robinson rodriguez rodríguez rossi sanchez sánchez sato schmidt schneider sharma silva
    singh smith tanaka taylor thompson torres wagner walker wang weber williams wilson yılmaz zhang
    александр алексей анна андрей дмитрий елена иван иванов иванова мария наталья ольга петров
    сергей смирнов татьяна
    """)
)


def personal_data(name: str, texts: Sequence[str]) -> str | None:
    """What plainly identifies people among a column's distinct texts, in words, if anything."""
    values = [text.strip() for text in sorted(texts)[:: len(texts) // EXAMINED + 1]]
    addresses = _share(values, _EMAIL.search)
    if addresses >= 1 / 2 or (addresses >= 1 / 10 and addresses * len(values) > 1):
        return "e-mail addresses"
    phone = _DIALLED if is_about(name, Subject.PHONE) else _PHONE
    if _share(values, phone.fullmatch) >= 1 / 2:
        return "phone numbers"
    return NAMES if _are_names(name, values) else None


def may_be_people(name: str, values: Sequence[str]) -> bool:
    """Whether there is any sign of people in a column, though too little to leave it out."""
    if len(values) > FEW_KINDS and is_about(name, Subject.PERSON):
        return True
    examined = values[:: len(values) // EXAMINED + 1]
    names = [value for value in examined if _common_name(value) or _INITIALLED.match(value)]
    return len(names) >= max(3, len(examined) / 4)


def _are_names(name: str, values: Sequence[str]) -> bool:
    if is_about(name, Subject.PERSONAL_NAME):
        return _share(values, _WORD.search) >= 1 / 2
    common = [word for word in map(_common_name, values) if word]
    share, is_crowd = len(common) / max(len(values), 1), len(values) > CROWD
    are_full = is_crowd and _share(values, _FULL_NAME.fullmatch) >= 2 / 3
    if is_about(name, Subject.PERSON):
        return are_full or share >= 1 / 4
    if len(set(common)) < 3 or is_about(name, Subject.NAMESAKE):
        return False
    if not is_crowd or all(len(word) == 1 for word in common):  # places begin as surnames do
        return share >= (2 / 3 if is_crowd else 9 / 10)
    return share >= (1 / 20 if are_full else 1 / 4)


def _common_name(text: str) -> str | None:
    if _EAST_ASIAN_NAME.fullmatch(text):
        return text[0] if text[0] in _EAST_ASIAN_SURNAMES else None
    words = _WORD.findall(fold(text))
    if not 0 < len(words) <= 5 or words[0] in ("st", "saint", "san", "santa", "são"):
        return None
    return next((word for word in words if word in _COMMON_NAMES), None)


def _share(values: Sequence[str], passes: Callable[[str], object]) -> float:
    return sum(1 for value in values if passes(value)) / max(len(values), 1)
