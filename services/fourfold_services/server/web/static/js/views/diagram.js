// The diagram of an answer, with one lane for each domain that it has notes of.
// Cards and labels are ordinary elements, so a keyboard and a screen reader reach them.

import { currentRoute, replaceParams } from "../address.js";
import { h, svg } from "../dom.js";
import { LANES, capitalise, count, withSpaces } from "../format.js";
import { card, cardName, evidence } from "./cards.js";
import { cardWidth, layOut } from "./layout.js";
import { edgePaths } from "./edge_paths.js";

/** In pixels. With less room than this, or with no link to draw, the lanes are stacked instead. */
const NARROWEST_CARD = 180;
const NARROWEST_DIAGRAM = 600;
const HEADER_HEIGHT = 46;
const PADDING = 10;

export function diagram(answer, { cards, edges }) {
  const canvas = h(".canvas");
  const lanes = LANES.filter((name) => cards.some((one) => one.lane === name));
  const evidencePanel = h("div");
  const named = new Map(cards.map((one) => [one.id, cardName(one)]));

  function select(edge) {
    for (const one of edges) {
      one.element.ariaExpanded = String(one === edge);
      one.line?.classList.toggle("selected", one === edge);
    }
    for (const one of cards) one.element.classList.toggle("selected", touches(edge, one));
    const close = () => {
      choose(undefined);
      edge.element.focus();
    };
    evidencePanel.replaceChildren(...(edge ? [evidence(edge, answer.notes, close)] : []));
    evidencePanel.onkeydown = ({ key }) => key === "Escape" && close();
  }
  function choose(edge) {
    replaceParams({ link: edge?.id });
    select(edge);
    evidencePanel.firstChild?.focus({ preventScroll: true });
  }

  for (const one of cards) {
    one.element = card(one, answer.notes[0]);
    const highlight = (on) => () => {
      for (const edge of edges) edge.line?.classList.toggle("lit", on && touches(edge, one));
    };
    for (const event of ["pointerenter", "focusin"]) one.element.addEventListener(event, highlight(true));
    for (const event of ["pointerleave", "focusout"]) one.element.addEventListener(event, highlight(false));
  }
  for (const edge of edges) {
    const label = withSpaces(edge.type) + (edge.links.length > 1 ? ` ×${edge.links.length}` : "");
    edge.classes = [edge.type, edge.links.every((link) => link.state === "proposed") && "proposed"];
    edge.choose = () => choose(edge);
    edge.element = h("button.edge",
      { class: edge.classes, onclick: edge.choose, "aria-label": `${named.get(edge.source)} ${label} ${named.get(edge.target)}` },
      h("span", {}, label), h("span.end", {}, named.get(edge.target)));
  }

  // An empty element measures the available width. The canvas cannot, since drawing resizes it.
  const widthProbe = h("div");
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!widthProbe.isConnected) return observer.disconnect();
    const width = cardWidth(lanes.length, contentRect.width - 2 * PADDING);
    const narrow = !edges.length || width < NARROWEST_CARD || contentRect.width < NARROWEST_DIAGRAM;
    // Stacked lanes are read from the top, so they are in the order of their best notes.
    const ordered = narrow ? [...new Set(cards.map((one) => one.lane))] : lanes;
    if (narrow && canvas.classList.contains("stacked")) return;
    for (const { style } of [canvas, ...[...cards, ...edges].map((one) => one.element)]) style.cssText = "";
    canvas.className = narrow ? "canvas stacked" : "canvas drawn";
    canvas.replaceChildren(...ordered.map((name) => lane(name, cards, edges)));
    if (!narrow) draw(canvas, cards, edges, lanes, width);
    select(edges.find((edge) => edge.id === currentRoute().params.link));
  });
  observer.observe(widthProbe);
  return h(".diagram", {}, widthProbe, canvas, evidencePanel);
}

const touches = (edge, one) => [edge?.source, edge?.target].includes(one.id);

/** One lane, in reading order: each card is followed by the links that leave it. */
function lane(name, cards, edges) {
  const own = cards.filter((one) => one.lane === name);
  return h("section.lane", { class: name },
    h(".band", {}, h("h2", {}, capitalise(name)), h("span.muted", {}, count(own.flatMap((one) => one.notes).length, "note"))),
    own.map((one) => [one.element, edges.filter((edge) => edge.source === one.id).map((edge) => edge.element)]));
}

function draw(canvas, cards, edges, lanes, laneWidth) {
  for (const one of cards) one.element.style.width = `${laneWidth}px`;
  const columns = layOut(cards, edges, lanes, laneWidth);
  const stops = [...cards.map((one) => one.box), ...edges.flatMap((edge) => edge.stops)];
  const top = Math.min(...stops.map(({ y, height = 0 }) => y - height / 2)) - HEADER_HEIGHT;
  const height = Math.max(...stops.map(({ y, height = 0 }) => y + height / 2)) - top + PADDING;
  const width = columns.at(-1).x + columns.at(-1).width / 2 + (lanes.length > 1 ? 2 : 5) * PADDING;

  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  for (const { element, box } of [...cards, ...edges]) {
    Object.assign(element.style, { left: `${box.x + PADDING}px`, top: `${box.y - top}px` });
  }
  canvas.querySelectorAll(".band").forEach(({ style }, index) => {
    const { x, width } = columns[2 * index];
    Object.assign(style, { left: `${x - width / 2}px`, width: `${width + 2 * PADDING}px` });
  });
  for (const [index, d] of edgePaths(edges, columns).entries()) {
    const edge = edges[index];
    edge.line = svg("g", { class: edge.classes, onclick: edge.choose },
      svg("path.reach", { d }), svg("path.line", { d, "marker-end": "url(#arrow)" }));
  }
  const arrow = svg("marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7.5, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0.5 8,4 0,7.5z" }));
  canvas.append(svg("svg", { viewBox: `${-PADDING} ${top} ${width} ${height}`, "aria-hidden": "true" },
    arrow, edges.map((edge) => edge.line)));
}
