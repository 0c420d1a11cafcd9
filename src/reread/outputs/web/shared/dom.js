// Helpers for building elements. A child that is a string becomes text, so it is never read as markup.

export function byId(id) {
  return document.getElementById(id);
}

// `attributes` is the element's class, or an object of its properties. A child may be a list of children.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof attributes === "string" ? { className: attributes } : attributes);
  node.append(...children.flat());
  return node;
}

export function button(text, onclick, className = "") {
  return element("button", { type: "button", className, onclick }, text);
}
