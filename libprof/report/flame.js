// A flame graph, root at the top. Only frames wide enough to see are in the document.
"use strict";

/** @typedef {{name: string, self: number, total: number, parent?: Frame, children: Frame[]}} Frame */
/** @typedef {{names: string[], nodes: number[], isTime: boolean}} FlameData */

/** `nodes` holds parent, name and own weight of each node, parents first. @param {FlameData} data @returns {Frame} */
function flameTree({names, nodes}) {
    /** @type {Frame[]} */
    const frames = [{name: names[0], self: 0, total: 0, children: []}];
    for (let at = 0; at < nodes.length; at += 3) {
        const parent = frames[nodes[at]], self = nodes[at + 2];
        const frame = {name: names[nodes[at + 1]], self, total: self, parent, children: []};
        parent.children.push(frame);
        frames.push(frame);
    }
    for (const frame of [...frames].reverse()) {
        if (frame.parent) frame.parent.total += frame.total;
        frame.children.sort((a, b) => b.total - a.total);
    }
    return frames[0];
}

/** The weight at or below frames that match. @param {Frame} root @param {(frame: Frame) => boolean} matches @returns {number} */
function matchedWeight(root, matches) {
    let weight = 0;
    const pending = [root];
    for (const frame of pending) {
        if (matches(frame)) weight += frame.total;
        else for (const child of frame.children) pending.push(child);
    }
    return weight;
}

widgets.flame = (element, /** @type {FlameData} */ data) => {
    const ROW_HEIGHT = 18, LEAST_SHARE = 0.001, HINT = "Click a frame to zoom";
    const root = flameTree(data);
    let focus = root, query = "";
    const matches = (/** @type {Frame} */ frame) => !!query && frame.name.toLowerCase().includes(query);
    const describe = (/** @type {number} */ weight) =>
        `${data.isTime ? formatTime(weight) : weight} (${(100 * weight / (root.total || 1)).toFixed(1)}%)`;

    const status = addToolbar(element, HINT, () => zoom(root), text => {
        query = text;
        status.textContent = query ? `Matched ${describe(matchedWeight(root, matches))}` : HINT;
        zoom(focus);
    });
    const area = append(element, "div", {className: "frames"});
    area.onmouseleave = (/** @type {MouseEvent} */ event) => showTooltip(event, "");

    /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width @returns {HTMLElement} */
    function addFrame(frame, depth, left, width) {
        const box = append(area, "div", {className: "frame", textContent: frame.name});
        box.classList.toggle("match", matches(frame));
        box.style.cssText = `top: ${depth * ROW_HEIGHT}px; left: ${100 * left}%;` +
            `width: ${100 * width}%; background: ${colourOf(frame.name)}`;
        box.onclick = () => zoom(frame);
        box.onmousemove = (/** @type {MouseEvent} */ event) =>
            showTooltip(event, `${frame.name}\ntotal ${describe(frame.total)}, self ${describe(frame.self)}`);
        return box;
    }

    /** @param {Frame} target */
    function zoom(target) {
        focus = target;
        area.replaceChildren();
        const above = [];
        for (let frame = focus.parent; frame; frame = frame.parent) above.push(frame);
        above.reverse().forEach((frame, depth) => addFrame(frame, depth, 0, 1).classList.add("above"));
        const pending = [{frame: focus, depth: above.length, left: 0, width: 1}];
        for (let {frame, depth, left, width} of pending) {
            addFrame(frame, depth, left, width);
            for (const child of frame.children) {
                const share = child.total / focus.total;
                if (share >= LEAST_SHARE) pending.push({frame: child, depth: depth + 1, left, width: share});
                left += share;
            }
        }
        area.style.height = `${(pending[pending.length - 1].depth + 1) * ROW_HEIGHT}px`;
    }
    zoom(root);
};
