// Shows, on every page of a project, whether all decisions have reached the server.
import { button, el, fill } from "./dom.js";
import { discard, flush, insist, letters, outbox, unsent } from "./outbox.js";
import { drafts } from "./storage.js";

const state = document.getElementById("save-state");
const notices = document.getElementById("unsaved");
const remark = el("p", { className: "notice warning", role: "alert" });
let shown;

function show() {
  const count = unsent().length;
  const refused = letters().filter((letter) => letter.refusal);
  const trouble = count ? outbox.trouble : null;
  const behind = refused.length + (trouble ? count : 0);
  fill(state, behind ? `${behind} not saved yet` : count ? "Saving…" : (draftLink() ?? "All saved"));
  state.classList.toggle("behind", behind > 0);
  const summary = JSON.stringify([trouble, refused]);
  if (summary !== shown) fill(notices, trouble && troubleNotice(trouble), refused.map(refusalNotice));
  shown = summary;
}

function draftLink() {
  const [draft] = drafts.all();
  return draft && el("a", { href: pageOf(draft.sentence) }, "A draft is not saved yet");
}

function pageOf(sentence) {
  return `${document.body.dataset.projectUrl}label/?sentence=${sentence}`;
}

function reopen(letter) {
  const { sentence } = letter.message;
  const draftKey = `refused:${letter.message.token}`;
  // It is edited anew with today's lexicon.
  const { as_of: _, ...source } = letter.edited.source ?? {};
  drafts.put(draftKey, { ...letter.edited, source, draftKey, sentence });
  discard(letter);
  location.assign(pageOf(sentence));
}

function troubleNotice(trouble) {
  const login = el("a", { href: document.body.dataset.loginUrl, target: "_blank" }, "Log in again");
  const advice = {
    login: ["Your login has ended. ", login, ", and they will be sent."],
    stranger: "You are no longer a member of this project. They will be sent if you are invited back.",
    rank: "Your role in this project has changed, and does not allow them. They will be sent once it does.",
    bug: "Frameloom ran into a fault of its own, which is in its log. They will be sent again until it is mended.",
    full: "The server’s disk is full; they will be sent as soon as there is room.",
    offline: "Frameloom cannot be reached; they will be sent as soon as it can.",
  }[trouble];
  return el("p", { className: "notice warning" }, "Your latest decisions are kept in this browser. ", advice);
}

function refusalNotice(letter) {
  const canInsist = letter.refusal.current && !letter.message.undo;
  return el(
    "p",
    { className: "notice error" },
    `Not saved: ${letter.about}. ${letter.refusal.reason}`,
    canInsist && button("", () => insist(letter).then(() => location.reload()), "Save mine instead"),
    !letter.refusal.current && letter.edited && button("", () => reopen(letter), "Edit it again"),
    button("", () => (discard(letter), location.reload()), "Discard mine"),
  );
}

const gone = Number(document.querySelector("[data-gone-sentence]")?.dataset.goneSentence);
for (const { sentence, draftKey } of drafts.all()) if (sentence === gone) drafts.remove(draftKey);

outbox.onRemark ??= (text) => notices.after(Object.assign(remark, { textContent: text }));
outbox.addEventListener("change", show);
drafts.addEventListener("change", show);
show();
flush();
