"""What a column's name says about it."""

import re

_SAMPLE = "sample samples specimen aliquot barcode accession file filename tube vial"
_SUBJECT = """subject subj patient pat participant individual donor person proband
    volunteer animal mouse mrn pid ptid usubjid"""
_IDENTIFIER = "id ids name identifier code number num nr no"
_COUNTER = "idx index row unnamed obs order"
_CATEGORY = """batch plate well site centre center cohort study run replicate rep pair
    block cage lot chip slide operator group class label status condition diagnosis
    disease treatment arm outcome response responder case control target subtype type
    sex gender race ethnicity hospital family zip comment comments note notes"""
_QUANTITY = """age bmi weight height time timepoint date dob day days week weeks month
    months year years visit dose duration survival os pfs dfs rfs followup event
    censored censor death dead relapse recurrence stage grade severity score smoker
    smoking packyears male female diabetes hypertension nodes size volume dilution
    injection rin pmi purity sbp dbp pressure mmse moca cdai das28 sledai edss ecog
    gleason total sum mean average"""
_FILLER = """at of in to the on since is per up follow overall free progression last
    first baseline onset birth collection sampling draw storage freezer surgery tumor
    tumour clinical body mass blood systolic diastolic pack library factor point
    y yr yrs mo d kg cm m mm m2 ml ul mmhg x"""

_NOT_MEASURED = frozenset(
    f"{_SAMPLE} {_SUBJECT} {_IDENTIFIER} {_COUNTER} {_CATEGORY} {_QUANTITY}".split()
) - {"no"}  # alone, it is nitric oxide
_KNOWN = _NOT_MEASURED | {"no", *_FILLER.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|[^\W_]+")
_GLUED_ID = re.compile(rf"({'|'.join(f'{_SAMPLE} {_SUBJECT}'.split())})(id|name|no)")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")


def _words(name: str) -> list[str]:
    words: list[str] = []
    for word in map(str.lower, _WORD.findall(_UNIT.sub("", name))):
        glued = _GLUED_ID.fullmatch(word)
        words += glued.groups() if glued else [word]
    return words


def describes_samples(name: str) -> bool:
    """Tell whether `name` is that of an identifier or a design or clinical variable.

    Every word must be a known one: "age at onset" is, "blood group antigen" is not.
    """
    if name.isalnum() and name[-1].isdigit():  # most features, so this saves time
        return name.lower() in _NOT_MEASURED
    words = _words(name)
    if words[1:] and words[-1] in ("id", "date", "batch", "order"):
        return True
    if words[:1] == ["unnamed"]:
        return True
    return _KNOWN.issuperset(words) and not _NOT_MEASURED.isdisjoint(words)


def _is_about(name: str, topic: str) -> bool:
    words = set(_words(name)) - set(_IDENTIFIER.split())
    return bool(words) and words <= set(topic.split())


def names_samples(name: str) -> bool:
    """Tell whether `name` is like "Sample ID" or "ID"."""
    return _is_about(name, _SAMPLE) or _words(name) in (["id"], ["name"])


def names_subjects(name: str) -> bool:
    """Tell whether `name` is like "Patient ID"."""
    return _is_about(name, _SUBJECT)


def names_ids(name: str) -> bool:
    """Tell whether `name` is like "Run ID", or is left to the row names."""
    return _words(name)[-1:] in (["id"], ["name"], ["code"]) or "Unnamed" in name


def names_categories(name: str) -> bool:
    """Tell whether numbers under `name` are codes, as those of a batch are."""
    return _is_about(name, f"{_SAMPLE} {_SUBJECT} {_CATEGORY}") or names_ids(name)
