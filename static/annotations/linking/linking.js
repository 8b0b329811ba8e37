// The sentences around a missing role, in which its antecedent is chosen: in the editor and the queue.
import { button, el, fill, kbd, mayAnnotate } from "../../common/dom.js";
import { ask, explain } from "../../common/server.js";
import { toolbar } from "../editor/commands.js";
import { spanOf } from "../runs.js";
import { Chaining } from "./chaining.js";
import { Passage } from "./passage.js";

const MORE = 3; // sentences at a time
const ALIASES = { Delete: "⌫", Backspace: "⌫", " ": "Space", ArrowUp: "↑", ArrowDown: "↓" };

const HINT = el(
  "p",
  { className: "muted small hints" },
  ["A digit or its button links that candidate. Select any other words by ", kbd("←"), " ", kbd("→")],
  [" (", kbd("Shift"), " extends), a drag, or two clicks for a phrase."],
);

/** The second click of a double one would answer the next card unread. */
const once = (act) => (event) => event?.detail > 1 || act();

export class Linking {
  element = el("section", { className: "linking", ariaLabel: "What the missing role refers to" });
  #news = el("p", { className: "small news", role: "status" });
  #passage = null;
  #extent = {}; // how many sentences are wanted before and after, if not the usual
  #asked = 0;

  /**
   * `query` names the annotation to the server, unless its `context` is there already. `filling` is
   * the role as it is now. `decide` gets its new {link, unrecoverable, antecedent, around}.
   */
  constructor({ frame, role, filling, query, context, decide, chained = () => {} }) {
    Object.assign(this, { frame, role, filling, query, decide });
    this.chaining = new Chaining(() => this.#load({}, true).then(chained));
    if (context) this.#show(context);
    else (this.#draw(), this.#load({}));
  }

  get hasSelection() {
    return Boolean(this.#passage?.selection.span);
  }

  /** Once it is on the page. */
  show() {
    this.#passage?.reveal(".target");
  }

  /** Says whether the key was one of its own. A digit never chooses a candidate that is not shown yet. */
  press(key, isShifted) {
    const passage = this.#passage;
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const name = key === "Enter" && (this.hasSelection || this.chaining.isJoining) ? "Space" : (ALIASES[key] ?? key);
    const command = this.#commands().find((each) => each.key === name);
    if (key === "Escape") return this.#escape();
    if (/^[1-9]$/.test(key)) this.#choose(passage?.candidate(Number(key)));
    else if (by) passage?.move(by, isShifted);
    else if (!command) return false;
    else if (!command.isOff) command.act();
    return true;
  }

  #escape() {
    const isBusy = this.chaining.isJoining || this.hasSelection;
    this.chaining.cancel();
    this.#passage?.selection.clear();
    this.#tell("");
    return isBusy;
  }

  /** With `keepsCandidates`, the numbers that hands may be about to press stay as they are. */
  async #load(change, keepsCandidates = false) {
    const old = this.#passage?.context;
    const extent = Object.assign(this.#extent, change);
    const asked = ++this.#asked;
    try {
      const found = await ask(
        `links/context/?${new URLSearchParams({ ...this.query, role: this.role.id, ...extent })}`,
      );
      if (asked !== this.#asked) return;
      const isSameText = keepsCandidates && String(found.passage.words) === String(old.passage.words);
      if (isSameText) return this.#passage.setMentions(found.mentions);
      this.#show(found);
      if ("after" in change) this.#passage.element.scrollTop = this.#passage.element.scrollHeight;
      else if (!("before" in change)) this.show();
      this.element.scrollIntoView({ block: "nearest" });
    } catch (error) {
      this.#tell(explain(error));
    }
  }

  #show(context) {
    this.#passage = new Passage(context, this.frame, this.filling?.link ?? []);
    this.#draw();
  }

  #commands() {
    const { chaining } = this;
    const passage = this.#passage;
    const context = passage?.context;
    const isOff = !passage;
    const looking = [
      {
        key: "<",
        text: "Earlier",
        isOff: !context?.hasEarlier,
        act: () => this.#load({ before: context.before + MORE }),
      },
      {
        key: ">",
        text: "Following",
        isOff: !context?.hasLater,
        act: () => this.#load({ after: context.after + MORE }),
      },
    ];
    if (!mayAnnotate) return looking;
    const isDecided = this.filling?.link?.length > 0 || this.filling?.unrecoverable;
    return [
      { key: "0", text: "Not recoverable", act: once(() => this.decide({ link: [], unrecoverable: true })) },
      {
        key: "Space",
        text: chaining.isJoining ? "Join the selection" : "Link the selection",
        isOff,
        act: () => this.#choose(this.#selected()),
      },
      isDecided && { key: "⌫", text: "Leave it open", act: () => this.decide({ link: [], unrecoverable: false }) },
      ...looking,
      chaining.isAllowed && { key: "=", text: "Same entity", isOff, act: () => this.#beginJoining() },
      chaining.isAllowed && { key: "!", text: "Out of its chain", isOff, act: () => this.#detach() },
      chaining.canUndo && { key: "Ctrl Z", text: "Undo the chain", act: () => this.#tell(chaining.undo()) },
      { key: "↑", text: "Grow", isOff, act: () => passage.selection.grow() },
      { key: "↓", text: "Shrink", isOff, act: () => passage.selection.shrink() },
      { key: "[", text: "Sentence back", isOff, act: () => passage.jump(-1) },
      { key: "]", text: "Sentence on", isOff, act: () => passage.jump(1) },
    ].filter(Boolean);
  }

  #selected() {
    const mention = this.#passage.selected();
    if (!mention) this.#tell("Select some words of one sentence first.");
    return mention;
  }

  #choose(mention) {
    if (!mention || !mayAnnotate) return;
    const { chaining } = this;
    const { text, context } = this.#passage;
    const targets = context.annotation.target.map((run) => spanOf(text, run).map((at) => text.start + at));
    const isTarget = mention.link.every(([start, end]) => targets.some(([a, b]) => a <= start && end <= b));
    if (isTarget && !chaining.isJoining) return this.#tell("A missing role cannot be linked to its own target.");
    if (!chaining.isJoining) return this.decide({ ...mention, unrecoverable: false });
    this.#passage.selection.clear();
    this.#tell(chaining.pick(this.#passage.context.document.id, mention));
  }

  #beginJoining() {
    const mention = this.#passage.selected();
    if (!this.chaining.isJoining) this.#tell(this.chaining.begin());
    this.#choose(mention);
  }

  #detach() {
    const mention = this.#passage.selectedMember();
    if (!mention) return this.#tell("Select a word of a mention that has a letter first.");
    this.#passage.selection.clear();
    this.#tell(this.chaining.detach(this.#passage.context.document.id, mention));
  }

