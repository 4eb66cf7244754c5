// The machine's CPU time as one bar, in parts that are coloured by what is done about them.
"use strict";

/** @typedef {{path: string, cpu_share: number}} PlanFile */
/** @typedef {{name: string, cpu_share: number, action: string, reason: string, optimized: boolean}} PlanPackage */

widgets.plan = (element, /** @type {{packages: PlanPackage[], elsewhere: PlanFile[]}} */ data) => {
    const LEAST_SHARE = 0.002;
    const kinds = {
        optimized: {title: "Optimised", colour: "#7fd1a0"},
        training: {title: "In training", colour: "#8fb8f5"},
        next: {title: "To be rebuilt", colour: "#f5c46b"},
        left: {title: "Left alone", colour: "#b9c0cc"},
        unowned: {title: "In no package", colour: "#e4dfd6"},
    };
    /** @param {PlanPackage} item */
    function kindOf(item) {
        if (item.action === "leave") return item.optimized ? kinds.optimized : kinds.left;
        return item.action === "wait" ? kinds.training : kinds.next;
    }
    const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`;
    const parts = [
        ...data.packages.map(item => ({name: item.name, share: item.cpu_share, kind: kindOf(item),
                                       note: `${item.action}: ${item.reason}`})),
        ...data.elsewhere.map(file => ({name: file.path, share: file.cpu_share, kind: kinds.unowned,
                                        note: "no package manager can rebuild this"})),
    ];

    const bar = append(element, "div", {className: "parts"});
    bar.style.cssText = "display: flex; overflow: hidden; border-radius: 4px";
    bar.onmouseleave = (/** @type {MouseEvent} */ event) => showTooltip(event, "");
    const legend = append(element, "p", {className: "legend"});

    /** @param {{name: string, share: number, note: string}} part @param {string} colour */
    function addPart({name, share, note}, colour) {
        const box = append(bar, "div", {textContent: share < 0.02 ? "" : `${name}\n${percent(share)}`});
        box.style.cssText = `flex: 0 0 ${100 * share}%; min-width: 0; height: 3em; padding-top: 0.7em;` +
            `overflow: hidden; text-overflow: ellipsis; white-space: pre; text-align: center;` +
            `font-size: 12px; line-height: 1.2; color: #14171c; background: ${colour};` +
            `box-shadow: inset -1px 0 var(--paper)`;
        box.onmousemove = (/** @type {MouseEvent} */ event) =>
            showTooltip(event, `${name}, ${percent(share)}\n${note}`);
    }

    const sum = (/** @type {{share: number}[]} */ list) => list.reduce((total, part) => total + part.share, 0);
    for (const kind of Object.values(kinds)) {
        const own = parts.filter(part => part.kind === kind && part.share > 0);
        const small = own.filter(part => part.share < LEAST_SHARE);
        if (!own.length) continue;
        for (const part of own) if (part.share >= LEAST_SHARE) addPart(part, kind.colour);
        if (small.length) addPart({name: `${small.length} more`, share: sum(small), note: kind.title}, kind.colour);
        const entry = append(legend, "span", {textContent: `${kind.title} ${percent(sum(own))}`});
        entry.style.cssText = `margin-right: 1.2rem; padding-left: 0.4rem; white-space: nowrap;` +
            `display: inline-block; border-left: 1rem solid ${kind.colour}`;
    }
};
