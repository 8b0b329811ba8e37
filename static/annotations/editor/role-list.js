// The frame's roles with their keys: core and filled ones as rows, the others as small buttons.
import { button, el, kbd, onEnter } from "../../common/dom.js";
import { wordsOf } from "../marks.js";

const NULL_TYPES = {
  "": "Not stated?",
  DNI: "DNI: known from context",
  INI: "INI: left indefinite",
  CNI: "CNI: the construction omits it",
  INC: "INC: part of the target’s meaning",
};

export function roleList(editor) {
  const { frame } = editor.work;
  const filling = (role) => editor.work.filling(role);
  const isRow = (role) => role.core || filling(role);
  const newRole = el("input", {
    className: "new-role",
    placeholder: "New role, then Enter",
    ariaLabel: "New role",
    onkeydown: onEnter(() => editor.addRole(newRole.value)),
  });
  const rows = frame.roles.filter(isRow).map((role) => row(editor, role, filling(role)));
  const others = frame.roles.filter((role) => !isRow(role)).map((role) => roleButton(editor, role));
  return [
    rows.length > 0 && el("div", { className: "role-rows" }, rows),
    el("div", { className: "chips" }, others, newRole),
  ];
}

function roleButton(editor, role) {
  const assign = (event) => editor.assign(role, event.shiftKey);
  const made = button(`role-button c${role.colour}`, assign, role.key && kbd(role.key), ` ${role.name}`);
  return Object.assign(made, { title: role.definition });
}

function row(editor, role, filling) {
  const words = wordsOf(editor.sentence, filling?.runs ?? []);
  const chosen = filling?.null ?? "";
  const options = Object.entries({ ...NULL_TYPES, [chosen]: NULL_TYPES[chosen] ?? chosen });
  if (words && !chosen) options[0][1] = "Stated";
  let isByKey = false;
  const onchange = () => {
    editor.setRole(role, [], nullType.value);
    // Arrow keys pass through the choices one by one, so the redrawn list keeps the focus.
    if (isByKey) [...editor.element.querySelectorAll("select")].find((s) => s.ariaLabel === nullType.ariaLabel)?.focus();
  };
  const nullType = el(
    "select",
    { ariaLabel: `Why ${role.name} is not stated`, onkeydown: () => (isByKey = true), onchange },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  const clear = button("link small", () => editor.setRole(role, [], ""), "Clear");
  return el(
    "div",
    { className: "role-row" },
    roleButton(editor, role),
    el("span", { className: words ? "clipped" : "clipped muted small", title: role.definition }, words || role.definition),
    nullType,
    Object.assign(clear, { disabled: !filling, ariaLabel: `Clear ${role.name}` }),
  );
}
