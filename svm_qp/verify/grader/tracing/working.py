"""A solver's working for one step, checked against the right step."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ...._support.arrays import Array
from ...steps.pair import Iterate, PairStep
from .names import ALPHA_NAME, DOT, ENDS, ERROR, KERNEL_VALUE, NEW_ALPHA, PAIR_SUM, last_word
from .origins import ancestry, copies, is_b, score_in, without_b
from .recorder import Event, Value, same


def _rows_behind(value: Value, pair: set[int]) -> list[int]:
    """The row of the pair that a number was worked out for, or both if that is not clear."""
    events = [*value.event.stack()][:2] + [v.event for v in value.event.sources if v.is_number]
    for event in events:
        if len(rows := pair & {index.content for index in event.subscripts.values()}) == 1:
            return [*rows]
    return [*pair]


def _is_from_kernel(value: Value) -> bool:
    function = value.event.call.code.co_name.lower()
    return value.name == "return" and value.is_number and "kern" in function


def _clips_one_end(value: Value) -> bool:
    """It is half of a clip, and keeps to the one end that it reads."""
    L, H = ([v for v in value.event.sources if end.fullmatch(v.name)] for end in ENDS)
    if len(L + H) != 1 or not (L + H)[0].is_number:
        return False
    return value.content > L[0].content if L else value.content < H[0].content


def _made(end: Value, named: re.Pattern[str]) -> Value:
    """Where an L or H was first stored as one."""
    return copies(end, lambda word: word == "return" or named.fullmatch(word))[-1]


def _asked_twice(errors: list[Value]) -> Value | None:
    """Of two calls that asked one function for the same row's error, the one for the other row."""
    first, second = (
        [v for v in error.event.call.arguments if isinstance(v.content, int)] for error in errors
    )
    calls = [replace(e, event=e.event.call.caller) for e in errors if e.event.call.caller]
    is_same = errors[0].event.statement is errors[1].event.statement
    is_same_row = first and [v.content for v in first] == [v.content for v in second]
    if not (is_same and is_same_row and len({call.event for call in calls}) == 2):
        return None

    def is_misnamed(call: Value) -> bool:
        rows = (v.name for v in call.event.sources if v in first + second)
        return len({name[-1] in "j2" for name in (*rows, *call.event.statement.stores)}) > 1

    return max(calls, key=lambda call: (is_misnamed(call), call.time))


