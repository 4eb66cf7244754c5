// The build over time: a lane for each job that ran at once, each lane a flame chart.
"use strict";

/** @typedef {{lanes: number, length: number, texts: string[], bars: number[]}} TimelineData */
/** @typedef {{start: number, end: number, name: number, label: number}} Bar */
/** @typedef {{rows: Bar[][], top: number, shown: number, open: boolean}} Lane */

/** `bars` holds lane, depth, start, length, name and label of each. @param {TimelineData} data @returns {Lane[]} */
function timelineLanes({lanes: count, bars}) {
    /** @type {Lane[]} */
    const lanes = Array.from({length: count}, () => ({rows: [], top: 0, shown: 0, open: false}));
    for (let at = 0; at < bars.length; at += 6) {
        const [lane, depth, start, length, name, label] = bars.slice(at, at + 6);
        const {rows} = lanes[lane];
        while (rows.length <= depth) rows.push([]);
        rows[depth].push({start, end: start + length, name, label});
    }
    for (const lane of lanes) for (const row of lane.rows) row.sort((a, b) => a.start - b.start);
    return lanes;
}

/** The index of the first bar that ends after `time`. @param {Bar[]} row @param {number} time @returns {number} */
function firstBarAfter(row, time) {
    let low = 0, high = row.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (row[middle].end > time) high = middle;
        else low = middle + 1;
    }
    return low;
}

class Timeline {
    static ROW = 16;
    static GAP = 6;
    static RULER = 20;
    static GUTTER = 44;
    static MAX_HEIGHT = 420;
    static HINT = "Click a span or Ctrl+scroll to zoom, drag to pan, click a lane's number to unfold it";

    /** @param {HTMLElement} element @param {TimelineData} data */
    constructor(element, data) {
        this.element = element;
        this.texts = data.texts;
        this.colours = data.texts.map(colourOf);
        this.length = data.length || 1;
        this.lanes = timelineLanes(data);
        this.from = 0;
        this.to = this.length;
        /** @type {boolean[] | null} */
        this.matches = null;
        this.status = addToolbar(element, Timeline.HINT, () => this.show(0, this.length),
                                 query => this.search(query));
        // The canvas stays the size of its window however many lanes scroll past it.
        this.scroller = append(element, "div", {className: "lanes"});
        this.content = append(this.scroller, "div");
        this.canvas = append(this.content, "canvas", {tabIndex: 0, ariaLabel: "Timeline"});
        this.listen();
        this.arrange();
    }

    /** Shares the height among the lanes, except those that were unfolded. */
    arrange() {
        const {ROW, GAP, RULER, MAX_HEIGHT} = Timeline;
        const share = Math.max(1, Math.floor(((MAX_HEIGHT - RULER) / this.lanes.length - GAP) / ROW));
        let top = RULER;
        for (const lane of this.lanes) {
            lane.top = top;
            lane.shown = Math.max(1, Math.min(lane.rows.length, lane.open ? Infinity : share));
            top += lane.shown * ROW + GAP;
        }
        this.content.style.height = `${top}px`;
        this.canvas.style.height = this.scroller.style.height = `${Math.min(top, MAX_HEIGHT)}px`;
        this.show(this.from, this.to);
    }

    /** @param {number} from @param {number} to */
    show(from, to) {
        const width = Math.min(Math.max(to - from, 1), this.length);
        this.from = Math.max(0, Math.min(from, this.length - width));
        this.to = this.from + width;
        Object.assign(this.element.dataset, {from: this.from, to: this.to});
        this.draw();
    }

    /** @param {number} factor @param {number} centre */
    zoom(factor, centre = (this.from + this.to) / 2) {
        this.show(centre - (centre - this.from) * factor, centre + (this.to - centre) * factor);
    }

    /** @param {number} time */
    pan(time) {
        this.show(this.from + time, this.to + time);
    }

    /** @param {string} query */
    search(query) {
        this.matches = query ? this.texts.map(text => text.toLowerCase().includes(query)) : null;
        const count = this.lanes.flatMap(lane => lane.rows.flat()).filter(bar => this.isMatch(bar)).length;
        this.status.textContent = query ? `Matching spans: ${count}` : Timeline.HINT;
        this.draw();
    }

    /** @param {Bar} bar @returns {boolean} */
    isMatch(bar) {
        return !this.matches || this.matches[bar.name] || this.matches[bar.label];
    }

    /** Pixels in a microsecond. @returns {number} */
    get scale() {
        return (this.canvas.clientWidth - Timeline.GUTTER) / (this.to - this.from);
    }

    /** @param {MouseEvent} event @returns {{time: number, lane?: Lane, bar?: Bar, inGutter: boolean}} */
    find(event) {
        const box = this.canvas.getBoundingClientRect();
        const x = event.clientX - box.left - Timeline.GUTTER;
        const y = event.clientY - box.top + this.scroller.scrollTop;
        const time = this.from + x / this.scale, slack = 1 / this.scale;
        const lane = this.lanes.find(({top, shown}) => y >= top && y < top + shown * Timeline.ROW);
        const row = lane?.rows[Math.floor((y - lane.top) / Timeline.ROW)] ?? [];
        const bar = row[firstBarAfter(row, time - slack)];
        return {time, lane, bar: x >= 0 && bar?.start <= time + slack ? bar : undefined, inGutter: x < 0};
    }

