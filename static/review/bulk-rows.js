// A group's heading and its rows in the bulk review.
import { roleOf, sentenceElement } from "../annotations/marks.js";
import { wordsOf } from "../annotations/runs.js";
import { REASONS } from "../annotations/saving.js";
import { button, el, fill } from "../common/dom.js";
import { Shelf } from "../common/storage.js";

// So that a reload does not tick again what somebody has found wrong.
const verdicts = new Shelf("verdict");

/** By their keys. */
export const VERDICTS = {
  a: { status: "approved" },
  r: { text: "Wrong", status: "rejected" },
  ...REASONS,
  l: { text: "Leave for later" },
};

export function groupHead({ size, seed, unit, slots }, frame) {
  const pattern = slots.map(([id, realisation]) => {
    const { name, colour } = roleOf(frame, id);
    return el(
      "span",
      { className: `role slot c${colour}` },
      el("bdi", {}, name),
      el("span", { className: "tag" }, realisation),
    );
  });
  const link = seed && el("a", { href: `${document.body.dataset.projectUrl}seeds/${seed.id}/` }, "Seed");
  const about = el("span", { className: "muted small" }, [unit, `${size} in all`].filter(Boolean).join(" · "));
  return el(
    "header",
    {},
    el("h2", {}, el("bdi", {}, frame.name), " ", pattern, " ", about),
    seed && el("div", { className: "seed-line" }, link, sentenceElement(seed.sentence, seed.annotation, frame)),
  );
}

export class Row {
  element = el("div", { className: "bulk-row" });
  isDecided = false;

  constructor(proposal, frames, { changed, edit }) {
    Object.assign(this, { proposal, frames, changed, edit, place: proposal.place });
    this.verdict = verdicts.get(this.place) ?? (proposal.isBlank ? "l" : "a");
    this.draw();
  }

  setDecided(isDecided) {
    this.isDecided = isDecided;
    if (isDecided || this.verdict === "a") verdicts.remove(this.place);
    else verdicts.put(this.place, this.verdict);
  }

  /** An undo brings it back as it was edited. */
  keep(status, { annotation, frame, seen }) {
    const { proposal } = this;
    if (status === "no_target") this.verdict = "t";
    if (status !== "approved" || seen.edition !== proposal.sentence.edition) return;
    this.frames[frame.id] = frame;
    this.proposal = { ...proposal, annotation, proposed: proposal.proposed ?? proposal.annotation, isBlank: false };
    this.verdict = "a";
  }

  judge(verdict, isByKey = false) {
    if (verdict === "a" && this.proposal.isBlank) return this.edit(this); // it has no roles to accept
    const wasChoosing = this.element.querySelector("select:focus");
    this.verdict = verdict;
    this.setDecided(false);
    this.draw();
    if (wasChoosing && isByKey) this.element.querySelector("select")?.focus();
    this.changed(this);
  }

  draw() {
    const { sentence, annotation, confidence, retry, isBlank } = this.proposal;
    const isRight = this.verdict === "a";
    const toggle = () => this.judge(isRight ? "r" : "a");
    const tick = el("input", {
      type: "checkbox",
      checked: isRight,
      tabIndex: -1,
      ariaLabel: `Right: ${wordsOf(sentence, [[0, sentence.words.length - 1]])}`,
      onchange: toggle,
    });
    const options = Object.entries(VERDICTS).filter(([, { text }]) => text);
    let isByKey = false;
    const reason = el(
      "select",
      { ariaLabel: "Reason", onkeydown: () => (isByKey = true), onchange: () => this.judge(reason.value, isByKey) },
      options.map(([value, { text }]) => el("option", { value, selected: value === this.verdict }, text)),
    );
    const text = Object.assign(sentenceElement(sentence, annotation, this.frames[annotation.frame]), {
      onclick: toggle,
    });
    const sureness = el(
      "span",
      { className: "muted", title: "Confidence" },
      confidence !== null && `${Math.round(100 * confidence)}%`,
    );
    const edit = Object.assign(
      button("link deciding", () => this.edit(this), "Edit"),
      { tabIndex: -1 },
    );
    this.element.classList.toggle("wrong", !isRight && this.verdict !== "l");
    const note = retry || (isBlank && "Needs its roles");
    const remark = note && el("span", { className: "remark" }, note);
    fill(this.element, tick, text, el("span", { className: "row-side" }, remark, isRight ? sureness : reason, edit));
  }
}
