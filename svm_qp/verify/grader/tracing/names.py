"""What people call the quantities of SMO. A name only says which value to check."""

import re
from functools import cache

ALPHA_NAME = re.compile(
    r"alph|alfa|α|lagr|lamb|lmb|^a$|^a_?(vec|arr|list)|^multipliers$", re.IGNORECASE
)
GRAM = re.compile(r"_*(k|gram|kern[a-z]*)(_?(mat[a-z]*|cache|values))?_*", re.IGNORECASE)
KERNEL_VALUE = re.compile(r"k_?(?P<first>[ij12])(?P<second>[ij12])", re.IGNORECASE)
NEW_ALPHA = re.compile(r"(?!.*(diff|delta|sum|step|change))(a_?[ij12]|alph|new)", re.IGNORECASE)
OLD_ALPHA = re.compile(
    r"(?=.*(old|prev))(old_?|prev_?)?a(lph[a-z]*?)?_?(old_?)?(?P<row>[ij12]).*", re.IGNORECASE
)
THRESHOLD = re.compile(
    r"_*((new|old)_?)?(b|bias|thresh(old)?|theta_?0(_hat)?)(_?([12ijmn]|i[12]|one|two|new|old))*_*",
    re.IGNORECASE,
)
ENDS = [
    re.compile(f"({end})(_?(lim|bound|margin))?", re.IGNORECASE)
    for end in ("l|lb|low?|lower", "h|ub|hi|high|upper")
]
PAIR_SUM = re.compile(r"zeta|gamma|[kx]s?i|sigma|const(ant)?|ζ|γ|ξ", re.IGNORECASE)
ERROR = re.compile(r"e(rr(or)?)?_?([ij12]|i[12])", re.IGNORECASE)
RANDOM = re.compile(r"rand|rng|choice|shuffle|permut", re.IGNORECASE)
ERRORS_NAME = re.compile(r"_*(e|err[a-z]*)(_?(cache|dict|list|vec\w*))?_*", re.IGNORECASE)
WEIGHTS = re.compile(r"_*(w|weights?|theta)(_?(hat|vec\w*))?_*", re.IGNORECASE)
FEATURES_NAME = re.compile(r"_*(w|weight|theta|beta|coef|x)(s|_?[\dij]|_\w+)?_*", re.IGNORECASE)
"""With as many features as rows, a point or w looks like an array over the rows."""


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
