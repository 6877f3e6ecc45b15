"""Count the steps of a backtracking search, so that a slow pattern is found without a clock."""

import re
import sys

if sys.version_info >= (3, 11):
    from re import _compiler as compiler
    from re import _parser as parser
else:
    import sre_compile as compiler
    import sre_parse as parser

_SINGLE_STEP = ("LITERAL", "NOT_LITERAL", "ANY", "IN", "AT")


class GaveUpError(Exception):
    pass


class Search:
    """Walks Python's own parse tree as its engine does, but without stopping at the first match."""

    def __init__(self, pattern):
        self.tree = parser.parse(pattern)
        self._atoms = {}

    def literals(self, nodes=None):
        """Return the runs of plain text in the pattern: repeating them is what provokes it."""
        runs = [""]
        for kind, value in self.tree if nodes is None else nodes:
            if kind.name == "LITERAL":
                runs[-1] += chr(value)
                continue
            children = {"BRANCH": lambda v: v[1], "SUBPATTERN": lambda v: v[3:], "MAX_REPEAT": lambda v: v[2:]}
            runs += [run for child in children.get(kind.name, lambda v: [])(value) for run in self.literals(child)]
            runs.append("")
        return [run for run in runs if run]

    def steps(self, text, limit):
        self._text, self._left = text, limit
        try:
            for start in range(len(text) + 1):
                if next(self._sequence(self.tree.data, 0, start), None) is not None:
                    continue  # a line that fails later still pays for every other start
        except GaveUpError:
            return limit
        return limit - self._left

    def _sequence(self, nodes, index, position):
        if index == len(nodes):
            yield position
            return
        for end in self._node(nodes[index], position):
            yield from self._sequence(nodes, index + 1, end)

    def _node(self, node, position):
        self._left -= 1
        if self._left <= 0:
            raise GaveUpError
        kind, value = node[0].name, node[1]
        if kind in _SINGLE_STEP:
            if id(node) not in self._atoms:
                self._atoms[id(node)] = compiler.compile(parser.SubPattern(self.tree.state, [node]), re.UNICODE)
            found = self._atoms[id(node)].match(self._text, position)
            yield from [found.end()] if found else []
        elif kind == "BRANCH":
            for branch in value[1]:
                yield from self._sequence(branch.data, 0, position)
        elif kind == "SUBPATTERN":
            yield from self._sequence(value[3].data, 0, position)
        elif kind in ("ASSERT", "ASSERT_NOT"):
            start = position - (value[1].getwidth()[0] if value[0] < 0 else 0)
            holds = start >= 0 and next(self._sequence(value[1].data, 0, start), None) is not None
            yield from [position] if holds == (kind == "ASSERT") else []
        else:
            assert kind in ("MAX_REPEAT", "MIN_REPEAT"), kind
            yield from self._repeat(*value, position)

    def _repeat(self, least, most, body, position):
        pending = [(0, position)]
        while pending:
            count, end = pending.pop()
            if count >= least:
                yield end
            if count < most:
                pending += [(count + 1, more) for more in self._sequence(body.data, 0, end) if more > end]


def provocation(pattern):
    """Return a text on which the search grows faster than the square of its length, or None."""
    search = Search(pattern)
    literals = list(dict.fromkeys(search.literals()))
    pumps = dict.fromkeys(
        [*literals[:12], "".join(literals[:2]), "".join(literals[:3]), "a", "1", " ", "a ", "1.", "a/"]
    )
    for head in dict.fromkeys(["", *literals[:1]]):
        for pump in filter(None, pumps):
            short, long = (search.steps(head + pump * times + "\0", 400_000) for times in (24, 48))
            if long > 5.5 * short or long == 400_000:
                return head + pump * 48
    return None
