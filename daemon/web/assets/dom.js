// Builds elements and updates them in place. Strings only ever become text nodes.

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];

const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

// h("a.quiet", {href}, "text"). The attributes may be left out; so are false and null ones.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(children));
  return element;
}

function patchAttributes(old, fresh) {
  // The content security policy refuses a style attribute, and `open` is the reader's choice.
  const copied = (name) => name !== "style" && name !== "open";
  for (const name of old.getAttributeNames().filter(copied))
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const name of fresh.getAttributeNames().filter(copied))
    if (old.getAttribute(name) !== fresh.getAttribute(name))
      old.setAttribute(name, fresh.getAttribute(name));
  if (old.style.cssText !== fresh.style.cssText) old.style.cssText = fresh.style.cssText;
  for (const name of HANDLERS) old[name] = fresh[name];
}

function patchNode(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) {
    old.replaceWith(fresh);
  } else if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else {
    const { value } = fresh;
    patchAttributes(old, fresh);
    patch(old, [...fresh.childNodes]);
    if (old.matches("input, select") && old !== document.activeElement) old.value = value;
  }
}

// Makes `parent` hold these children, and keeps the focus, the selection and what is being typed.
// An element is never reused for one with another data-key.
export function patch(parent, ...children) {
  const old = [...parent.childNodes];
  const fresh = nodesOf(children);
  fresh.forEach((node, i) => (old[i] ? patchNode(old[i], node) : parent.append(node)));
  old.slice(fresh.length).forEach((node) => node.remove());
}
