// Sorts, filters and draws. Users' text is already in the tables, and never passes through here as markup.
"use strict";

const WIDTH = 600, HEIGHT = 170, LEFT = 58, TOP = 18, BOTTOM = HEIGHT - 22, RIGHT = WIDTH - 12;

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children.flat(3).filter(child => child));
	return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
	fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const line = (x1, y1, x2, y2, style) => svg("line", { x1, y1, x2, y2, class: style });
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
const key = colour => html("i", { class: "key", style: `background: var(--${colour})` });
const whole = number => Math.round(number).toLocaleString("en");

function time(us) {
	const [size, unit] = us >= 1e6 ? [1e6, "s"] : us >= 1e3 ? [1e3, "ms"] : [1, "us"];
	return `${+(us / size).toPrecision(5)} ${unit}`;
}

// Maps low..high to from..to, and holds what lies outside at the edge.
const scale = (low, high, from, to) => value =>
	from + (to - from) * Math.min(Math.max((value - low) / (high - low), 0), 1);

function ticks(low, high, most, least = 0) {
	const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
	const step = Math.max(power * [1, 2, 5, 10].find(factor => factor * power >= rough), least);
	const first = Math.ceil(low / step);
	return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

// A lone side has the colour of a new one.
const layers = (plot, draw) => plot.sides.map((side, at) =>
	side && svg("g", { class: `side${at + 2 - plot.sides.length}` }, draw(side, at)));

// Heights are shares of a side's samples, so that sides of unequal size compare.
const tallest = plot => Math.max(0.01, ...plot.sides.flatMap(side => side ? side.bins.map(n => n / side.count) : []));

function bars(plot, side, x, y, tip) {
	const step = (plot.high - plot.low) / side.bins.length;
	return side.bins.map((count, at) => {
		const from = plot.low + at * step, height = Math.max(y(0) - y(count / side.count), 1.5);
		const range = at + 1 < side.bins.length ? `to ${time(from + step)}` : "or more";
		return count && svg("rect", { x: x(from), y: y(0) - height, height, class: "solid",
			width: Math.max(x(from + step) - x(from) - 1, 1.5) },
			tip && svg("title", {}, `${whole(count)} of ${time(from)} ${range}`));
	});
}

function sparkline(plot) {
	const x = scale(plot.low, plot.high, 0, 110), y = scale(0, tallest(plot), 18, 0);
	return svg("svg", { width: 110, height: 18 }, line(0, 18, 110, 18, "grid"), layers(plot, side =>
		side.bins.length ? bars(plot, side, x, y) :
			side.runs.map(us => svg("circle", { cx: x(us), cy: 14, r: 2.5, class: "solid" }))));
}

function figure(plot, caption, x, xTicks, y, yTicks, ...marks) {
	const legend = plot.sides.length > 1 && [key("base"), "base", key("main"), "new"];
	return html("figure", {}, html("figcaption", {}, caption, legend),
		svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": caption },
			yTicks.map(([value, text]) =>
				[line(LEFT, y(value), RIGHT, y(value), "grid"), label(LEFT - 8, y(value) + 4, "end", text)]),
			xTicks.map(([value, text]) => label(x(value), HEIGHT - 6, "middle", text)),
			line(LEFT, BOTTOM, RIGHT, BOTTOM, "grid"), marks));
}

function distribution(plot) {
	const x = scale(plot.low, plot.high, LEFT, RIGHT), y = scale(0, tallest(plot), BOTTOM, TOP);
	const beyond = plot.sides.some(side => side && side.bins.length && side.max > plot.high * 1.0001);
	return figure(plot, `Distribution${beyond ? "; the last bar has all that are slower" : ""}`,
		x, ticks(plot.low, plot.high, 6).map(us => [us, time(us)]),
		y, ticks(0, tallest(plot), 4, 0.01).map(share => [share, `${whole(100 * share)}%`]),
		layers(plot, (side, at) => [
			bars(plot, side, x, y, true),
			!side.bins.length && side.runs.map(us => svg("circle", { cx: x(us), cy: BOTTOM - 6, r: 4, class: "solid" },
				svg("title", {}, `a run's median: ${time(us)}`))),
			line(x(side.median), TOP - 3, x(side.median), BOTTOM, "median"),
			label(x(side.median), TOP - 7, medianAnchor(plot, at), `median ${time(side.median)}`),
		]));
}

// Two labels point away from each other.
function medianAnchor(plot, at) {
	const other = plot.sides[1 - at];
	return !other ? "middle" : plot.sides[at].median < other.median + (at ? 0 : 1e-9) ? "end" : "start";
}

// A stored report has no samples, so its runs' medians stand in.
function inOrder(plot) {
	const count = Math.max(...plot.sides.map(side => !side ? 0 : side.order.length ? side.count : side.runs.length));
	const high = Math.max(plot.high, ...plot.sides.map(side => side?.max ?? 0));
	const x = scale(0.5, count + 0.5, LEFT, RIGHT), y = scale(plot.low, high, BOTTOM, TOP);
	const sampled = plot.sides.some(side => side?.order.length);
	const reduced = plot.sides.some(side => side?.order.length && side.order.length < side.count);
	return figure(plot, !sampled ? "Each run's median" : `Samples in order${reduced ? ": median and range of each stretch" : ""}`,
		x, ticks(0.5, count, 6, 1).map(nth => [nth, whole(nth)]),
		y, ticks(plot.low, high, 4).map(us => [us, time(us)]),
		layers(plot, side => {
			const points = side.order.length ? side.order : side.runs.map(us => [us]);
			const each = (side.order.length ? side.count : count) / points.length;
			return points.map(([median, least, most], at) => {
				const cx = x(0.5 + (at + 0.5) * each);
				return [least !== undefined && line(cx, y(least), cx, y(most), "spread"),
					svg("circle", { cx, cy: y(median), r: points.length > 100 ? 1.7 : 2.6, class: "solid" },
						svg("title", {}, time(median)))];
			});
		}));
}

