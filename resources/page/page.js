// What the sections share: making elements, the enlarged view, and printing.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

// Strings become text nodes, so a report is never read as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function enlarge(...children) {
  byId("enlarged-content").replaceChildren(...children);
  if (!byId("enlarged").open) byId("enlarged").showModal();
}

// Only a click on the backdrop has the dialog itself as its target.
byId("enlarged").addEventListener("click", ({ target, currentTarget }) => {
  if (target === currentTarget) target.close();
});
for (const button of all("#figures .enlarge")) {
  button.onclick = () => enlarge(Object.assign(button.firstChild.cloneNode(), { id: "" }));
}

// The tables' files are packed, since they would otherwise be half of the page's size.
all(".download").forEach(async (link) => {
  const packed = Uint8Array.from(atob(link.dataset.packed.split(",")[1]), (byte) => byte.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  link.href = URL.createObjectURL(await new Response(stream).blob());
});

// Paper cannot scroll, so a wide table is printed in parts, each with the rows' names.
const MOST_PRINTED_COLUMNS = 9;

function printedParts(table) {
  const headings = [...table.rows[0].cells].map((cell) => cell.textContent);
  const parts = [[]];
  for (let next = 1; next < headings.length; ) {
    // A difference keeps its two p-values beside it.
    const together = headings[next + 1] === `${headings[next]} p` ? [next, next + 1, next + 2] : [next];
    if (parts.at(-1).length + together.length > MOST_PRINTED_COLUMNS) parts.push([]);
    parts.at(-1).push(...together);
    next += together.length;
  }
  return parts.map((columns) => {
    const part = table.cloneNode(true);
    for (const row of part.rows) {
      row.replaceChildren(...[0, ...columns].map((column) => row.cells[column]));
    }
    return part;
  });
}

addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  const printed = all(".scroll:not(.reprinted)").map((scroll) => {
    const parts = element("div", "printed", ...printedParts(scroll.firstElementChild));
    scroll.classList.add("reprinted");
    scroll.after(parts);
    return parts;
  });
  for (const details of closed) details.open = true;
  const restore = () => {
    for (const details of closed) details.open = false;
    for (const parts of printed) parts.remove();
    for (const scroll of all(".reprinted")) scroll.classList.remove("reprinted");
  };
  addEventListener("afterprint", restore, { once: true });
});
