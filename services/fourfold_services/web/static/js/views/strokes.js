// The line of an edge, through the places that dagre has chosen.

/** How far from its corners a card takes a line, and how far a curve reaches into a gutter. */
const CORNER = 14;
const REACH = 22;

/** `columns` are the boxes of the lanes and gutters. */
export function stroke(stops, label, columns) {
  const passes = stops.map((stop, place) => {
    const [before, after] = [stops[place - 1], stops[place + 1]];
    if (!before || !after) return port(stop, before ?? after);
    // A line crosses a lane level, between its cards, and does its climbing in the gutters.
    const column = columns.findIndex(({ x }) => Math.abs(x - stop.x) < 1);
    const half = column % 2 ? (stop === label ? REACH : 0) : columns[column].width / 2;
    const side = (other) => stop.x + Math.sign(other.x - stop.x) * half;
    return { enter: side(before), leave: side(after), y: stop.y };
  });
  return passes.map(({ enter, leave, y }, place) => {
    if (!place) return `M${leave},${y}`;
    const last = passes[place - 1];
    const middle = (last.leave + enter) / 2;
    return `C${middle},${last.y} ${middle},${y} ${enter},${y} H${leave}`;
  }).join(" ").replace(/ H\S+$/, "");
}

function port(card, towards) {
  const x = card.x + (Math.sign(towards.x - card.x) * card.width) / 2;
  const room = Math.max(0, card.height / 2 - CORNER);
  return { enter: x, leave: x, y: card.y + room * Math.tanh((towards.y - card.y) / (1.5 * room + 1)) };
}
