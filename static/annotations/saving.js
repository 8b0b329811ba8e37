// What the editor and the cards hand to the outbox.
import { send } from "../common/outbox.js";
import { meets, wordsOf } from "./runs.js";

/** `edited` is {annotation, source, seen}, as the editor gives it; `more` goes into the message. */
export function decision(status, { annotation: { base, status: _, ...annotation }, source, seen }, more) {
  const { asOf } = document.body.dataset; // a draft's source has that of the page that it was made on
  return { sentence: seen.id, edition: seen.edition, base, as_of: asOf, ...source, status, annotation, ...more };
}

/** Returns its token. With a frame, it can be edited again if it is refused. */
export function sendDecision(status, edited, more, place) {
  const about = `your decision on “${wordsOf(edited.seen, edited.annotation.target)}”`;
  return send(decision(status, edited, more), about, { place, edited: edited.frame && edited });
}

/** A decision on a `proposed` annotation, which is shaped like `edited`. Returns its tokens. */
export function sendAnswer(status, edited, proposed, more, place) {
  // Moving the target to other words says that the proposed word was wrong.
  const isComparable = proposed && edited.seen.edition === proposed.seen.edition && !edited.source.further;
  const isMoved = isComparable && !meets(edited.seen, edited.annotation.target, proposed.annotation.target);
  return [
    ...(isMoved ? [sendDecision("rejected", proposed, {}, place)] : []),
    sendDecision(status, edited, more, place),
  ];
}

/** The start of a further frame for the same target. Roles that the two frames share carry over. */
export function furtherFrame({ annotation: { target, unit, frame, roles, supports }, frame: its }) {
  return { annotation: { target, unit, frame, roles, supports }, frame: its, source: { further: true } };
}

export const REASONS = {
  f: { text: "Wrong frame", status: "rejected", reason: "frame" },
  t: { text: "Not a target", status: "no_target" },
  p: { text: "Bad parse", status: "rejected", reason: "parse" },
};