  #tell(text) {
    this.#news.textContent = text;
    this.#draw();
  }

  #draw() {
    const passage = this.#passage;
    const scrolled = passage?.element.scrollTop;
    fill(
      this.element,
      this.#question(),
      passage?.element ?? el("p", { className: "muted" }, "Reading the sentences around it…"),
      passage && this.#candidates(),
      this.#news,
      mayAnnotate && HINT.cloneNode(true),
      toolbar("Linking", this.#commands()),
    );
    if (scrolled) passage.element.scrollTop = scrolled;
  }

  #question() {
    const { role, filling } = this;
    const now = filling?.link?.length
      ? `Linked to “${filling.antecedent}”.`
      : filling?.unrecoverable && "Not recoverable.";
    const name = el("bdi", { className: `role c${role.colour}` }, role.name);
    const about = now || role.definition?.split("\n")[0];
    return el(
      "p",
      { className: "question" },
      el("strong", {}, "What does ", name, " refer to?"),
      about && el("span", { className: "muted small clipped", dir: "auto", title: role.definition ?? "" }, about),
    );
  }

  #candidates() {
    const passage = this.#passage;
    const choices = passage.context.candidates.map(({ probability }, n) => {
      const mention = passage.candidate(n + 1);
      const choice = button(
        "candidate",
        once(() => this.#choose(mention)),
        kbd(String(n + 1)),
        " ",
        el("bdi", { className: "clipped" }, mention.antecedent),
        " ",
        el("span", { className: "muted" }, `${Math.round(100 * probability)}%`),
      );
      return Object.assign(choice, { title: mention.antecedent, disabled: !mayAnnotate });
    });
    const none = el("span", { className: "muted small" }, "No candidates are offered here. Select the words.");
    const onmousedown = (event) => event.preventDefault(); // a clicked button must not keep Enter for itself
    return el(
      "div",
      { className: "chips", role: "group", ariaLabel: "Candidates", onmousedown },
      choices.length ? choices : none,
    );
  }
}
