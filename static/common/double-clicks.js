// The second click of a double click may land on the next page, on another button that submits.
addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element && event.target.closest("button");
    if (event.detail > 1 && button && button.form && button.type === "submit") event.preventDefault();
  },
  { capture: true },
);
