// Builders for elements. Strings always become text, never markup.

/** Makes an element. Attributes named on… are listeners; false, null and undefined are left out. */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children, which may be nested in arrays or absent. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, but not this property.
    else if (name === "style") element.style.cssText = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function isPresent(value) {
  return value !== false && value !== null && value !== undefined;
}

/** A titled part of the page. */
export function card(id, title, hint, ...children) {
  const header = h("header", {}, h("h2", { id: `${id}-title` }, title), hint && h("p", { class: "hint" }, hint));
  return h("section", { id, class: "card", "aria-labelledby": `${id}-title` }, header, children);
}

/** A list of labelled values. Those that are absent are left out. */
export function facts(values) {
  const entries = Object.entries(values).filter(([, value]) => isPresent(value));
  return h(
    "dl",
    { class: "facts" },
    entries.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );
}
