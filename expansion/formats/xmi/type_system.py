"""Declare the types of an export. All are DKPro Core's, so INCEpTION needs no layer of ours."""

from lxml import etree

from expansion.formats.markup import DECLARATION, add

_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
_PACKAGES = {  # by their prefixes in our XMI
    "meta": "metadata.type",
    "seg": "segmentation.type",
    "pos": "lexmorph.type.pos",
    "dep": "syntax.type.dependency",
    "sem": "semantics.type",
}
_ANNOTATION, _TEXT = "uima.tcas.Annotation", "uima.cas.String"
_TYPES: dict[str, tuple[str, dict[str, str]]] = {  # the supertype, and each feature's range
    "meta:DocumentMetaData": (
        "uima.tcas.DocumentAnnotation",
        {"documentTitle": _TEXT, "documentId": _TEXT},
    ),
    "meta:MetaDataStringField": (_ANNOTATION, {"key": _TEXT, "value": _TEXT}),
    "seg:Sentence": (_ANNOTATION, {"id": _TEXT}),
    "seg:Token": (_ANNOTATION, {"lemma": "seg:Lemma", "pos": "pos:POS"}),
    "seg:Lemma": (_ANNOTATION, {"value": _TEXT}),
    "pos:POS": (_ANNOTATION, {"PosValue": _TEXT, "coarseValue": _TEXT}),
    "dep:Dependency": (
        _ANNOTATION,
        {
            "Governor": "seg:Token",
            "Dependent": "seg:Token",
            "DependencyType": _TEXT,
            "flavor": _TEXT,
        },
    ),
    "sem:SemPred": (_ANNOTATION, {"category": _TEXT, "arguments": "sem:SemArgLink[]"}),
    "sem:SemArg": (_ANNOTATION, {}),
    "sem:SemArgLink": ("uima.cas.TOP", {"role": _TEXT, "target": "sem:SemArg"}),
}

NAMESPACES = {"xmi": "http://www.omg.org/XMI", "cas": "http:///uima/cas.ecore"} | {
    prefix: f"http:///{f'{_DKPRO}.{package}'.replace('.', '/')}.ecore"
    for prefix, package in _PACKAGES.items()
}


def type_system() -> bytes:
    namespace = "http://uima.apache.org/resourceSpecifier"
    root = etree.Element(
        f"{{{namespace}}}typeSystemDescription",
        nsmap={None: namespace},  # type: ignore[dict-item]
    )
    add(root, "name", "Frameloom export")
    types = add(root, "types")
    for name, (supertype, features) in _TYPES.items():
        entry = add(types, "typeDescription")
        add(entry, "name", _full(name))
        add(entry, "supertypeName", supertype)
        listed = add(entry, "features")
        for key, values in features.items():
            feature = add(listed, "featureDescription")
            add(feature, "name", key)
            if values.endswith("[]"):
                add(feature, "rangeTypeName", "uima.cas.FSArray")
                add(feature, "elementType", _full(values.removesuffix("[]")))
            else:
                add(feature, "rangeTypeName", _full(values))
    return DECLARATION.encode() + etree.tostring(root, encoding="UTF-8", pretty_print=True)


def _full(name: str) -> str:
    prefix, _, short = name.rpartition(":")
    return f"{_DKPRO}.{_PACKAGES[prefix]}.{short}" if prefix else name
