"use strict";

const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const present = (children) => children.flat().filter(Boolean);

// Children that are strings become text nodes, so users' text is never read as markup. Falsy ones are left out.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...present(children));
  return node;
}

const having = (node, properties) => Object.assign(node, properties);
const fill = (node, ...children) => node.replaceChildren(...present(children));
const button = (text, onclick, className = "") => having(element("button", className, text), { type: "button", onclick });

function choice(options, value) {
  const select = element("select", "", Object.entries(options).map(([own, label]) => new Option(label, own)));
  return having(select, { value });
}

function columnList(columns) {
  const pairs = columns.map(([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value)));
  return pairs.length > 0 && element("dl", "cells", pairs);
}
