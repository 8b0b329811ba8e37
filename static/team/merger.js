// The rows on which versions of one target can differ, and the annotation that choices make of them.
import { roleOf } from "../annotations/marks.js";

const NEITHER = -1;
const MENTION = ["link", "antecedent", "around"];

export class Merger {
  choices = new Map(); // from a row's name to the number of a side

  /** A side is one person's version. Each of the target's frames is a part, with its own rows. */
  constructor({ versions, target }, frames) {
    this.frames = frames;
    this.target = target;
    this.sides = versions.map(({ name, annotations }) => ({ name, all: annotations }));
    this.parts = partsOf(this.sides.map(({ all }) => all));
  }

  /** {name, part, kind, label, values, differs}. A side without an annotation has a say on the frame alone. */
  get rows() {
    return this.parts.flatMap((_, part) => this.#rowsOf(part));
  }

  #rowsOf(part) {
    const given = this.parts[part];
    const row = (kind, label, read) => {
      const values = given.map((annotation) => (annotation ? read(annotation) : undefined));
      const voting = kind === "frame" ? values : values.filter((value) => value !== undefined);
      return { name: `${part} ${kind}`, part, kind, label, values, differs: new Set(voting.map(keyOf)).size > 1 };
    };
    const rows = [row("frame", part ? "Further frame" : "Frame", ({ frame }) => frame)];
    const frame = this.frames[this.#value(rows[0])];
    if (!frame && this.choices.has(rows[0].name)) return rows;
    const named = (annotation, name) =>
      annotation.roles
        .filter(({ id }) => roleOf(this.frames[annotation.frame], id)?.name === name)
        .map(({ id: _, ...fill }) => fill);
    const known = frame ? [frame] : given.map((annotation) => this.frames[annotation?.frame]);
    const names = new Set(known.flatMap((each) => each?.roles.map(({ name }) => name) ?? []));
    const roles = [...names].map((name) => row(`role ${name}`, name, (annotation) => named(annotation, name)));
    const supports = row("supports", "Support, copula", ({ supports }) => supports);
    return [
      ...rows,
      row("target", "Target", ({ target }) => target),
      ...roles.filter(({ values }) => values.some((value) => value?.length)),
      ...(supports.differs ? [supports] : []),
    ];
  }

  get open() {
    return this.rows.filter(({ name, differs }) => differs && !this.choices.has(name));
  }

  isTaken(row, side) {
    return row.differs && this.choices.has(row.name) && keyOf(row.values[side]) === keyOf(this.#value(row));
  }

  /** Says whether that side has anything to say there. */
  take(row, side) {
    const isPossible = side === NEITHER ? row.kind.startsWith("role ") : row.kind === "frame" || row.values[side];
    if (isPossible && side < this.sides.length) this.choices.set(row.name, side);
    return Boolean(isPossible) && side < this.sides.length;
  }

  leaveOut(row) {
    return this.take(row, NEITHER);
  }

  /** What is agreed or chosen so far; none for no target. */
  get annotations() {
    return this.parts.flatMap((_, part) => this.#annotationOf(part) ?? []);
  }

  #annotationOf(part) {
    const rows = new Map(this.#rowsOf(part).map((row) => [row.kind, this.#value(row)]));
    const frame = this.frames[rows.get("frame")];
    if (!frame) return null;
    const given = this.parts[part].filter(Boolean);
    const model = given.find((annotation) => annotation.frame === frame.id);
    return {
      target: rows.get("target") ?? model.target,
      frame: frame.id,
      unit: model.unit,
      roles: frame.roles.flatMap(({ id, name }) => (rows.get(`role ${name}`) ?? []).map((fill) => ({ id, ...fill }))),
      supports: rows.get("supports") ?? model.supports,
      flags: [...new Set(given.flatMap(({ flags }) => flags))],
      note: [...new Set(given.map(({ note }) => note).filter(Boolean))].join("\n"),
    };
  }

  #value({ name, values, differs }) {
    return differs ? values[this.choices.get(name)] : values.find((value) => value !== undefined);
  }
}

/** For each part, every side's annotation or undefined. Frames are rivals if nobody gave two of them. */
function partsOf(versions) {
  const of = (frame) => versions.map((all) => all.find((annotation) => annotation.frame === frame));
  const parts = [...new Set(versions.flat().map(({ frame }) => frame))].map(of);
  const agreed = parts.filter((part) => part.every(Boolean));
  const others = parts.filter((part) => !agreed.includes(part));
  const rivals = versions.map((_, side) => others.flatMap((part) => part[side] ?? []));
  if (rivals.some(({ length }) => length > 1) || (agreed.length && !others.length)) return [...agreed, ...others];
  return [...agreed, rivals.map(([annotation]) => annotation)];
}

/** Links to one `entity` are the same, whichever of its mentions they name. */
function keyOf(value) {
  return JSON.stringify(value ?? null, (name, part) => (MENTION.includes(name) ? undefined : part));
}
