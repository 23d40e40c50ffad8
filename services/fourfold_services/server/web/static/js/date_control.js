// A date in a form. A picked one is applied at once, a typed one on Enter or when the focus leaves the form.

import { currentRoute } from "./address.js";
import { h } from "./dom.js";

const appliedDate = (name) => currentRoute().params[name]?.slice(0, 10) ?? "";
const isPending = (input) => input.value !== appliedDate(input.name) || input.validity.badInput;

/** A date submits its whole form, so that no other field's text is lost. */
export function dateControl(label, name) {
  const input = h("input", { type: "date", name, value: appliedDate(name), max: "9999-12-31" });
  const field = h("label.field", {}, label, input);
  // Each typed digit fires a change too.
  let typing = false;
  input.addEventListener("keydown", () => (typing = true));
  for (const event of ["keyup", "blur", "pointerdown"]) input.addEventListener(event, () => (typing = false));
  input.addEventListener("change", () => typing || input.form.requestSubmit());
  input.addEventListener("keyup", () => field.classList.toggle("pending", isPending(input)));
  return field;
}

let isPressed = false;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) addEventListener(type, () => (isPressed = type === "pointerdown"), true);

addEventListener("focusout", ({ target: { form } }) => {
  if (!form) return;
  const address = location.hash;
  const apply = () => setTimeout(() => {
    // The focus also leaves a form that Back removes, or for a link that leads elsewhere.
    if (!form.isConnected || location.hash !== address || form.contains(document.activeElement)) return;
    if ([...form.querySelectorAll("[type=date]")].some(isPending) && form.checkValidity()) form.requestSubmit();
  });
  // Drawing again in the middle of a click would lose the click.
  if (isPressed) addEventListener("pointerup", apply, { once: true });
  else apply();
});
