"""Write the files of frames and units, with their indexes."""

from collections.abc import Iterator, Mapping
from itertools import chain

from expansion.formats.destination import Files
from expansion.formats.framenet import schema
from expansion.formats.framenet.buffers import FileBuffer
from expansion.formats.framenet.catalog import Catalog, has_file
from expansion.formats.framenet.frame_files import FrameXml
from expansion.formats.framenet.headers import corpora_xml
from expansion.formats.framenet.relation_files import (
    by_kind,
    related_frames,
    relations_file,
    semantic_types_file,
)
from expansion.formats.framenet.text import file, file_start, tag
from expansion.formats.framenet.vocabulary import DATE
from expansion.formats.markup import escaped, escaped_name


def unit_path(catalog: Catalog, key: tuple[str, str]) -> str:
    return f"lu/lu{catalog.unit_ids[key]}.xml"


def lexicon_files(catalog: Catalog, examples: Mapping[tuple[str, str], FileBuffer]) -> Files:
    kinds = by_kind(catalog.relations)
    related = related_frames(kinds)
    frame_index, unit_index, statuses = [], [], set()
    for frame in catalog.frames:
        xml = FrameXml(frame, related[frame.name], catalog)
        changed = {"mDate": DATE} | schema.fitting(frame.extras, schema.CHANGE)
        frame_index.append(tag("frame", ID=xml.number, name=xml.name, **changed))
        yield f"frame/{xml.name}.xml", xml.file
        for unit in filter(has_file, frame.units):
            key, status = (frame.name, unit.name), xml.units[unit.name].status
            uses = catalog.uses.get(key, 0)
            statuses.add(status)
            unit_index.append(
                f'<lu ID="{catalog.unit_ids[key]}" name="{escaped(catalog.unit_names[unit.name])}"'
                f' status="{escaped_name(status)}" frameName="{escaped_name(xml.name)}"'
                f' frameID="{xml.number}" hasAnnotation="{"true" if uses else "false"}"'
                f' numAnnotInstances="{uses}"/>\n'
            )
            yield unit_path(catalog, key), _unit_file(xml, unit.name, uses, examples.get(key))
    names = catalog.originals(catalog.frames)
    legend = "".join(tag("statusType", name=name, description=name) for name in sorted(statuses))
    yield "frameIndex.xml", file("frameIndex", {}, "".join(frame_index))
    yield "luIndex.xml", file("luIndex", names, tag("legend", legend) + "".join(unit_index))
    yield "frRelation.xml", relations_file(kinds, catalog)
    yield "semTypes.xml", semantic_types_file(catalog)


def _unit_file(
    frame: FrameXml, name: str, uses: int, buffer: FileBuffer | None
) -> bytes | Iterator[bytes]:
    unit = frame.units[name]
    attributes = (
        f'{unit.attributes} frame="{escaped_name(frame.name)}" frameID="{frame.number}"'
        f' totalAnnotated="{uses}"'
    )
    if not buffer:
        start = file_start("lexUnit", frame.note, attributes)
        return f"{start}<header/>\n{unit.content}</lexUnit>\n".encode()
    header = corpora_xml(buffer.sources()) + tag("frame", "\n" + "".join(frame.legend))
    start = file_start("lexUnit", frame.note | buffer.note(), attributes)
    head = f"{start}<header>\n{header}</header>\n{unit.content}"
    return chain([head.encode()], buffer.contents(), [b"</lexUnit>\n"])