class Working:
    """The numbers that a solver stored on its way to the event ``user``, beside the right ones."""

    def __init__(
        self, before: Iterate, right: PairStep, values: list[Value], user: Event, alpha: Array
    ) -> None:
        self.before, self.right, self.alpha = before, right, alpha
        # Another run of one of the user's functions was for another pair.
        self.calls = calls = {event.call.code: event.call for event in user.stack()}
        self.values = [
            value
            for value in values
            if value.is_number
            and all(calls.get(e.call.code, e.call) is e.call for e in value.event.stack())
        ]
        self.indices = {index for v in self.values for index in v.event.subscripts.values()}
        # A quotient or an error in a deeper loop rates the candidates for the pair.
        depth = len(user.loops())
        self.quotients = [
            v for v in self.values if v.event.statement.divisors and len(v.event.loops()) <= depth
        ]
        helpers_first = sorted(self.values, key=lambda value: value.event.call.code in calls)
        self.named = {last_word(value.name).lower(): value for value in helpers_first}
        errors = (value for name, value in self.named.items() if ERROR.fullmatch(name))
        self.errors = [value for value in errors if len(value.event.loops()) <= depth]
        divided = {value for quotient in self.quotients for value in quotient.event.sources}
        self.errors_used = [value for value in self.errors if value in divided]
        self.sides = {right.j: right, right.i: before.step(right.j, right.i)}
        rows, problem = np.array([right.i, right.j]), before.problem
        self.gram = self._shifted(problem.kernel(problem.X[rows]).ravel())

        old, upper = before.alpha[rows], problem.upper[rows]
        # The numbers that a right solver may hold on its way to an alpha, and to the step's length.
        self.towards_alpha = [*right.new, *upper, 0]
        self.towards_alpha += [
            x for side in self.sides.values() for x in (side.L, side.H, side.peak)
        ]
        self.towards_step = [*self.towards_alpha, *old, *upper - old, old.sum(), old[0] - old[1]]
        self.towards_step += [*self.gram, right.eta, right.slope, right.move, right.peak - old[1]]
        self.towards_step += [1, math.inf]

    def wrong_by_name(self) -> tuple[str, Value] | None:
        """A wrong value in a variable with one of the books' names: K12, E1, eta, s, zeta, L, H."""
        right = self.right
        if value := self._wrong_kernel_value():
            return "K", value
        own = [value for value in self.errors if value.event.call.code in self.calls]
        pair = next((some for some in (self.errors_used, own) if len(some) == 2), self.errors)
        errors = [copies(value)[-1] for value in pair]
        if len(errors) == 2 and self._differ(errors, right.slope):
            third = next(filter(None, map(self._of_third_row, pair)), None)
            return "E", third or _asked_twice(errors) or self.wrong_error(errors)
        eta = self._eta()
        if eta and right.eta and not self._among(eta, [right.eta, 1 / right.eta]):
            eta = self._asked_for(self._before_floor(eta))
            calls = [v for v in eta.event.sources if v.name == "return" and v.is_number]
            calls = calls if len(calls) == 3 else [*filter(_is_from_kernel, calls)]
            wrong = [v for v in calls if not self._among(v, self.gram)]
            return ("K", self._asked_for(wrong[0])) if wrong else ("eta", eta)
        return self.wrong_constraint()

    def wrong_constraint(self) -> tuple[str, Value] | None:
        """A wrong s, zeta, L or H. Unlike a wrong E or eta, it can make a step infeasible."""
        named, y = self.named, self.before.problem.y[[*self.sides]]
        if (s := named.get("s")) and s.content == -y.prod() and not self._is_balanced:
            return "s", s
        if value := self._wrong_pair_sum():
            return "zeta", value
        return self._wrong_end(*self.ends) if self.ends else None

    @property
    def ends(self) -> tuple[Value, Value] | None:
        """Its L and H, if it has stored both."""
        L, H = (min(filter(end.fullmatch, self.named), key=len, default=None) for end in ENDS)
        return (self.named[L], self.named[H]) if L and H else None

    def _of_third_row(self, error: Value) -> Value | None:
        """Where an error that was worked out for a row outside the pair is taken for the pair's."""
        chain = copies(error)
        rows = {index.content for index in chain[-1].event.subscripts.values()}
        if len(rows) != 1 or rows & {*self.sides} or not chain[-1].event.statement.computes:
            return None
        depth = len(error.event.loops())
        if len(chain[-1].event.loops()) <= depth:
            return None
        return next(v for v in reversed(chain) if len(v.event.loops()) <= depth)

    def _wrong_kernel_value(self) -> Value | None:
        """K11 and K22 are the two on the diagonal, in either order. A K12 alone may be eta."""
        diagonal = [self.gram[0], self.gram[3]]
        matches = [*filter(None, map(KERNEL_VALUE.fullmatch, self.named))]
        for match in matches:
            value = self.named[match.string]
            if match["first"] != match["second"]:
                if self._among(value, [self.gram[1], *[self.right.eta] * (len(matches) == 1)]):
                    continue
            elif own := [k for k, K in enumerate(diagonal) if self._close(value.content, K)]:
                diagonal = [diagonal[own[0] - 1]]
                continue
            # Another entry of K comes of asking for the wrong rows, unless it asked for both.
            asked = {v.content for v in value.event.sources if isinstance(v.content, int)}
            is_for_both = match["first"] != match["second"] and asked >= {*self.sides}
            is_misread = self._among(value, self.gram) and not is_for_both
            return value if is_misread else self._asked_for(value)
        return None

    def _asked_for(self, value: Value) -> Value:
        """Where a kernel value was made, outside any helper that does as its name says."""
        X = self.before.problem.X[[*self.sides]]

        def obeys(value: Value) -> bool:
            statement, function = value.event.statement, value.event.call.code.co_name
            if DOT.search(function):
                return self._among(value, (X @ X.T).ravel()) and not self._among(value, self.gram)
            chooses = statement.computes or statement.subscripts or statement.comparisons
            passes_on = statement.jumps and "kernel" in map(last_word, statement.reads)
            is_traced = any(source.name == "return" for source in value.event.sources)
            return passes_on and not (chooses or is_traced)

        return [value, *takewhile(lambda v: not obeys(v), copies(value)[1:])][-1]

    def _wrong_pair_sum(self) -> Value | None:
        """y₁α₁ + y₂α₂, which the step keeps, with the sign that the other labels would give."""
        rows = [*self.sides]
        first, second = (self.before.problem.y * self.before.alpha)[rows]
        for value in (self.named[name] for name in filter(PAIR_SUM.fullmatch, self.named)):
            is_other = self._among(value, [first - second])
            if value.event.statement.computes and is_other and first and second:
                return value
        return None

    def error_with_minus_b(self) -> Value | None:
        """An error that holds b with the wrong sign. Its step is right, but its KKT test is not."""
        E, allowed = self.before.E, 2 * self.before.allowance_in_f
        if len(self.errors_used) != 2:
            return None
        b = np.mean([error.content for error in self.errors_used]) - E[[*self.sides]].mean()
        is_reversed = (np.abs(b - E[self.before.free]) <= allowed).any()
        is_right = np.abs(b + np.append(E, 0)).min() <= allowed
        return self.errors_used[0] if is_reversed and not is_right else None

    def wrong_peak(self) -> Value | None:
        """The first formula that divides by eta, if it gives neither the step nor its end."""
        eta, right = self._eta(), self.right
        peak = next((v for v in self.quotients if eta in v.event.sources), None)
        if not (peak and right.eta):
            return None
        # From equal alphas, a step of the wrong sign ends at the other row's peak.
        statement, scope = peak.event.statement, peak.event.scope or {}
        rows = {v.content for _, i in statement.indices for v in scope.get(i, ()) if v.is_number}
        sides = [self.sides[row] for row in rows & {*self.sides} or self.sides]
        is_end = any(self._close(peak.content, x) for s in sides for x in (s.peak, s.new[1]))
        is_step = not (statement.adds or NEW_ALPHA.match(peak.name)) and self._among(
            peak, [right.slope / right.eta, right.move, 1 / right.eta]
        )
        return None if is_end or is_step else peak

    def _eta(self) -> Value | None:
        """The variable of that name, or else the last computed number that the step divides by."""
        divisors = (
            source
            for value in reversed(self.quotients)
            for source in value.event.sources
            if source.name in value.event.statement.divisors and source in self.values
        )
        made = ((v, copies(v)[-1].event.statement) for v in divisors)
        # A formula may be kept from 0 by a call, as in max(K[i, i] + ..., 1e-12).
        computed = (v for v, s in made if s.computes or (len(s.subscripts) == 2 and not s.plain))
        return self.named.get("eta") or next(computed, None)

    def _before_floor(self, eta: Value) -> Value:
        """The wrong formula that a statement of its own only kept from 0."""
        match [v for v in eta.event.sources if not same(v.content, eta.content)]:
            case [earlier] if earlier.name == eta.name and not eta.is_computed:
                return eta if self._among(earlier, [self.right.eta]) else earlier
        return eta

    def origin(self, event: Event, rows: list[int]) -> Value | None:
        """What made the alphas of these rows wrong, among all that this event depends on.

        That is the first number that no right solver would hold. If there is none, right numbers
        were mixed up, and it is the first choice that came out at a wrong alpha.
        """
        moves = (self.alpha - self.before.alpha)[rows]
        wrong = [
            *self.alpha[rows],
            *(m for m in moves if not self._close(abs(m), abs(self.right.move))),
        ]
        rightly = [self.alpha[row] for row in self.sides if row not in rows]
        wrong = [x for x in wrong if not any(self._close(x, other) for other in rightly)]
        seen = {v for v in self.values if any(self._close(v.content, a) for a in rightly if a)}
        peaks = [v for v in self.quotients if any(self._is_peak(v, s) for s in self.sides.values())]
        strange, choices, waiting = [], [], [event]
        own = set() if event.statement.plain or event.statement.computes else {event}
        while waiting:
            statement = (event := waiting.pop()).statement
            for value in self._inputs(event):
                is_step = statement.adds and self._close(value.content, abs(self.right.move))
                is_step &= value.content not in self.alpha[[*self.sides]]
                carries = self._among(value, wrong) and not is_step
                is_alpha = NEW_ALPHA.match(value.name) and value.is_computed
                if value in seen or (statement.computes and not (carries or is_alpha)):
                    continue
                seen.add(value)
                if value not in peaks:  # or what it is made of is right
                    waiting.append(value.event)
                if self._is_strange(value):
                    strange.append(value)
                elif carries and not value.event.statement.computes and self._inputs(value.event):
                    choices.append(value)
        if self._is_balanced or same(self.alpha, self.before.alpha):
            # Then an alpha that was worked out from its partner is no fault.
            partners = {v for v in choices if any(v.content == self.alpha[row] for row in rows)}
            strange = [v for v in strange if not partners & {*v.event.sources}]
        if peaks:  # earlier ones are old alphas
            choices = [v for v in choices if v.time >= peaks[0].time]
        own |= {v.event for v in choices if all(s.name != "return" for s in v.event.sources)}
        choices = [v for v in choices if not (v.event.after in own and _clips_one_end(v))]
        return min(strange or choices, key=self.values.index, default=None)

    def copied_into(self, store: Event, alpha: float) -> Value | None:
        """What gave the alpha that a store only copies, unless it is a peak or the other row's."""
        if not store.statement.plain:
            return None
        chain = copies(Value("alpha", alpha, store, store.time + 1))[1:]
        named = [v for v in reversed(chain) if v in self.values and NEW_ALPHA.match(v.name)]
        # Under another name it may be right: the step, or a part of some other formula.
        parts = {part for v in self.values if v.event is not store for part in v.event.sources}
        last = [v for v in chain[:1] if v in self._inputs(store) and v not in parts]
        for value in named or [v for v in last if not self._among(v, [self.right.move])]:
            if value.is_computed:
                is_right = any(self._close(alpha, new) for new in self.right.new)
                return None if is_right or value in self.quotients else value
            if value.event.statement.branch and value.event.statement.plain:
                return value
        return None

    @property
    def _is_balanced(self) -> bool:
        y, change = self.before.problem.y, self.alpha - self.before.alpha
        return bool(change.any()) and self._close(*(y * change)[list(self.sides)] * (1, -1))

    def _shifted(self, gram: Array) -> list[float]:
        """The pair's kernel values, plus any constant that the solver's own all have.

        Such a constant changes neither the dual nor f, as Σ αᵢyᵢ = 0.
        """
        own = [value for name, value in self.named.items() if KERNEL_VALUE.fullmatch(name)]
        own = own or [value for value in self.values if _is_from_kernel(value)]
        shifted = gram + min((value.content for value in own), default=0) - gram.min()
        fits = len({v.content for v in own}) > 1 and all(self._among(v, shifted) for v in own)
        return (shifted if fits else gram).tolist()

    def _inputs(self, event: Event) -> list[Value]:
        """The numbers that an event used, less the rows' indices and what is checked by name."""
        sources = [v for v in event.sources if v in self.values]
        indices = self.indices.union(event.subscripts.values())
        if not event.statement.computes:
            sources = [v for v in sources if v.name == "return"] or sources
        return [
            value
            for value in sources
            if (isinstance(value.content, float) or value.content == 0)
            and value not in indices
            and (name := last_word(value.name).lower()) != "eta"
            and not any(checked.fullmatch(name) for checked in (ERROR, *ENDS))
        ]

    def _is_strange(self, value: Value) -> bool:
        statement, tiny = (
            value.event.statement,
            self.before.allowance_in_alpha(np.array([self.right.j])),
        )
        is_copy = statement.plain or value.name in statement.copied
        if is_copy or 0 < abs(value.content) <= tiny:  # or a threshold
            return False
        if statement.computes and NEW_ALPHA.match(value.name):
            return not any(
                self._close(value.content, x)
                for x in self.towards_alpha
                if x or self._zero_is_due()
            )
        return not self._among(value, self.towards_step)

    def _zero_is_due(self) -> bool:
        return any(
            self._close(x, 0) for side in self.sides.values() for x in (side.peak, *side.new)
        )

    def shown(self) -> dict[str, float]:
        """The solver's own L, H and eta, where it uses those names, and their row j."""
        own = {
            k: self.named[k.lower()].content for k in ("L", "H", "eta") if k.lower() in self.named
        }
        if "eta" in own:  # Platt's report has the opposite sign
            own["eta"] = abs(own["eta"])
        misses = {
            row: (own.get("L") != side.L) + (own.get("H") != side.H)
            for row, side in self.sides.items()
        }
        return own | {"j": min(self._clipped() or misses, key=misses.__getitem__)}

    def _clipped(self) -> list[int]:
        """The row whose peak was worked out, or for the hard margin clipped at L. Else none."""
        if math.isinf(self.right.H):
            clips = (v for v in self.values if any(map(ENDS[0].fullmatch, v.event.statement.reads)))
            clipped = {value.content for value in clips}
            if ended := [row for row in self.sides if self.alpha[row] in clipped]:
                return ended
        return [r for v in self.values for r, s in self.sides.items() if self._is_peak(v, s)][:1]

    def _wrong_end(self, L: Value, H: Value) -> tuple[str, Value] | None:
        """L and H may be for either alpha or for the step, so only their distance is fixed."""
        if math.isinf(self.right.H) and H.content > max(s.peak for s in self.sides.values()):
            return self._wrong_L(L)
        narrower = not self._close(H.content - L.content, self.right.H - self.right.L)
        # The alpha that is clipped ends between them.
        between = [row for row in self.sides if L.content <= self.alpha[row] <= H.content]
        clipped = between if narrower and len(between) == 1 else self._clipped() or self.sides
        suspects = []
        for name, end in (("L", L), ("H", H)):
            ends = {row: getattr(self.sides[row], name) for row in clipped}
            lands = [
                row for row in ends if self.alpha[row] == end.content != self.before.alpha[row]
            ]
            misplaced = bool(lands) and not any(self._close(end.content, ends[r]) for r in lands)
            unknown = not any(self._close(end.content, right) for right in ends.values())
            if misplaced or (narrower and unknown):
                suspects.append((name, end))
        if not suspects and narrower:
            suspects = [("H", H) if self._close(L.content, self.right.L) else ("L", L)]
        if not suspects:
            return None
        name, end = suspects[0]
        end = _made(end, ENDS[name == "H"])
        olds = (
            v for v in end.event.sources if v.is_number and ALPHA_NAME.search(last_word(v.name))
        )
        if old := next((v for v in olds if not self._is_some_alpha(v)), None):
            return "old_alpha", copies(old)[-1]
        return name, end

    def _wrong_L(self, L: Value) -> tuple[str, Value] | None:
        """For the hard margin, where any large H will do. L may be for the step."""
        lows = [self.sides[row].L for row in self._clipped() or self.sides]
        lows.append(-self.before.alpha[[*self.sides]].min())
        is_right = any(self._close(L.content, low) for low in lows)
        return None if is_right else ("L", _made(L, ENDS[0]))

    def _is_some_alpha(self, value: Value) -> bool:
        """It is an alpha, or a sum or a difference of the pair's. An index may be named so too."""
        first, second = self.before.alpha[[*self.sides]]
        known = [*self.before.alpha, *self.alpha, first + second, first - second]
        return isinstance(value.content, int) or self._among(value, known + self.towards_alpha)

    def _is_peak(self, value: Value, side: PairStep) -> bool:
        return value.event.statement.computes and self._close(value.content, side.peak)

    def _differ(self, pair: list[Value], difference: float) -> bool:
        found = abs(pair[0].content - pair[1].content)
        return abs(found - abs(difference)) > 2 * self.before.allowance_in_f

    def wrong_error(self, errors: list[Value]) -> Value:
        """Which of two errors is the wrong one, or the f in it, if that was wrong already."""
        read = ancestry([error.event for error in errors])
        bs = [v.content for v in read if is_b(v)]

        def miss(value: Value, true: Array) -> tuple[float, bool]:
            """If each is right in its own way, the wrong one is the one that leaves out b."""
            rows = _rows_behind(value, set(self.sides))
            right = np.add.outer(true[rows], [0, *bs, *(-b for b in bs)])
            least = max(np.abs(right - value.content).min(), self.before.allowance_in_f)
            return least, not any(map(is_b, ancestry([value.event])))

        E, f = self.before.E, self.before.E + self.before.problem.y
        scores = [*filter(None, map(score_in, errors))]
        if len(scores) == 2 and self._differ(scores, f[self.right.i] - f[self.right.j]):
            return without_b(max(scores, key=lambda score: miss(score, f)))
        return max(errors, key=lambda e: (e.event.statement.constant, miss(e, E), e.time))

    def _among(self, value: Value, numbers: Iterable[float]) -> bool:
        return any(self._close(abs(value.content), abs(number)) for number in numbers)

    def _close(self, a: float, b: float) -> bool:
        rounding = self.before.allowance_in_alpha(np.array(list(self.sides))) * self.before.tol
        return math.isclose(a, b, rel_tol=self.before.tol, abs_tol=rounding) or same(a, b)
