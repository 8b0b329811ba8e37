// A worker's page: the instructions, item after item, and the completion code.
import { button, el, fill, pageData } from "../common/dom.js";
import { answerItem } from "./item.js";
import { Session } from "./session.js";

const { preview, closed } = pageData();
const [instructions, start, help, work, progress, trouble] = "instructions start help work progress trouble"
  .split(" ")
  .map((id) => document.getElementById(id));

function tell(message = "") {
  [trouble.textContent, trouble.hidden] = [message, !message];
}

async function instruct() {
  [instructions.hidden, work.hidden, help.hidden] = [false, true, true];
  scrollTo(0, 0);
  await new Promise((resume) => (start.onclick = resume));
  [instructions.hidden, work.hidden, help.hidden] = [true, false, false];
  start.textContent = "Back to the text";
  work.querySelector("[tabindex='0']")?.focus();
}

function end(title, ...more) {
  help.hidden = true;
  work.onkeydown = null;
  fill(work, el("section", { className: "panel", role: "status" }, el("h2", {}, title), more));
}

function showCode(code) {
  const copy = button("", () => navigator.clipboard.writeText(code).then(() => fill(copy, "Copied")), "Copy the code");
  end(
    "Thank you!",
    el("p", {}, "Your answers have been saved. Enter this completion code where you found the task:"),
    el("p", { className: "code" }, code),
    navigator.clipboard && copy,
  );
}

async function doTask() {
  const session = new Session(tell);
  if (closed && !session.hasJoined) return end("This task is closed.");
  if (!session.hasJoined) await instruct();
  help.hidden = false;
  for (;;) {
    const { task, done, of, code, refusal, is_excluded } = await session.next();
    work.inert = false;
    tell(refusal);
    progress.textContent = task ? `${done + 1} of ${of}` : "";
    if (is_excluded) return end("You have been excluded from this task.", el("p", {}, "Please ask whoever gave you the link."));
    if (!task) return code ? showCode(code) : end("There are no texts for you at the moment.", el("p", {}, "Try again later. If you came from a study on Prolific or a similar site, please return it there."));
    session.keep(task.lease, await answerItem(work, task));
    work.inert = true;
  }
}

async function showPreview() {
  await instruct();
  for (const [number, task] of preview.entries()) {
    progress.textContent = `${number + 1} of ${preview.length}`;
    await answerItem(work, task);
  }
  end("That is the end of the preview.", el("p", {}, "A worker gets the completion code here."));
}

help.onclick = instruct;
(preview ? showPreview() : doTask()).catch((error) => {
  work.inert = false;
  end(error.message);
});
