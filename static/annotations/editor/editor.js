// The one editor, wherever an annotation is edited. Every change is kept as a draft.
import { el, fill, mayAnnotate } from "../../common/dom.js";
import { flush } from "../../common/outbox.js";
import { ask, explain } from "../../common/server.js";
import { drafts, Shelf } from "../../common/storage.js";
import { Linking } from "../linking/linking.js";
import { marked, numbered, sentenceElement } from "../marks.js";
import { inOrder, meets, wordsOf } from "../runs.js";
import { Comments } from "./comments.js";
import { FrameChooser } from "./frame-chooser.js";
import { Guidelines } from "./guidelines.js";
import { History } from "./history.js";
import { Keys } from "./keys.js";
import { Panel } from "./panel.js";
import { NULL_TYPES } from "./role-list.js";
import { Selection } from "./selection.js";
import { sourceOf, suggestionElement } from "./suggestion.js";
import { Work } from "./work.js";

const RETRY_AFTER = 2000;
const dropped = new Shelf("dropped"); // the last work that was cancelled

export class Editor {
  isChanged = false;
  loading = null; // until the word's frames and phrases are known
  overlay = null; // the frame chooser, the history, the guidelines, the comments or the linking, in place of the roles
  numbers = []; // the runs that the digits select
  #offer = el("div");
  #complaint = el("p", { className: "notice warning small", role: "alert", hidden: true });
  #listening = new AbortController();
  #found = { choices: [], likely: [] };
  #suggestion = null;
  #saved; // the page's own copy of the annotation

