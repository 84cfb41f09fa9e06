"""What the words of common answers mean. Other words get their order from the data."""

import re
from collections.abc import Collection
from unicodedata import normalize

_NO_ANSWER = re.compile(
    r"(i )?do ?n[o']?t know.*|dk|dk/.*|refus(ed|al|e to answer)|no (answer|response|opinion)"
    r"|(i )?(prefer|would rather|rather|choose) not (to )?(say|answer|respond)|unknown|-oth-"
    r"|(i )?do ?n[o']t (want|wish) to (say|answer)|decline[ds]?( to \w+)?|not applicable|n/a.*"
    r"|does ?n[o']t apply|not (asked|answered)|skipped|missing|can(not|'t) (say|choose)"
    r"|(ich )?weiss (es )?nicht|keine (angabe|antwort)|k\. ?a|nicht beantwortet"
    r"|(je )?ne sai[st] pas|nsp|sans (réponse|opinion)|non concernée?|non (lo )?s[oa]"
    r"|no (lo )?(sé|se|sabe.*)|ns/nc|no (contesta|aplica)|prefiero no \w+|não (sei|sabe).*"
    r"|não se aplica|weet (ik |het )?niet|geen (mening|antwoord)|nie wiem|ve[td] (ej|inte|ikke)"
    r"|не знаю|затрудняюсь ответить|不知道|わからない"
)
# Each is an answer on some scales, and no answer beside the others.
DOUBTFUL = frozenset({"none", "not sure", "unsure", "other"})
_LADDERS = (
    "never|almost never,hardly ever,very rarely|rarely,seldom|occasionally,once in a while"
    "|sometimes|about half the time|fairly often|often,frequently|very often,very frequently"
    "|usually,most of the time,mostly|almost always,nearly always|always,all the time",
    "none of the time|a little of the time|some of the time|a good bit of the time"
    "|most of the time|all of the time",
    "not at all|several days|more than half the days|nearly every day",
    "never|yearly|less than monthly|monthly|weekly|daily",
    "none,not at all,absent|very little,very slightly,minimal"
    "|a little,a little bit,slightly,slight,mild,mildly"
    "|some,somewhat|moderately,moderate,a moderate amount|quite a bit,much"
    "|a lot,very,severe,severely"
    "|very much,a great deal,very severe|extremely,extreme,completely",
    "terrible|very poor,very bad|poor,bad|fair|average,neutral,acceptable|good|very good|excellent",
    "--|-|0,o,+/-,±|+|++",
    "sd|d|n,u|a|sa",
    "very low|low|medium,moderate,average|high|very high",
    "no,n,unchecked,not selected,incorrect,wrong,absent,fail"
    "|maybe,not sure,unsure,uncertain,sometimes"
    "|yes,y,checked,selected,correct,right,present,pass",
    "nein,non,nee,nej,nei,nie,não,no,ei,нет,否,いいえ,falsch,faux,falso,onwaar,f"
    "|ja,oui,sí,si,sì,sim,tak,kyllä,да,是,はい,wahr,richtig,vrai,verdadero,vero,verdadeiro,waar,t",
)
_STRENGTHS = {
    "very strongly|extremely|completely|totally|entirely|absolutely|definitely": 7,
    "strongly|very much|very|highly": 6,
    "mostly|quite": 4,
    "moderately|fairly": 3,
    "somewhat|tend to|rather|partly|partially|more or less": 2,
    "slightly|a little|a bit|mildly": 1,
    "not at all": -9,
    "not very|not so|not too": -8,
}
_PLAIN = 5
_MIDDLE = re.compile(r"neither.*|neutral|undecided|uncertain|unsure|not sure")
_OPPOSITES = {"false": "true", "oppose": "support", "difficult": "easy", "negative": "positive"}
_NEGATION = re.compile(
    r"\b(no|not|never|dis\w+|nicht|nie|niemals|kein\w*|\w*ablehn\w*|lehne|non|pas|jamais|dés\w+|nada|nunca"
    r"|desacuerdo|discordo|não|mai|niente|disaccordo|niet|nooit|oneens|aldrig|inte|ikke|uenig|nigdy"
    r"|не|нет|никогда)\b|不|ない"
)
_LEADING = re.compile(
    r"[(\[]?([-+]?\d+(?:\.0+)?)(?:[)\]]\s*|\s*[-–—=:.)]\s*|\s+)([^\d\s.:/–-].*)", re.DOTALL
)
_TRAILING = re.compile(r"(\D*?)[(\[]?((?<![^\s(\[])-\d+|\d+)[)\]]?")


def key_of(label: str) -> str:
    """The same for all spellings of an answer."""
    text = normalize("NFKC", label).casefold().replace("’", "'").replace("−", "-")
    text = " ".join(text.split())
    return text.removesuffix(".0" if text[:1].isdigit() else "." if text[-2:-1].isalpha() else "")


def number_in(key: str) -> tuple[float | None, str]:
    """Splits "4 - agree", "agree (4)" or "ao04" into its number and its words."""
    if found := re.fullmatch(r"([-+]?\d+(?:\.\d+)?) ?(%?)", key):
        return float(found[1]), found[2]
    if found := _LEADING.fullmatch(key):
        return float(found[1]), found[2]
    if found := _TRAILING.fullmatch(key):
        return float(found[2]), found[1]
    return None, key


def is_no_answer(key: str) -> bool:
    return _NO_ANSWER.fullmatch(number_in(key)[1].strip(" ()=:-")) is not None


def is_negative(key: str) -> bool:
    return _NEGATION.search(key) is not None


def familiar_order(keys: Collection[str]) -> list[str] | None:
    """Lowest first, if the words leave no doubt."""
    for ladder in _LADDERS:
        steps = {word: k for k, step in enumerate(ladder.split("|")) for word in step.split(",")}
        if len({steps[key] for key in keys if key in steps}) == len(keys):
            return sorted(keys, key=lambda key: steps[key])
    parts = {key: _graded(key) for key in keys if not _MIDDLE.fullmatch(key)}
    stems = {stem for _, stem in parts.values()}
    for stem in stems:
        against = {f"{prefix}{stem}" for prefix in ("dis", "un", "in", "im", "not ")}
        against |= {word for word, opposite in _OPPOSITES.items() if opposite == stem}
        if stems <= against | {stem} and not is_negative(stem):
            places = {
                key: -grade if own in against else grade for key, (grade, own) in parts.items()
            }
            if len({places.get(key, 0) for key in keys}) == len(keys):
                return sorted(keys, key=lambda key: places.get(key, 0))
    return None


def _graded(key: str) -> tuple[int, str]:
    key = key.removeprefix("i ")
    for words, grade in _STRENGTHS.items():
        if found := re.fullmatch(rf"(?:{words}) (.+)|(.+) (?:{words})", key):
            return grade, found[1] or found[2]
    return _PLAIN, key
