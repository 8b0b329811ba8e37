// An annotation under the editor's hands: every change to it, and nothing about the page.
import { roleOf, touches } from "../marks.js";

const byStart = (a, b) => a[0] - b[0];

export class Work {
  /** All its fields are plain data, and together they are a draft. */
  constructor({ annotation, frame = null, rolesByFrame = {}, isTargetOwn = false, isUnitOwn = false }) {
    Object.assign(this, structuredClone({ annotation, frame, rolesByFrame, isTargetOwn, isUnitOwn }));
  }

  filling(role) {
    return this.annotation.roles.find(({ id }) => id === role.id);
  }

  /** Give a run to a role; as a further part of it if `isAdding`. */
  assign(role, run, isAdding) {
    const before = (isAdding && this.filling(role)?.runs) || [];
    // The same words under a new key are a correction, unless Shift says they play both roles.
    if (!isAdding) this.removeRuns((other) => String(other) === String(run));
    this.setRole(role, [...before.filter((other) => !touches(other, run)), run].sort(byStart), "");
  }

  setRole(role, runs, nullType) {
    const others = this.annotation.roles.filter(({ id }) => id !== role.id);
    const filling = runs.length || nullType ? [{ id: role.id, runs, null: nullType }] : [];
    this.annotation.roles = [...others, ...filling];
  }

  removeRuns(isUnwanted) {
    this.annotation.roles = this.annotation.roles.flatMap((role) => {
      const runs = role.runs.filter((run) => !isUnwanted(run));
      return role.runs.length && !runs.length ? [] : [{ ...role, runs }];
    });
  }

  setTarget(run, isAdding) {
    const kept = isAdding ? this.annotation.target.filter((other) => !touches(other, run)) : [];
    this.annotation.target = [...kept, run].sort(byStart);
    this.isTargetOwn = true;
  }

  setUnit(name) {
    this.annotation.unit = name;
    this.isUnitOwn = true;
  }

  /** Take the lexicon's unit and target, except where the person has set their own. */
  suggest({ unit, target }) {
    if (unit && !this.isUnitOwn) this.annotation.unit = unit;
    if (target && !this.isTargetOwn) this.annotation.target = target;
  }

  /** Roles that the frame shares by name carry over. Returns the others, which return with theirs. */
  setFrame(frame) {
    const { annotation } = this;
    const nameOf = (filling) => roleOf(this.frame, filling.id).name;
    const partner = (filling) => frame.roles.find(({ name }) => name === nameOf(filling));
    const dropped = annotation.roles.filter((filling) => !partner(filling)).map(nameOf);
    const carried = annotation.roles.filter(partner).map((old) => ({ ...old, id: partner(old).id }));
    const earlier = (this.rolesByFrame[frame.id] ?? []).filter((old) => !carried.some(({ id }) => id === old.id));
    if (this.frame) this.rolesByFrame[this.frame.id] = annotation.roles;
    delete this.rolesByFrame[frame.id];
    Object.assign(annotation, { frame: frame.id, roles: [...carried, ...earlier] });
    this.frame = frame;
    return dropped;
  }
}
