"""What people call the quantities of SMO. A name only says which value to check."""

import re
from functools import cache

ALPHA_NAME = re.compile(
    r"alph|alfa|α|lagr|lamb|lmb|^a$|^a_?(vec|arr|list)|^multipliers$", re.IGNORECASE
)
GRAM = re.compile(r"_*(k|gram|kern[a-z]*)(_?(mat[a-z]*|cache|values))?_*", re.IGNORECASE)
KERNEL_VALUE = re.compile(r"k_?(?P<first>[ij12])(?P<second>[ij12])", re.IGNORECASE)
DOT = re.compile(r"^_*(dot|inner)(_?prod\w*)?$", re.IGNORECASE)
CHANGE = re.compile(r"diff|delta|step|change", re.IGNORECASE)
NEW_ALPHA = re.compile(rf"(?!.*({CHANGE.pattern}|sum))\.?(a_?[ij12]|alph|new)", re.IGNORECASE)
THRESHOLD = re.compile(
    r"_*((new|old)_?)?(b|bias|intercept|thresh(old)?|(theta|beta|w)_?0(_hat)?)"
    r"(_?([12ijmn]|i[12]|one|two|new|old))*_*",
    re.IGNORECASE,
)
ENDS = [
    re.compile(f"({end})(_?(lim|bound|margin))?", re.IGNORECASE)
    for end in ("l|lb|low?|lower", "h|ub|hi|high|upper")
]
LABEL = re.compile(r"(\w+\.)?(\w*_)?(y|label|target)\w*(\[.*\])?", re.IGNORECASE)
PAIR_SUM = re.compile(r"zeta|gamma|[kx]s?i|sigma|sum|const(ant)?|ζ|γ|ξ", re.IGNORECASE)
ERROR = re.compile(r"e(rr(or)?)?_?([ij12]|i[12])", re.IGNORECASE)
TOLERANCE = re.compile(r"(?<![a-z])(tol(er(ance)?)?|eps(ilon)?)(?![a-z])", re.IGNORECASE)
RANDOM = re.compile(r"rand|rng|integers|choice|shuffle|permut", re.IGNORECASE)
ERRORS_NAME = re.compile(r"_*(e|err[a-z]*)(_?(cache|dict|list|(arr|val|vec)\w*))?_*", re.IGNORECASE)
GRADIENT = re.compile(r"_*(G|(?i:grad\w*))_*")
WEIGHTS = re.compile(r"_*(w|omega|weights?|theta)(_?(hat|vec\w*))?_*", re.IGNORECASE)
FEATURES_NAME = re.compile(
    r"_*(w|omega|weight|theta|beta|coef|x)(s|_?[\dij]|_\w+)?_*", re.IGNORECASE
)
"""With as many features as rows, a point or w looks like an array over the rows."""
ONE_ROW = str.maketrans("2j", "1i")
"""Makes the same name of y1 and y2, or of E[i] and E[j]."""


@cache
def last_word(name: str) -> str:
    """A variable's name without its function, its object or a private name's class."""
    return re.sub(r"^_[^_]\w*?__(?=\w)", "", name.rpartition(".")[2])


def is_threshold(name: str) -> bool:
    """It is named as b, or as one of a step's candidates for b."""
    return bool(THRESHOLD.fullmatch(last_word(name)))


def is_error(name: str) -> bool:
    """It is named as one row's E, or as all of them."""
    word = last_word(name.partition("[")[0])
    return bool(ERROR.fullmatch(word) or ERRORS_NAME.fullmatch(word))