// The change and its interval, over the band of changes that do not matter.
function interval([change, low, high, threshold]) {
	const reach = Math.max(6 * threshold, 30), x = scale(-reach, reach, 4, 116);
	return svg("svg", { width: 120, height: 18, class: "change" },
		svg("rect", { x: x(-threshold), width: x(threshold) - x(-threshold), height: 18, class: "band" }),
		line(4, 9, 116, 9, "grid"), line(x(low), 9, x(high), 9, "stroke"),
		svg("circle", { cx: x(change), cy: 9, r: 3.5, class: "solid" }));
}

const stackedBar = shares => html("div", { class: "uses" },
	shares.map((share, at) => html("i", { style: `flex: ${share}; background: var(--use${at})` })));

function addPictures(table, rows, data, title, draw, column = -1) {
	if (!rows.some(row => row.dataset[data]))
		return;
	const header = table.tHead.rows[0];
	header.insertBefore(html("th", {}, title), header.cells[column] ?? null);
	for (const row of rows)
		row.insertCell(column).append(row.dataset[data] ? draw(JSON.parse(row.dataset[data])) : "");
}

function toggleDetail(row) {
	const opens = !row.detail;
	row.setAttribute("aria-expanded", opens);
	row.detail?.remove();
	row.detail = null;
	if (!opens)
		return;
	const plot = JSON.parse(row.dataset.plot);
	row.after(row.detail = html("tr", { class: "detail" }, html("td", { colspan: row.cells.length },
		html("div", { class: "plots" }, distribution(plot), inOrder(plot)))));
}

function sortKey(row, header) {
	const cell = row.cells[header.cellIndex];
	if (/^(Change|95% interval)$/.test(header.textContent))
		return row.dataset.change && JSON.parse(row.dataset.change)[0];
	return cell.dataset.value ? +cell.dataset.value : cell.textContent || undefined;
}

// Empty cells come last either way.
function sortBy(table, rows, header) {
	const order = header.getAttribute("aria-sort");
	const sign = (order ? order === "ascending" : header.className !== "name") ? -1 : 1;
	const keys = new Map(rows.map(row => [row, sortKey(row, header)]));
	table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
	header.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
	rows.sort((first, second) => {
		const a = keys.get(first), b = keys.get(second);
		if (a === undefined || b === undefined)
			return (a === undefined) - (b === undefined);
		return sign * (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
	});
	table.tBodies[0].append(...rows.flatMap(row => row.detail ? [row, row.detail] : [row]));
}

function enliven(table) {
	const rows = [...table.tBodies[0].rows], headers = [...table.tHead.rows[0].cells];
	const column = title => headers.find(header => header.textContent === title)?.cellIndex ?? -1;
	for (const row of rows) {
		row.words = [...row.querySelectorAll(".name, .prose")].map(cell => cell.textContent).join("\n").toLowerCase();
		row.cells[column("Reason")]?.classList.add("reason");
		if (!row.dataset.plot)
			continue;
		row.tabIndex = 0;
		row.onclick = () => getSelection().isCollapsed && toggleDetail(row);
		row.onkeydown = event => event.key === "Enter" && toggleDetail(row);
	}
	for (const header of headers) {
		header.replaceChildren(html("button", {}, header.textContent));
		header.onclick = () => sortBy(table, rows, header);
	}
	if (rows[0].dataset.uses)
		headers.slice(column("Busy")).forEach((header, at) => header.prepend(key(`use${at}`)));
	addPictures(table, rows, "uses", "", stackedBar, column("Busy"));
	if (column("Verdict") < 0)
		addPictures(table, rows, "plot", "Distribution", sparkline);
	addPictures(table, rows, "change", "", interval, column("Verdict"));
	if (rows[0].dataset.plot)
		toggleDetail(rows[0]);
	return rows;
}

function addFilter(section, rows) {
	const input = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the rows" });
	input.oninput = () => {
		const words = input.value.toLowerCase().split(/\s+/);
		for (const row of rows) {
			row.hidden = !words.every(word => row.words.includes(word));
			if (row.detail)
				row.detail.hidden = row.hidden;
		}
	};
	section.querySelector("h2").append(input);
}

function addThemeSwitch() {
	const button = html("button");
	const choose = dark => {
		document.documentElement.dataset.theme = dark ? "dark" : "light";
		button.textContent = dark ? "Light" : "Dark";
		button.onclick = () => choose(!dark);
	};
	choose(matchMedia("(prefers-color-scheme: dark)").matches);
	document.querySelector("header").append(button);
}

addThemeSwitch();
for (const section of document.querySelectorAll("section")) {
	const rows = [...section.querySelectorAll(".rows")].flatMap(enliven);
	if (rows.length && /kernels|groups/.test(section.id))
		addFilter(section, rows);
}
