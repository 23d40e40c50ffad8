// Creates elements. A string always becomes text, never markup.

/** An element, such as `h("a.button", { href }, "Ask")`. The tag is `div` if only classes are given. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name || "div"), classes, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(element, classes, attributes, children);
}

/** Children as `h` takes them: nested lists are flattened, and what is absent is left out. */
export const flattenChildren = (...children) => children.flat(Infinity).filter(Boolean);

function fill(element, classes, attributes, children) {
  element.classList.add(...flattenChildren(classes, attributes.class));
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "class" || value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...flattenChildren(children));
  return element;
}

const rules = { createHTML: (html) => html };
const rendered = window.trustedTypes?.createPolicy("rendered", rules) ?? rules;

/** The only place where a string becomes HTML: what the server has rendered from a note's Markdown. */
export function prose(html) {
  const element = h(".prose");
  element.innerHTML = rendered.createHTML(html);
  // What scrolls sideways must be within reach of a keyboard.
  for (const wide of element.querySelectorAll("pre, table")) wide.tabIndex = 0;
  return element;
}
