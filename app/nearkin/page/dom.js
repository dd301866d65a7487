// The one way in which the page makes elements. A string child always becomes text, never markup.

/**
 * `el("a.tag.quiet", {href}, "text", child)`. The attributes may be left out. `onNAME` adds a listener,
 * and `--NAME` sets a CSS variable. Attributes and children that are null, undefined or false are skipped.
 */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!present(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

/** Replaces the node's children, which may be nested in arrays. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(present));
  return node;
}

export function button(label, onclick, kind = "plain") {
  return el(`button.${kind}`, { type: "button", onclick }, label);
}

/** A form that calls `submit` in place of leaving the page. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return el(selector, { onsubmit }, children);
}

export function labelled(label, control) {
  return el("label.field", el("span", label), control);
}

/** `options` are [value, label] pairs. */
export function fillOptions(select, options) {
  return fill(
    select,
    options.map(([value, label]) => el("option", { value }, label)),
  );
}

/** The key of a shortcut in lower case. On a layout without Latin letters, it is the letter in the key's place. */
export function keyOf({ key, code }) {
  return (/^[^\0-\x7f]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();
}

function present(value) {
  return value !== null && value !== undefined && value !== false;
}
