// Draws the versions of a disputed target side by side.
import { absenceOf, remarksOf, sentenceElement } from "../annotations/marks.js";
import { wordsOf } from "../annotations/runs.js";
import { button, el, kbd } from "../common/dom.js";

/** `take(row, side)` and `takeAll(side)` are what its buttons do. */
export function versionsTable(sentence, merger, current, { take, takeAll }) {
  const heads = merger.sides.map(({ name, all }, side) =>
    el(
      "th",
      { scope: "col" },
      el(
        "div",
        { className: "spread" },
        el("span", {}, kbd(String(side + 1)), ` ${name}`),
        tool("link small", () => takeAll(side), "Take all"),
      ),
      (all.length ? all : [{ target: merger.target }]).flatMap((annotation) => [
        sentenceElement(sentence, annotation, merger.frames[annotation.frame]),
        remarksOf(annotation),
      ]),
    ),
  );
  const rows = merger.rows.map((row) => {
    const cells = row.values.map((value, side) => {
      const shown = describe(sentence, merger, row, value);
      if (!row.differs || !shown) return el("td", {}, shown);
      const choice = tool("", () => take(row, side), shown);
      return el("td", {}, Object.assign(choice, { ariaPressed: merger.isTaken(row, side) }));
    });
    const className = [row.differs && "differs", row.name === current && "current"].filter(Boolean).join(" ");
    return el("tr", { className }, el("th", { scope: "row" }, row.differs ? "≠ " : "= ", row.label), cells);
  });
  return el("table", { className: "versions" }, el("thead", {}, el("tr", {}, el("td"), heads)), el("tbody", {}, rows));
}

function tool(className, act, ...children) {
  // A clicked button must not keep Enter for itself.
  return Object.assign(button(className, act, ...children), {
    tabIndex: -1,
    onmousedown: (event) => event.preventDefault(),
  });
}

function describe(sentence, { frames, parts: { length } }, row, value) {
  const none = length > 1 ? "not given" : "no target";
  if (row.kind === "frame") return value ? (frames[value]?.name ?? "a frame that is gone") : none;
  if (!value) return "";
  const runsOf = (each) =>
    row.kind === "target"
      ? each
      : row.kind === "supports"
        ? Object.values(each).flat()
        : each.flatMap(({ runs }) => runs);
  const types = row.kind.startsWith("role ") ? value.map(absenceOf).filter(Boolean) : [];
  const others = row.values.filter(Boolean).map(runsOf);
  const isShared = (word) => others.every((runs) => runs.some(([first, last]) => first <= word && word <= last));
  // The words that not all have are marked, since long spans differ in a comma.
  const parts = runsOf(value).map((run) => {
    if (run.length > 2) return el("mark", {}, wordsOf(sentence, [run]));
    const words = sentence.words.slice(run[0], run[1] + 1);
    return words.flatMap(([word, gap], n) => [isShared(run[0] + n) ? word : el("mark", {}, word), gap]);
  });
  const shown = [...parts.flatMap((part, n) => [n ? "… " : "", part].flat()), types.join(", ")];
  // "He" says nothing without its sentence.
  for (const { antecedent, around } of types.length ? value.filter((role) => role.around) : [])
    shown.push(el("br"), el("small", {}, around[0], el("u", {}, antecedent), around[1]));
  return parts.length || types.length ? el("bdi", {}, shown) : "not given";
}
