"""How the work of a regular expression grows with its text: in steps of a backtracking matcher, with no clock."""

from functools import cache
from itertools import pairwise
from re import _compiler, _parser

REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
ALPHABET = "a A0_/.\n-" + "".join(map(chr, range(33, 127))) + "\t\r\0\x80"
COUNTS = (6, 12, 18, 24)
MAX_STEPS = 400_000


class TooManyStepsError(Exception):
    pass


def growth(pattern, flags=0, *, anchored=False, whole=False):
    """The highest degree found, 3 standing for anything above quadratic, and the text that shows it."""
    tree = _tree(_parser.parse(pattern, flags))
    worst = (1, None)
    for lead, pumped in dict.fromkeys(_attempts(tree, "")):
        try:
            steps = [_Matcher(lead + pumped * count + "\x01!").steps(tree, anchored, whole) for count in COUNTS[:3]]
            if _differences(steps, 2)[0] <= 12:
                continue
            steps.append(_Matcher(lead + pumped * COUNTS[3] + "\x01!").steps(tree, anchored, whole))
        except TooManyStepsError:
            return 3, (lead, pumped)
        if _differences(steps, 3)[0] > 100:
            return 3, (lead, pumped)
        if worst[0] == 1 and _differences(steps, 2)[1] > 12:
            worst = 2, (lead, pumped)
    return worst


def _differences(numbers, order):
    return _differences([b - a for a, b in pairwise(numbers)], order - 1) if order else numbers


def _tree(parsed):
    """Tuples of a kind and its parts. A long bounded repeat is made short, so that short texts reach its bound."""
    flags, nodes = parsed.state.flags, []
    for operation, value in parsed:
        kind = str(operation)
        if kind in ONE_CHARACTER or kind == "AT":
            test = _compiler.compile(_parser.SubPattern(parsed.state, [(operation, value)]), flags).match
            nodes.append(("AT", test) if kind == "AT" else ("SET", "".join(filter(test, ALPHABET + "\x01"))))
        elif kind in REPEATS:
            least, most = min(value[0], 2), None if value[1] == _parser.MAXREPEAT else min(value[1], 3)
            repeat = ("REPEAT", least, most, kind == "MIN_REPEAT", _tree(value[2]))
            nodes.append(("ATOMIC", (repeat,)) if kind == "POSSESSIVE_REPEAT" else repeat)
        elif kind == "BRANCH":
            nodes.append((kind, *map(_tree, value[1])))
        elif kind == "SUBPATTERN":
            nodes.append(("GROUP", value[0], _tree(value[3])))
        elif kind == "ATOMIC_GROUP":
            nodes.append(("ATOMIC", _tree(value)))
        elif kind in ("ASSERT", "ASSERT_NOT"):
            nodes.append(("LOOK", kind == "ASSERT", value[1].getwidth()[0] * (value[0] < 0), _tree(value[1])))
        else:
            assert kind == "GROUPREF", kind
            nodes.append((kind, value))
    return tuple(nodes)


@cache
def _samples(nodes):
    """A few short texts that the nodes match: the first is as short as can be."""
    texts = [""]
    for node in nodes:
        match node:
            case "SET", characters:
                own = dict.fromkeys([characters[:1], *(one for one in " /.\n" if one in characters)])
            case "REPEAT", least, _, _, body:
                own = [_samples(body)[0] * least, *_samples(body)]
            case "BRANCH", *bodies:
                own = [text for body in bodies for text in _samples(body)[:2]]
            case ("GROUP", _, body) | ("ATOMIC", body):
                own = _samples(body)
            case _:
                continue
        first, *others = own
        texts = [text + first for text in texts] + [texts[0] + other for other in others]
    return tuple(dict.fromkeys(texts))[:8]


def _attempts(nodes, lead):
    """For each open repeat: a text that goes round and round in it, and one that reaches it again and again."""
    for node in nodes:
        match node:
            case "REPEAT", _, most, _, body:
                for text in _samples(body) if most is None else ():
                    yield from ((lead, text), ("", lead + text), ("", lead + text + " "))
                yield from _attempts(body, lead)
                yield from _attempts(node[4], lead + _samples(body)[0]) if most is None and len(body) > 1 else ()
            case "BRANCH", *bodies:
                for body in bodies:
                    yield from _attempts(body, lead)
            case ("GROUP", _, body) | ("ATOMIC", body) | ("LOOK", _, _, body):
                yield from _attempts(body, lead)
        lead += _samples((node,))[0]


class _Matcher:
    def __init__(self, text):
        self.text, self.count, self.groups = text, 0, {}

    def steps(self, tree, anchored, whole):
        """Those of `match` or `fullmatch` if anchored, or else of `findall`."""
        start = 0
        while start <= (0 if anchored else len(self.text)):
            end = next((end for end in self.ends(tree, start) if not whole or end == len(self.text)), start)
            start = max(end, start + 1)
        return self.count

    def ends(self, nodes, at, index=0):
        """Every position at which the nodes may end, in the order that `re` tries them."""
        while index < len(nodes) and nodes[index][0] == "SET":
            self.step()
            if at >= len(self.text) or self.text[at] not in nodes[index][1]:
                return
            at, index = at + 1, index + 1
        if index == len(nodes):
            yield at
        else:
            for end in self.ends_of(nodes[index], at):
                yield from self.ends(nodes, end, index + 1)

    def step(self):
        self.count += 1
        if self.count > MAX_STEPS:
            raise TooManyStepsError

    def ends_of(self, node, at):
        self.step()
        match node:
            case "REPEAT", *_:
                yield from self.rounds(node, at)
            case "AT", test:
                yield from [at] * bool(test(self.text, at))
            case "BRANCH", *bodies:
                for body in bodies:
                    yield from self.ends(body, at)
            case "GROUP", number, body:
                for end in self.ends(body, at):
                    self.groups[number] = self.text[at:end]
                    yield end
            case "ATOMIC", body:
                yield from [end] if (end := next(self.ends(body, at), None)) is not None else ()
            case "LOOK", wanted, behind, body:
                yield from [at] * ((at >= behind and next(self.ends(body, at - behind), None) is not None) == wanted)
            case "GROUPREF", number if self.text.startswith(earlier := self.groups.get(number, ""), at):
                yield at + len(earlier)

    def rounds(self, node, start):
        _, least, most, is_lazy, body = node
        stack = [(start, self.ends(body, start))]
        if is_lazy and not least:
            yield start
        while stack:
            at, further = stack[-1]
            end = next(further, None) if len(stack) - 1 != most else None
            if end is None:
                stack.pop()
                if not is_lazy and len(stack) >= least:
                    yield at
            elif end > at:
                stack.append((end, self.ends(body, end)))
                if is_lazy and len(stack) > least:
                    yield end
