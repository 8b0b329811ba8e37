// The one editor, wherever an annotation is edited. Every change is kept as a draft.
import { button, el, fill, isNotOurs, kbd, onEnter } from "../../common/dom.js";
import { ask, explain } from "../../common/server.js";
import { drafts } from "../../common/storage.js";
import { definitionOf, directionOf, marked, touches } from "../marks.js";
import { FrameChooser } from "./frame-chooser.js";
import { roleList } from "./role-list.js";
import { Selection } from "./selection.js";
import { suggestionElement } from "./suggestion.js";
import { Work } from "./work.js";

export class Editor {
  isChanged = false;
  #line = el("p", { className: "sentence" });
  #panel = el("div", { className: "stack" });
  #offer = el("div");
  #complaint = el("p", { className: "notice warning small", role: "alert", hidden: true });
  #listening = new AbortController();
  #choices = [];
  #chooser = null;
  #suggestion = null;

  /**
   * Give an `annotation` with its `frame`, or the number of the `word` to start one on. `source`
   * names the proposal that it came from, and `taken` the runs of the sentence's other targets.
   * `finish(status, {annotation, frame, source})` is called once; without a status, save nothing.
   */
  constructor({ sentence, annotation, frame, word, source, taken = [], draftKey, finish }) {
    const draft = drafts.get(draftKey);
    const blank = { target: [[word, word]], frame: null, unit: "", roles: [] };
    Object.assign(this, { sentence, taken, draftKey, finish, source: draft?.source ?? source });
    this.work = new Work(draft ?? { annotation: annotation ?? blank, frame });
    this.selection = new Selection(this.#line, () => this.work.annotation.target);
    this.element = el("div", { className: "editor", tabIndex: -1 }, this.#line, this.#complaint, this.#panel, this.#offer);
    this.#line.dir = directionOf(sentence);
    const { signal } = this.#listening;
    document.addEventListener("keydown", (event) => this.#key(event), { signal });
    // Another tab may have dropped the draft that the two share.
    addEventListener("pagehide", () => this.isChanged && this.#keepDraft(), { signal });
    this.#draw();
    if (draft) this.#complain("This is a draft that you had not saved.");
    this.ready = this.#lookUp(!draft && !annotation);
    if (!draft && !annotation) this.#askLabeler(word);
  }

  /** The suggestion is only shown. It never moves what the person's hands are on. */
  async #askLabeler(word) {
    const { suggestion } = await ask(`sentences/${this.sentence.id}/words/${word}/suggestion/`).catch(() => ({}));
    if (!suggestion || this.#listening.signal.aborted || this.work.annotation.roles.length) return;
    this.#suggestion = suggestion;
    fill(this.#offer, suggestionElement(this.sentence, suggestion, () => this.#takeSuggestion()));
  }

  #dropSuggestion() {
    this.#suggestion = null;
    fill(this.#offer);
  }

  #takeSuggestion() {
    const { annotation, frame, receipt } = this.#suggestion;
    Object.assign(this.work, structuredClone({ annotation, frame }));
    this.source = { receipt };
    this.#chooser = null;
    this.#changed();
  }

  /** Ask what the lexicon and the parse say about the target's word. */
  async #lookUp(isNewWord) {
    const { work } = this;
    try {
      const found = await ask(`sentences/${this.sentence.id}/words/${work.annotation.target[0][0]}/`);
      if (this.#listening.signal.aborted) return;
      this.selection.phrases = found.phrases;
      this.#choices = found.choices.map((choice) => ({ ...choice, frame: found.frames[choice.frame] }));
      // A unit that the lexicon would not have suggested was somebody's correction.
      const isListed = [found, ...found.choices].some(({ unit }) => unit === work.annotation.unit);
      if (isNewWord) work.suggest(found);
      else if (!work.annotation.unit) work.suggest({ unit: found.unit });
      else if (!isListed) Object.assign(work, { isUnitOwn: true, isTargetOwn: true });
      if (this.#chooser) this.#chooser.setChoices(this.#choices);
      else if (work.frame) isNewWord && this.#changed();
      else if (this.#choices.length === 1) this.#choose(this.#choices[0], false);
      else this.#openChooser();
    } catch (error) {
      this.#complain(explain(error));
    }
  }

  assign(role, isAdding) {
    if (!this.selection.run) return this.#complain(`Select the words for ${role.name} first.`);
    this.work.assign(role, this.selection.run, isAdding);
    this.#changed();
  }

  setRole(role, runs, nullType) {
    this.work.setRole(role, runs, nullType);
    this.#changed();
  }

  async addRole(name) {
    const { work } = this;
    try {
      work.frame = await ask(`lexicon/frames/${work.frame.id}/roles/`, new URLSearchParams({ name }));
      const wanted = name.trim().split(/\s+/).join("_").toLowerCase();
      const role = work.frame.roles.find((role) => role.name.toLowerCase() === wanted);
      if (role && this.selection.run) this.assign(role, false);
      else this.#draw();
    } catch (error) {
      this.#complain(explain(error));
    }
  }

  save() {
    if (this.work.frame && !this.#chooser) this.close("approved");
    else this.#complain("Choose a frame first.");
  }

  /** Save what was changed here if it has a role. Other work stays a draft; a mere look does not. */
  moveOn() {
    const { annotation, rolesByFrame } = this.work;
    if (this.isChanged && annotation.roles.length && !this.#chooser) return this.close("approved");
    const isWork = annotation.base || [annotation.roles, ...Object.values(rolesByFrame)].flat().length;
    this.close(undefined, !this.isChanged || Boolean(isWork));
  }

  /** Without a status, nothing is saved. */
  close(status, keepsDraft = false) {
    this.#listening.abort();
    const { frame, annotation } = this.work;
    const saved = status === "no_target" ? { ...annotation, frame: null, roles: [] } : annotation;
    this.finish(status, { annotation: saved, frame, source: this.source });
    if (!keepsDraft) drafts.remove(this.draftKey);
  }

  #setTarget(isAdding) {
    const { run } = this.selection;
    if (!run) return this.#complain("Select the target’s words first. With Shift, they are added to it.");
    if (this.taken.some((other) => touches(other, run))) {
      return this.#complain("One of those words is the target of another annotation.");
    }
    const isOtherWord = !isAdding && !this.work.annotation.target.some((old) => touches(old, run));
    this.work.setTarget(run, isAdding);
    this.#changed();
    if (isOtherWord) {
      this.#dropSuggestion();
      Object.assign(this.work, { isUnitOwn: false }).annotation.unit = "";
      this.ready = this.#lookUp(true);
    }
  }

  #openChooser() {
    this.#chooser = new FrameChooser(this.#choices, (choice) => this.#choose(choice), (text) => this.#complain(text));
    this.#draw();
    if (!this.#choices.length) this.#chooser.input.focus();
  }

  #choose(choice, isChange = true) {
    if (this.#listening.signal.aborted) return;
    const { work } = this;
    if (!work.frame || choice.unit !== work.annotation.unit) work.suggest(choice);
    const dropped = work.setFrame(choice.frame);
    this.#chooser = null;
    if (isChange) this.#changed();
    else this.#draw();
    if (dropped.length) {
      this.#complain(`${choice.frame.name} has no ${dropped.join(" or ")}. Changing back restores that.`);
    }
  }

  #changed() {
    this.#keepDraft();
    this.#complain("");
    this.selection.set(null);
    this.#draw();
  }

  #keepDraft() {
    const { draftKey, source } = this;
    this.isChanged = true;
    drafts.put(draftKey, { ...this.work, draftKey, source, sentence: this.sentence.id });
  }

  #complain(text) {
    Object.assign(this.#complaint, { textContent: text, hidden: !text });
  }

  #draw() {
    const { annotation, frame } = this.work;
    if (annotation.roles.length || this.source?.receipt) this.#dropSuggestion();
    fill(this.#line, marked(this.sentence, annotation, frame));
    this.selection.paint();
    const roles = frame && [definitionOf(frame), roleList(this), HINTS.cloneNode(true)];
    fill(this.#panel, this.#head(), this.#chooser?.element ?? roles, this.#foot());
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  #head() {
    const { work } = this;
    const unit = el("input", { value: work.annotation.unit, ariaLabel: "Lexical unit", title: "Lexical unit", maxLength: 100 });
    unit.oninput = () => (work.setUnit(unit.value.trim()), this.#keepDraft());
    unit.onkeydown = onEnter(() => this.element.focus());
    const hasFrame = work.frame && !this.#chooser;
    return el(
      "div",
      { className: "editor-head" },
      el("strong", {}, hasFrame ? work.frame.name : "Which frame does it evoke?"),
      unit,
      hasFrame && button("link small", () => this.#openChooser(), "Change frame"),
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
      this.work.annotation.base && button("link small", () => this.close("withdrawn"), "Remove"),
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
    if (!(this.#chooser && this.work.frame)) return this.close();
    this.#chooser = null;
    this.#draw();
  }

  #action({ key, code, shiftKey, target }) {
    const { selection, work } = this;
    if (key === "Enter") return !target.matches("button, a, summary") && (() => this.save());
    if (key === " ") return this.#suggestion && !target.matches("button, summary, input") && (() => this.#takeSuggestion());
    if (key === "/") return () => (this.#chooser || this.#openChooser(), this.#chooser.input.focus());
    const digit = /^Digit(\d)$/.exec(code)?.[1] ?? /^\d$/.exec(key)?.[0]; // whatever Shift makes of it
    if (this.#chooser || !work.frame) {
      return digit && (() => this.ready.then(() => this.#chooser?.pick(Number(digit))));
    }
    const role = work.frame.roles.find((role) => role.key === (digit ?? key.toLowerCase()));
    if (role) return () => this.assign(role, shiftKey);
    const erase = () => {
      const { run } = selection;
      if (run) (work.removeRuns((other) => touches(other, run)), this.#changed());
    };
    const rightwards = this.#line.dir === "rtl" ? -1 : 1;
    return {
      ArrowLeft: () => selection.move(-rightwards, shiftKey),
      ArrowRight: () => selection.move(rightwards, shiftKey),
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