  /**
   * Give an `annotation` with its `frame`, or only one with a target. `source` names what it came
   * from, `others` are the sentence's other annotations, and `preferred` the id of the frame to
   * start with if the word has it. `finish(status, edited, wantsFurther)` is called once; without
   * a status, save nothing.
   */
  constructor({ sentence, annotation, frame, source, others = [], preferred, suggestion, draftKey, finish }) {
    const draft = drafts.get(draftKey);
    // A draft's word numbers mean the sentence as it was then.
    const isStale = draft?.seen && (draft.seen.id !== sentence.id || draft.seen.edition !== sentence.edition);
    const { id, edition, words } = isStale ? draft.seen : sentence;
    Object.assign(this, {
      sentence: { id, edition, words },
      others: isStale ? [] : others,
      preferred,
      draftKey,
      finish,
    });
    this.work = new Work(this.sentence, draft ?? { annotation, frame, source });
    const { base } = this.work.annotation;
    this.#saved = (base && sentence.annotations?.find((other) => other.base === base)) || {};
    const last = dropped.get("last");
    const isSame =
      last?.draftKey === draftKey &&
      last.seen.edition === edition &&
      last.annotation.base === this.work.annotation.base;
    this.dropped = isSame && !draft ? last : null;
    this.firstFlags = this.work.annotation.flags ?? [];
    this.line = sentenceElement(this.sentence);
    this.selection = new Selection(this.sentence, this.line, () => this.work.annotation.target);
    this.panel = new Panel(this, () => this.#keepDraft());
    this.element = el(
      "div",
      { className: "editor", tabIndex: -1 },
      this.line,
      this.#complaint,
      this.panel.element,
      this.#offer,
    );
    const { signal } = this.#listening;
    new Keys(this, signal);
    // Another tab may have dropped the draft that the two share.
    addEventListener("pagehide", () => this.isChanged && this.#keepDraft(), { signal });
    this.#renumber();
    this.#draw();
    if (draft) this.complain("This is a draft that you had not saved.");
    else if (this.dropped) this.complain("You cancelled changes to this word. They can be brought back.");
    const isNew = !draft && !annotation.frame && !annotation.base;
    this.#lookUp(isNew, isNew || this.work.source.further);
    if (isNew && mayAnnotate) this.#offerSuggestion(suggestion);
  }

  /** Once it is on the page. */
  show() {
    if (!this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  get isChoosing() {
    return this.overlay instanceof FrameChooser;
  }

  get isLinking() {
    return this.overlay instanceof Linking;
  }

  /** How many are open, as far as the page knows. */
  get threads() {
    return this.#saved.threads ?? 0;
  }

  get hasNewUnit() {
    const { frame, unit, base } = this.work.annotation;
    return !base && this.#found.listed?.every((choice) => choice.frame !== frame || choice.unit !== unit);
  }

  get hasSiblings() {
    return this.others.some(({ target }) => meets(this.sentence, target, this.work.annotation.target));
  }

  #ask(what, query = {}) {
    const { id, edition } = this.sentence;
    return ask(
      `sentences/${id}/words/${this.work.annotation.target[0][0]}/${what}?${new URLSearchParams({ edition: edition ?? 0, ...query })}`,
    );
  }

  /** Ask what the lexicon and the parse say about the target's word. */
  #lookUp(isNewWord, wantsFrame) {
    const loading = this.#ask("", { frame: this.work.frame?.id ?? "" })
      .then((found) => this.#listening.signal.aborted || this.#learn(found, isNewWord, wantsFrame))
      .catch((error) => {
        this.complain(explain(error));
        const retry = () =>
          this.#listening.signal.aborted || (this.complain(""), this.#lookUp(isNewWord && !this.isChanged, wantsFrame));
        if (!error.status || error.status === 401) setTimeout(retry, RETRY_AFTER);
      })
      .finally(() => this.loading === loading && (this.loading = null));
    this.loading = loading;
  }

  #learn(found, isNewWord, wantsFrame) {
    const { work, sentence } = this;
    const isFree = ({ target, frame }) =>
      !this.others.some(
        (other) => meets(sentence, other.target, target) && (!work.source.further || other.frame === frame),
      );
    const choices = found.choices.filter(isFree).map((choice) => ({ ...choice, frame: found.frames[choice.frame] }));
    this.#found = { choices, likely: found.likely, listed: found.choices };
    this.selection.phrases = found.phrases;
    work.frame = found.frames[work.frame?.id] ?? work.frame;
    // A unit that the lexicon would not have suggested was somebody's correction.
    const isListed = [found, ...found.choices].some(({ unit }) => unit === work.annotation.unit);
    if (isNewWord || !work.annotation.unit)
      work.suggest({ unit: found.unit, target: isNewWord && isFree(found) && found.target });
    else if (!isListed) Object.assign(work, { isUnitOwn: true, isTargetOwn: true });
    const sure = choices.length === 1 ? choices[0] : choices.find(({ frame }) => frame.id === this.preferred);
    if (this.overlay) this.overlay.setChoices?.(choices);
    else if (!work.frame && sure && mayAnnotate) (work.suggest(sure), work.setFrame(sure.frame));
    else if (!work.frame || (wantsFrame && this.#isSiblingsFrame())) this.openChooser(false);
    if (!work.canGo(1)) work.remember(true);
    if (this.isChanged) this.#keepDraft();
    this.#renumber(this.numbers);
    this.#draw(true);
  }

  #isSiblingsFrame() {
    const { target, frame } = this.work.annotation;
    return this.others.some((other) => other.frame === frame && meets(this.sentence, other.target, target));
  }

  /** Numbers that hands may be about to press are kept. */
  #renumber(kept = numbered(this.work.annotation)) {
    const { target } = this.work.annotation;
    const free = this.#found.likely.filter((run) => !meets(this.sentence, [run], [...target, ...kept]));
    this.numbers = [...kept, ...free.slice(0, 9 - kept.length).sort(inOrder)];
  }

  /** The suggestion is only shown. It never moves what the person's hands are on. */
  async #offerSuggestion(known) {
    const { suggestion, frames } = known ? { suggestion: known } : await this.#ask("suggestion/").catch(() => ({}));
    if (!suggestion || this.#listening.signal.aborted || this.work.annotation.roles.length) return;
    this.#suggestion = { frame: frames?.[suggestion.annotation.frame], ...suggestion };
    fill(
      this.#offer,
      suggestionElement(this.sentence, this.#suggestion, () => this.takeSuggestion()),
    );
  }

  takeSuggestion() {
    const suggestion = this.#suggestion;
    if (suggestion) this.#replace(suggestion.annotation, suggestion.frame, sourceOf(suggestion));
  }

  #replace(annotation, frame, source) {
    if (!mayAnnotate) return;
    this.overlay = this.#suggestion = null;
    this.work.replace(annotation, frame, { ...source, further: this.work.source.further });
    this.#renumber();
    this.change(() => {});
    if (!frame.rules || !annotation.unit) this.#lookUp(false, false);
  }

  bringBack() {
    const { annotation, frame, source } = this.dropped;
    this.dropped = null;
    this.#replace(annotation, frame, source);
  }

  async showHistory() {
    try {
      await flush();
      this.overlay = new History(await this.#ask("history/"), (...revision) => this.#replace(...revision));
      this.#draw();
    } catch (error) {
      this.complain(explain(error));
    }
  }

  showGuidelines() {
    this.overlay = new Guidelines(this.work.frame);
    this.#draw();
  }

  showComments() {
    const { base, target } = this.work.annotation;
    this.overlay = new Comments({
      on: base,
      // Not the revision, which changes with every save.
      draftKey: `word:${this.sentence.id}:${wordsOf(this.sentence, target)}`,
      counted: (open) => (this.#saved.threads = open),
      signal: this.#listening.signal,
    });
    this.#draw();
    this.overlay.input?.focus();
  }

  /** Without a role, the next that can be linked. */
  openLinking(role) {
    const { work, sentence } = this;
    const { linkable } = work;
    role ??= linkable[(linkable.findIndex(({ id }) => id === this.overlay?.role?.id) + 1) % linkable.length];
    const { target, frame, unit, roles } = work.annotation;
    const annotation = {
      target,
      frame,
      unit,
      roles: roles.map((each) => ({ id: each.id, runs: each.runs, null: each.null })),
    };
    const query = { sentence: sentence.id, edition: sentence.edition ?? 0, annotation: JSON.stringify(annotation) };
    const [linked] = work.filling(role)?.link ?? [];
    if (linked) query.reaching = linked[0];
    const decide = (link) => this.change(() => work.setRole(role, [], "DNI", link));
    this.overlay = new Linking({ frame: work.frame, role, filling: work.filling(role), query, decide });
    this.selection.clear();
    this.#draw();
  }

  leaveOut(role, nullType, asksForLink = false) {
    this.change((work) => work.setRole(role, [], nullType));
    if (nullType === "DNI" && asksForLink) this.openLinking(role);
  }

  openChooser(wantsTyping) {
    if (!mayAnnotate) return this.#draw();
    if (!this.isChoosing) {
      const host = {
        choose: (choice) => this.#choose(choice),
        complain: (text) => this.complain(text),
        unit: () => this.work.annotation.unit,
      };
      this.overlay = new FrameChooser(this.#found.choices, host);
      this.#draw();
    }
    if (wantsTyping) this.overlay.input.focus();
  }

  #choose(choice) {
    if (this.#listening.signal.aborted) return;
    const { work } = this;
    if (!work.frame || choice.unit !== work.annotation.unit) work.suggest(choice);
    const dropped = work.setFrame(choice.frame);
    this.overlay = null;
    this.change(() => {});
    if (dropped.length)
      this.complain(`${choice.frame.name} has no ${dropped.join(" or ")}. Changing back restores that.`);
  }

  selectNumber(number) {
    if (this.numbers[number - 1]) this.selection.select(this.numbers[number - 1]);
  }

  spellOut() {
    this.selection.spellOut();
    this.#draw();
  }

  withSelection(what, act) {
    const { run } = this.selection;
    if (run) act(run);
    else this.complain(`Select the words ${what} first.`);
  }

  /** A role's key. With nothing selected, it selects the role's words or steps through its null types. */
  press(role, isShifted) {
    const filling = this.work.filling(role);
    const isShown = this.overlay?.role?.id === role.id;
    if (this.isLinking && this.overlay.hasSelection)
      return isShown ? this.overlay.press(" ") : this.complain(`To fill ${role.name}, go back to the roles first.`);
    if (this.isLinking) this.#closeOverlay();
    if (this.selection.run) return this.assign(role, isShifted);
    if (filling?.runs.length) return (this.selection.select(filling.runs[0]), this.element.focus());
    // A link is shown before it gives way to the next null type.
    const isDecided = filling?.antecedent || filling?.unrecoverable;
    if (isShifted || (isDecided && !isShown)) return this.openLinking(role);
    if (!role.core && !filling) return this.assign(role, false); // which asks for its words
    const types = Object.keys(NULL_TYPES);
    this.leaveOut(role, types[types.indexOf(filling?.null ?? "") + 1] ?? "");
  }

  assign(role, isAdding) {
    this.withSelection(`for ${role.name}`, (run) => this.change((work) => work.assign(role, run, isAdding)));
  }

  /** A role that was asked for by name. */
  found(role) {
    if (role && this.selection.run) this.assign(role, false);
    else this.#draw();
  }

  setTarget(isAdding) {
    this.withSelection("of the target", (run) => {
      const { work, sentence } = this;
      const isOwn = meets(sentence, work.annotation.target, [run]);
      if (
        this.others.some(
          ({ target }) => meets(sentence, target, [run]) && !meets(sentence, target, work.annotation.target),
        )
      ) {
        return this.complain("One of those words is the target of another annotation.");
      }
      if (!isAdding && !isOwn) {
        this.#suggestion = null;
        Object.assign(work, { isUnitOwn: false }).annotation.unit = "";
        this.numbers = numbered(work.annotation);
      }
      this.change(() => work.setTarget(run, isAdding));
      if (!isAdding && !isOwn) this.#lookUp(true, false);
    });
  }

  change(apply) {
    if (this.isLinking) this.overlay = null;
    apply(this.work);
    this.work.remember();
    this.#changed();
  }

  go(by) {
    this.work.go(by);
    this.overlay = null;
    this.#changed();
    if (!this.work.frame) this.openChooser(false);
  }

  #changed() {
    this.#keepDraft();
    this.complain("");
    this.selection.clear();
    this.#draw();
  }

  #keepDraft() {
    const { draftKey, sentence } = this;
    this.isChanged = true;
    const source = { as_of: document.body.dataset.asOf, ...this.work.source };
    drafts.put(draftKey, { ...this.work, source, draftKey, sentence: sentence.id, seen: sentence });
  }

  save(wantsFurther) {
    if (!this.work.frame || this.isChoosing) this.complain("Choose a frame first.");
    else if (this.#isSiblingsFrame())
      this.complain(`This target has ${this.work.frame.name} already. Choose another frame.`);
    else if (!this.work.annotation.unit && this.loading)
      this.loading.then(() => this.#listening.signal.aborted || this.save(wantsFurther));
    else if (!this.work.annotation.unit) this.complain("Give the lexical unit a name, such as sell.v.");
    else this.close("approved", { wantsFurther });
  }

  /** Save what was changed here if it has a role. Other work stays a draft; a mere look does not. */
  moveOn() {
    const { annotation, aside } = this.work;
    if (this.isChanged && annotation.roles.length && annotation.unit && !this.isChoosing && !this.#isSiblingsFrame())
      return this.close("approved");
    const isWork = annotation.base || annotation.note || annotation.roles.length + aside.length;
    this.close(undefined, { keepsDraft: !this.isChanged || Boolean(isWork) });
  }

  /** One step back: out of a field, the history, the chooser, the letters of a word, the editor. */
  escape(target) {
    if (target?.matches("input, select") && !this.overlay?.element.contains(target)) return this.element.focus();
    if (this.isChoosing && !this.work.frame)
      return this.overlay.element.contains(target) ? this.element.focus() : this.close();
    if (!this.overlay && !this.selection.span) return this.close();
    this.#closeOverlay();
  }

  #closeOverlay() {
    this.overlay = null;
    this.selection.clear();
    if (this.work.frame) this.#draw();
    else this.openChooser(false);
  }

  /** Without a status, nothing is saved. */
  close(status, { keepsDraft = false, wantsFurther = false } = {}) {
    this.#listening.abort();
    const { frame, annotation, source } = this.work;
    const emptied = status === "no_target" && { frame: null, roles: [], supports: {} };
    const saved = { ...annotation, ...emptied, threads: this.threads };
    const draft = drafts.get(this.draftKey);
    if (!status && !keepsDraft && draft?.frame) dropped.put("last", { seen: this.sentence, ...draft });
    else if (status && dropped.get("last")?.draftKey === this.draftKey) dropped.remove("last");
    // The next editor may open under the same key, and must not find this one's draft.
    if (!keepsDraft) drafts.remove(this.draftKey);
    try {
      this.finish(status, { annotation: saved, frame, source, seen: this.sentence }, wantsFurther);
    } catch (error) {
      if (draft) drafts.put(this.draftKey, draft);
      throw error;
    }
  }

  complain(text) {
    Object.assign(this.#complaint, { textContent: text, hidden: !text });
  }

  /** What arrives from the server must not take the focus from a field. */
  #draw(keepsFocus = false) {
    const { annotation, frame } = this.work;
    const focused = keepsFocus && document.activeElement;
    if (annotation.roles.length || !this.#suggestion) fill(this.#offer, (this.#suggestion = null));
    const numbers = this.overlay || !frame || !mayAnnotate ? [] : this.numbers;
    fill(this.line, marked(this.sentence, annotation, frame, { numbers, cuts: this.selection.cuts }));
    this.line.hidden = this.isLinking; // which shows the sentence itself
    this.selection.paint();
    this.panel.draw(focused);
    (focused && this.element.contains(focused) ? focused : this.element).focus({ preventScroll: true });
    this.show();
  }
}
