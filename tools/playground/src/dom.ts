// Finding and making elements. Text only ever enters the page as text nodes.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function span(className: string, text: string): HTMLElement {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

/** Replaces the children of `parent`, of which there may be more than a call takes arguments. */
export function fill(parent: HTMLElement, children: Iterable<Node | string>): void {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}
