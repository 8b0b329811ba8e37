// The one editor, wherever an annotation is edited. Every change is kept as a draft.
import { button, el, fill, isNotOurs, kbd, onEnter } from "../../common/dom.js";
import { ask, explain } from "../../common/server.js";
import { drafts } from "../../common/storage.js";
import { definitionOf, marked, roleOf, touches } from "../marks.js";
import { FrameChooser } from "./frame-chooser.js";
import { roleList } from "./role-list.js";
import { Selection } from "./selection.js";


export class Editor {
  #line = el("p", { className: "sentence", dir: "auto" });
  #panel = el("div", { className: "stack" });
  #complaint = el("p", { className: "notice warning small", role: "alert", hidden: true });
  #onKey = (event) => this.#key(event);
  // Another tab may have dropped the draft that the two share.
  #onLeave = () => this.isChanged && this.#keepDraft();
  #rolesByFrame = new Map();
  #choices = [];
  #chooser = null;
  #isClosed = false;

  /**
   * Give an `annotation` with its `frame`, or the number of the `word` to start one on.
   * `finish(status, annotation, frame)` is called once, without arguments if nothing is to be saved.
   */
  constructor({ sentence, annotation, frame, word, draftKey, finish }) {
    const draft = drafts.get(draftKey);
    const blank = { target: [[word, word]], frame: null, unit: "", roles: [] };
    Object.assign(this, { sentence, draftKey, finish, isChanged: false });
    this.annotation = draft?.annotation ?? structuredClone(annotation ?? blank);
    this.frame = draft?.frame ?? frame;
    this.selection = new Selection(this.#line, () => this.annotation.target);
    this.element = el("div", { className: "editor", tabIndex: -1 }, this.#line, this.#complaint, this.#panel);
    document.addEventListener("keydown", this.#onKey);
    addEventListener("pagehide", this.#onLeave);
    this.#draw();
    if (draft) this.#complain("This is a draft that you had not saved.");
    this.ready = this.#load(!draft && !annotation);
  }

  async #load(isNew) {
    try {
      const found = await ask(`sentences/${this.sentence.id}/words/${this.annotation.target[0][0]}/`);
      if (this.#isClosed) return;
      this.selection.phrases = found.phrases;
      this.#choices = found.choices.map((choice) => ({ ...choice, frame: found.frames[choice.frame] }));
      if (isNew) this.annotation.target = found.target;
      this.annotation.unit ||= found.unit;
      if (this.frame) return;
      if (this.#choices.length === 1) this.#choose(this.#choices[0], false);
      else this.#openChooser();
    } catch (error) {
      this.#complain(explain(error));
    }
  }

  /** Give the selected words to a role; as a further part of it if `isAdding`. */
  assign(role, isAdding) {
    const run = this.selection.run;
    if (!run) return this.#complain(`Select the words for ${role.name} first.`);
    const before = (isAdding && this.annotation.roles.find(({ id }) => id === role.id)?.runs) || [];
    const runs = [...before.filter((other) => !touches(other, run)), run];
    // The same words under a new key are a correction, unless Shift says they play both roles.
    if (!isAdding) this.#removeRuns((other) => String(other) === String(run));
    this.setRole(role, runs.sort((a, b) => a[0] - b[0]), "");
  }

  setRole(role, runs, nullType) {
    const others = this.annotation.roles.filter(({ id }) => id !== role.id);
    const filling = runs.length || nullType ? [{ id: role.id, runs, null: nullType }] : [];
    this.annotation.roles = [...others, ...filling];
    this.selection.set(null);
    this.#changed();
  }

  async addRole(name) {
    try {
      const known = this.frame.roles.length;
      this.frame = await ask(`lexicon/frames/${this.frame.id}/roles/`, new URLSearchParams({ name }));
      const newest = this.frame.roles.reduce((a, b) => (a.id > b.id ? a : b));
      if (this.selection.run && this.frame.roles.length > known) this.assign(newest, false);
      else this.#changed();
    } catch (error) {
      this.#complain(explain(error));
    }
  }

  save() {
    if (this.frame && !this.#chooser) this.close("approved");
    else this.#complain("Choose a frame first.");
  }

  /** Save what was changed here, if it has come as far as a role. An older draft stays a draft. */
  moveOn() {
    const isWork = this.frame && (this.annotation.roles.length || this.annotation.base);
    if (this.isChanged) return this.close(isWork ? "approved" : undefined);
    this.#stopListening();
    this.finish();
  }

  /** Without a status, the changes are dropped. */
  close(status) {
    this.#stopListening();
    const isBare = status === "no_target";
    const annotation = isBare ? { ...this.annotation, frame: null, roles: [] } : this.annotation;
    if (status) this.finish(status, annotation, this.frame);
    else this.finish();
    drafts.remove(this.draftKey);
  }

  #stopListening() {
    this.#isClosed = true;
    document.removeEventListener("keydown", this.#onKey);
    removeEventListener("pagehide", this.#onLeave);
  }

  #removeRuns(isUnwanted) {
    for (const role of [...this.annotation.roles]) {
      const kept = role.runs.filter((run) => !isUnwanted(run));
      if (role.runs.length && !kept.length) this.annotation.roles.splice(this.annotation.roles.indexOf(role), 1);
      role.runs = kept;
    }
  }

  #setTarget(isAdding) {
    const run = this.selection.run;
    if (!run) return this.#complain("Select the target’s words first. With Shift, they are added to it.");
    const kept = isAdding ? this.annotation.target.filter((other) => !touches(other, run)) : [];
    this.annotation.target = [...kept, run].sort((a, b) => a[0] - b[0]);
    this.selection.set(null);
    this.#changed();
  }

  #openChooser() {
    this.#chooser = new FrameChooser(this.#choices, (choice) => this.#choose(choice), (text) => this.#complain(text));
    this.#draw();
    if (!this.#choices.length) this.#chooser.input.focus();
  }

  /** Roles whose names the new frame shares carry over; the others return with their frame. */
  #choose({ frame, unit, target }, isChange = true) {
    if (this.#isClosed) return;
    const { annotation } = this;
    const nameOf = (filling) => roleOf(this.frame, filling.id).name;
    const partner = (filling) => frame.roles.find(({ name }) => name === nameOf(filling));
    const dropped = annotation.roles.filter((filling) => !partner(filling)).map(nameOf);
    const carried = annotation.roles.filter(partner).map((old) => ({ ...old, id: partner(old).id }));
    const earlier = (this.#rolesByFrame.get(frame.id) ?? []).filter((old) => !carried.some(({ id }) => id === old.id));
    this.#rolesByFrame.set(annotation.frame, annotation.roles);
    this.#rolesByFrame.delete(frame.id);
    Object.assign(annotation, { frame: frame.id, roles: [...carried, ...earlier] });
    if (unit && (!this.frame || unit !== annotation.unit)) Object.assign(annotation, { unit, target });
    this.frame = frame;
    this.#chooser = null;
    if (isChange) this.#changed();
    else this.#draw();
    if (dropped.length) this.#complain(`${frame.name} has no ${dropped.join(" or ")}. Changing back restores that.`);
  }

  #changed() {
    this.#keepDraft();
    this.#complain("");
    this.#draw();
  }

  #keepDraft() {
    this.isChanged = true;
    const { draftKey, annotation, frame } = this;
    drafts.put(draftKey, { draftKey, sentence: this.sentence.id, annotation, frame });
  }

  #complain(text) {
    Object.assign(this.#complaint, { textContent: text, hidden: !text });
  }

  #draw() {
    fill(this.#line, marked(this.sentence, this.annotation, this.frame));
    this.selection.paint();
    const roles = this.frame && [definitionOf(this.frame), roleList(this), HINTS.cloneNode(true)];
    fill(this.#panel, this.#head(), this.#chooser?.element ?? roles, this.#foot());
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  #head() {
    const unit = el("input", { value: this.annotation.unit, ariaLabel: "Lexical unit", title: "Lexical unit", maxLength: 100 });
    unit.oninput = () => ((this.annotation.unit = unit.value.trim()), this.#keepDraft());
    unit.onkeydown = onEnter((event) => (event.stopPropagation(), this.element.focus()));
    const hasFrame = this.frame && !this.#chooser;
    return el(
      "div",
      { className: "editor-head" },
      el("strong", {}, hasFrame ? this.frame.name : "Which frame does it evoke?"),
      unit,
      hasFrame && button("link small", () => this.ready.then(() => this.#openChooser()), "Change frame"),
      hasFrame && button("link small", (event) => this.#setTarget(event.shiftKey), "Make the selection the target"),
    );
  }

  #foot() {
    return el(
      "div",
      { className: "editor-foot" },
      button("primary", () => this.save(), kbd("Enter"), " Save"),
      button("", () => this.close(), kbd("Esc"), " Cancel"),
      button("link small", () => this.close("no_target"), "None of this project’s frames"),
      this.annotation.base && button("link small", () => this.close("withdrawn"), "Remove"),
    );
  }

  #key(event) {
    const act = event.key === "Escape" ? () => this.#escape(event) : !isNotOurs(event) && this.#action(event);
    if (!act) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat || event.key.startsWith("Arrow")) act();
  }

  #escape({ target }) {
    if (!this.#chooser && target.matches("input, select")) return this.element.focus();
    if (!(this.#chooser && this.frame)) return this.close();
    this.#chooser = null;
    this.#draw();
  }

  #action({ key, shiftKey, target }) {
    const { selection } = this;
    if (key === "Enter") return !target.matches("button, a, summary") && (() => this.save());
    if (key === "/") return () => (this.#chooser || this.#openChooser(), this.#chooser.input.focus());
    if (this.#chooser) return /^[1-9]$/.test(key) && (() => this.#chooser.pick(Number(key)));
    const role = this.frame?.roles.find((role) => role.key === key.toLowerCase());
    if (role) return () => this.assign(role, shiftKey);
    const erase = () => {
      const run = selection.run;
      if (run) (this.#removeRuns((other) => touches(other, run)), this.#changed());
    };
    return {
      ArrowLeft: () => selection.move(-1, shiftKey),
      ArrowRight: () => selection.move(1, shiftKey),
      ArrowUp: () => selection.grow(),
      ArrowDown: () => selection.shrink(),
      Backspace: erase,
      Delete: erase,
    }[key];
  }
}

const HINTS = el(
  "p",
  { className: "muted small" },
  ["Drag over words or double-click a phrase, then press the role’s key; ", kbd("Shift"), " adds a part. "],
  [kbd("←"), " ", kbd("→"), " move, ", kbd("↑"), " ", kbd("↓"), " grow and shrink, "],
  [kbd("⌫"), " clears, ", kbd("/"), " finds a frame."],
);
