// Shows only the fields that matter for the choices made so far.
const form = document.querySelector("[name=lexicon]").form;
const filter = document.getElementById("frame-filter");
const ticks = [...form.querySelectorAll("[name=frames]")];

function update(event) {
  if (event?.target.name === "language") form.with_units.checked = form.language.value === "en";
  for (const part of form.querySelectorAll("[data-when]")) {
    const conditions = part.dataset.when.split(" ").map((condition) => condition.split("="));
    part.hidden = !conditions.some(([name, value]) => form.elements[name].value === value);
  }
  const ticked = ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  if (filter) document.getElementById("ticked").textContent = `Chosen: ${ticked.join(", ") || "none yet"}`;
}

filter?.addEventListener("input", () => {
  const wanted = filter.value.trim().toLowerCase().replaceAll(" ", "_");
  for (const tick of ticks) tick.parentElement.hidden = !tick.value.toLowerCase().includes(wanted);
});
filter?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
form.addEventListener("change", update);
update();
