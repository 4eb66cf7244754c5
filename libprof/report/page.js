// What every page shares: the bar of sections, sortable tables, and helpers for widgets.
"use strict";

/** @type {Record<string, (element: HTMLElement, data: any) => void>} */
const widgets = {};
const FIRST_ROWS = 25;

/** @type {(parent: Element, tag: string, properties?: object) => any} */
const append = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

/** @param {number} us @returns {string} */
function formatTime(us) {
    if (us >= 1e6) return `${(us / 1e6).toFixed(2)} s`;
    return us >= 1e3 ? `${(us / 1e3).toFixed(1)} ms` : `${Math.round(us)} \u00b5s`;
}

/** Equal names get equal colours. @param {string} name @returns {string} */
function colourOf(name) {
    let hash = 7;
    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
    hash >>>= 8;
    return `hsl(${hash % 250} 62% ${72 + (hash % 9)}%)`;
}

/** Empty text hides it. @param {MouseEvent} event @param {string} text */
function showTooltip(event, text) {
    const tip = document.getElementById("tooltip") ?? append(document.body, "div", {id: "tooltip"});
    tip.hidden = !text;
    tip.textContent = text;
    const beside = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
        `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    tip.style.left = "0";
    tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
    tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}

/**
 * A reset button, a search field and a line of text; `search` gets the lower-case query.
 * @param {HTMLElement} element @param {string} hint
 * @param {() => void} reset @param {(query: string) => void} search
 * @returns {HTMLElement} the line of text
 */
function addToolbar(element, hint, reset, search) {
    const bar = append(element, "div", {className: "toolbar"});
    append(bar, "button", {textContent: "Reset zoom", onclick: reset});
    const field = append(bar, "input", {type: "search", placeholder: "Search", ariaLabel: "Search"});
    field.oninput = () => search(field.value.toLowerCase());
    return append(bar, "span", {textContent: hint});
}

/** @typedef {{element: HTMLTableRowElement, children: Row[], open: boolean}} Row */

/** @param {HTMLTableElement} table @returns {Row[]} */
function rowTree(table) {
    /** @type {Row[][]} */
    const levels = [[]];
    for (const element of table.tBodies[0].rows) {
        const depth = Math.min(Number(element.dataset.depth), levels.length - 1);
        const row = {element, children: [], open: false};
        if (depth) element.style.setProperty("--depth", String(depth));
        levels[depth].push(row);
        levels.length = depth + 1;
        levels.push(row.children);
    }
    return levels[0];
}

/** @param {Row[]} rows @param {number} column @param {number} direction */
function sortRows(rows, column, direction) {
    rows.sort((first, second) => {
        const a = first.element.cells[column], b = second.element.cells[column];
        return direction * (a.dataset.value === undefined
            ? String(a.textContent).localeCompare(String(b.textContent))
            : Number(a.dataset.value) - Number(b.dataset.value));
    });
    for (const row of rows) sortRows(row.children, column, direction);
}

/** Only the rows on show are in the document, so long tables stay quick. @param {HTMLTableElement} table */
function startTable(table) {
    const rows = rowTree(table);
    let limit = FIRST_ROWS;
    const more = append(document.body, "button", {className: "more"});
    table.after(more);

    /** @param {Row} row */
    function place(row) {
        row.element.hidden = false;
        table.tBodies[0].append(row.element);
        if (!row.children.length) return;
        row.element.ariaExpanded = String(row.open);
        row.element.onclick = () => { row.open = !row.open; draw(); };
        if (row.open) row.children.forEach(place);
    }
    function draw() {
        table.tBodies[0].replaceChildren();
        rows.slice(0, limit).forEach(place);
        more.hidden = rows.length <= limit;
        more.textContent = `Show more (${rows.length - limit} left)`;
    }
    more.onclick = () => { limit *= 4; draw(); };

    const titles = [...table.rows[0].cells];
    titles.forEach((title, column) => title.onclick = () => {
        const descending = title.ariaSort ? title.ariaSort === "ascending" : title.matches(".number");
        for (const other of titles) other.ariaSort = null;
        title.ariaSort = descending ? "descending" : "ascending";
        sortRows(rows, column, descending ? -1 : 1);
        draw();
    });
    draw();
}

function startPage() {
    const bar = document.getElementsByTagName("nav")[0];
    document.querySelectorAll("h2").forEach((heading, index) => {
        heading.id = `section-${index + 1}`;
        append(bar, "a", {href: `#${heading.id}`, textContent: heading.textContent});
    });
    document.querySelectorAll("table").forEach(startTable);
    for (const element of document.querySelectorAll("div")) {
        if (!element.dataset.widget) continue;
        const data = JSON.parse(String(element.textContent));
        element.replaceChildren();
        widgets[element.dataset.widget](element, data);
    }
}
