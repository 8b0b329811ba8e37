"""A view is one text of a CAS with its annotations, counted in code points."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from expansion.formats.source import Findings, Source
from expansion.formats.xmi.structures import Cas, Structure
from expansion.formats.xmi.vocabulary import Offsets, document_name
from expansion.sentences import Span

_MAIN = "_InitialView"
_ANCHORED = (
    *("DocumentMetaData", "MetaDataStringField", "Sentence", "Token"),
    *("Lemma", "POS", "Dependency", "SemPred", "SemArg"),
)


class View:
    def __init__(self, cas: Cas, sofa: Structure, source: Source, findings: Findings) -> None:
        self.cas, self.source, self._findings = cas, source, findings
        self.id, (self.name, self.text) = sofa.id, sofa.values
        self.document = source.document
        self.skip = partial(findings.skip, source.name)
        self.members: dict[str, list[Structure]] = defaultdict(list)
        self._misplaced: set[Structure] = set()
        self._offsets = Offsets(self.text)
        self._length = self._offsets.to_units(len(self.text))

    def span(self, structure: Structure) -> Span | None:
        """Return a structure's span, or list a defect and return None if it is not in the text."""
        begin, end = structure.begin, structure.end
        if begin is None or end is None or not 0 <= begin <= end <= self._length:
            if structure not in self._misplaced:
                self.defect(
                    structure, f"dropped a {structure.type} whose offsets are not in the text"
                )
            self._misplaced.add(structure)
            return None
        if self._offsets.are_alike:
            return begin, end
        return self._offsets.to_point(begin), self._offsets.to_point(end)

    def placed(self, kind: str) -> Iterator[tuple[Span, Structure]]:
        return ((span, s) for s in self.members[kind] if (span := self.span(s)))

    def place(self, structure: Structure) -> str:
        return f"{self.source.name}, line {structure.line}"

    def defect(self, structure: Structure, what: str) -> None:
        self._findings.defects.append(f"{self.place(structure)}: {what}")


def chosen_views(cas: Cas, source: Source, findings: Findings) -> list[View]:
    """Return the views with sentences or predicates or, if there are none, the main text."""
    views = {sofa.id: View(cas, sofa, source, findings) for sofa in cas.by_kind["Sofa"]}
    main = min(views.values(), key=lambda view: (not view.text, view.name != _MAIN))
    indexes = {index.sofa: set(index.values[0].split()) for index in cas.by_kind["View"]}
    for kind in _ANCHORED:
        for structure in cas.by_kind[kind]:
            view = views.get(structure.sofa) if structure.sofa else main
            if view is None:
                main.defect(structure, f"dropped a {structure.type} of a text that the file lacks")
            # A deleted annotation stays in the file for as long as something refers to it.
            elif view.id not in indexes or structure.id in indexes[view.id]:
                view.members[kind].append(structure)
            elif kind in ("Sentence", "SemPred"):
                main.skip("deleted annotations")
    chosen = [v for v in views.values() if v.members["Sentence"] or v.members["SemPred"]] or [main]
    others = set(views.values()).difference(chosen)
    main.skip("views without sentences or predicates", sum(bool(view.text) for view in others))
    for view in chosen:
        titles = (*view.members["DocumentMetaData"], *cas.by_kind["DocumentMetaData"][:1])
        title = next((name for entry in titles for name in entry.values if name), source.document)
        view.document = document_name(title)
        if len(chosen) > 1 and view is not main:
            view.document += f" ({view.name})"
    return chosen