    listen() {
        const {canvas} = this;
        let dragged = 0;
        canvas.onmousedown = () => dragged = 0;
        canvas.onmousemove = (/** @type {MouseEvent} */ event) => {
            if (event.buttons & 1) {
                dragged += Math.abs(event.movementX);
                this.pan(-event.movementX / this.scale);
            }
            const {bar} = this.find(event);
            showTooltip(event, bar ? `${this.texts[bar.name]}\n${this.texts[bar.label]}\n` +
                `${formatTime(bar.end - bar.start)}, from ${formatTime(bar.start)}` : "");
        };
        canvas.onmouseleave = (/** @type {MouseEvent} */ event) => showTooltip(event, "");
        canvas.onclick = (/** @type {MouseEvent} */ event) => dragged > 3 || this.click(event);
        canvas.onwheel = (/** @type {WheelEvent} */ event) => {
            if (event.ctrlKey || event.metaKey) this.zoom(1.004 ** event.deltaY, this.find(event).time);
            else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.scale);
            else return;
            event.preventDefault();
        };
        canvas.onkeydown = (/** @type {KeyboardEvent} */ {key}) => {
            const step = (this.to - this.from) / 5;
            if (key === "w" || key === "s") this.zoom(key === "w" ? 0.7 : 1 / 0.7);
            if (key === "a" || key === "d") this.pan(key === "a" ? -step : step);
        };
        this.scroller.onscroll = () => this.draw();
        addEventListener("resize", () => this.draw());
    }

    /** @param {MouseEvent} event */
    click(event) {
        const {lane, bar, inGutter} = this.find(event);
        if (lane && inGutter) {
            lane.open = !lane.open;
            this.arrange();
        } else if (bar) {
            const margin = (bar.end - bar.start) / 50;
            this.show(bar.start - margin, bar.end + margin);
        }
    }

    draw() {
        const {canvas} = this, {ROW, RULER} = Timeline;
        canvas.width = canvas.clientWidth * devicePixelRatio;
        canvas.height = canvas.clientHeight * devicePixelRatio;
        const pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11px ${style.fontFamily}`;
        pen.textBaseline = "middle";
        this.lanes.forEach((lane, number) => {
            const top = lane.top - this.scroller.scrollTop;
            if (top > canvas.clientHeight || top + lane.shown * ROW < 0) return;
            const fold = lane.open ? "\u25be" : lane.shown < lane.rows.length ? "\u25b8" : "";
            pen.fillStyle = style.color;
            pen.fillText(`${number + 1} ${fold}`, 6, top + ROW / 2);
            for (const [depth, row] of lane.rows.slice(0, lane.shown).entries())
                this.drawRow(pen, row, top + depth * ROW, depth === 0);
        });
        pen.clearRect(0, 0, canvas.clientWidth, RULER);
        pen.fillStyle = style.color;
        this.drawRuler(pen);
    }

    /** @param {CanvasRenderingContext2D} pen */
    drawRuler(pen) {
        const least = 110 / this.scale, power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find(factor => power * factor >= least) ?? 10);
        const [unit, size] = this.to >= 1e6 ? ["s", 1e6] : ["ms", 1e3];
        const decimals = Math.max(0, Math.ceil(Math.log10(size / step)));
        for (let time = Math.ceil(this.from / step) * step; time < this.to; time += step) {
            const x = Timeline.GUTTER + (time - this.from) * this.scale;
            pen.fillRect(x, 4, 1, 13);
            pen.fillText(`${(time / size).toFixed(decimals)} ${unit}`, x + 4, 10);
        }
    }

    /** Draws at most one bar in each pixel. @param {CanvasRenderingContext2D} pen @param {Bar[]} row @param {number} top @param {boolean} isOutermost */
    drawRow(pen, row, top, isOutermost) {
        const {scale, from, to} = this, {GUTTER, ROW} = Timeline;
        let drawnTo = -1;
        for (let i = firstBarAfter(row, from); i < row.length && row[i].start < to; i++) {
            const bar = row[i], isMatch = this.isMatch(bar);
            const left = (Math.max(bar.start, from) - from) * scale;
            const right = (Math.min(bar.end, to) - from) * scale;
            if (right <= drawnTo && !(this.matches && isMatch)) continue;
            const width = Math.max(right - left - 0.5, 1);
            drawnTo = left + width;
            pen.fillStyle = isMatch ? this.colours[bar.name] : "#8883";
            pen.fillRect(GUTTER + left, top, width, ROW - 1);
            if (width < 30) continue;
            const name = this.texts[bar.name], label = this.texts[bar.label];
            const text = barText(name, label, isOutermost, text =>
                text.length <= width / 4 && pen.measureText(text).width <= width - 5);
            pen.fillStyle = isMatch ? "#14171c" : "#888";
            pen.fillText(text, GUTTER + left + 3, top + ROW / 2);
        }
    }
}

/** The most telling text that fits: a path loses its folders before its file's name is cut.
 * @param {string} name @param {string} label @param {boolean} isOutermost @param {(text: string) => boolean} fits */
function barText(name, label, isOutermost, fits) {
    const file = /[<(]/.test(label) ? label : label.slice(label.lastIndexOf("/") + 1);
    const join = (/** @type {string} */ part) => isOutermost ? `${part} (${name})` : `${name} ${part}`;
    if (fits(join(label))) return join(label);
    let text = join(file);
    if (file !== label && !fits(text)) text = file;
    while (text && !fits(text)) text = text.slice(0, Math.floor(text.length * 0.9));
    return text;
}

widgets.timeline = (element, data) => void new Timeline(element, data);
