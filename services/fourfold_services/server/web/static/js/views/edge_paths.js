// The SVG path of each edge, through the points that dagre has chosen.

/** In pixels: how near to its corners a line may meet a card, and how far a curve reaches into a gutter. */
const CORNER = 14;
const REACH = 14;
/** A bracket's stem runs this far beyond the labels' centre, and rounds its corners by this much. */
const STEM = 46;
const ROUND = 8;

/** `columns` are the boxes of the lanes and gutters. */
export function edgePaths(edges, columns) {
  const heads = [];
  return edges.map(({ stops, box, childEnd }) => {
    if (!childEnd) return curve(stops, box, columns);
    const [head, , tail] = childEnd === "target" ? stops : stops.toReversed();
    if (!heads.includes(head)) heads.push(head);
    return bracket(head, box, tail, STEM + 5 * (heads.indexOf(head) % 3), childEnd === "source");
  });
}

/** An edge within one lane, from a parent (`head`) to a child (`tail`). Siblings share a stem, as in a tree. */
function bracket(head, label, tail, reach, towardsHead) {
  const out = Math.sign(label.x - head.x);
  const stem = label.x + out * reach;
  const corner = head.y + Math.sign(label.y - head.y) * (head.height / 2 - CORNER);
  const ends = [[head.x + (out * head.width) / 2, corner], [tail.x + (out * tail.width) / 2, label.y]];
  const [[x, y], [lastX, lastY]] = towardsHead ? ends.reverse() : ends;
  const turn = Math.sign(lastY - y) * Math.min(ROUND, Math.abs(lastY - y) / 2);
  const inner = stem - out * ROUND;
  // Several labels may stand beside one card, and not all are level with it.
  const into = Math.max(tail.y - tail.height / 2 + CORNER, Math.min(tail.y + tail.height / 2 - CORNER, label.y));
  const start = towardsHead ? `M${x},${into} L${label.x},${y}` : `M${x},${y}`;
  const finish = towardsHead ? `H${lastX}` : `H${label.x} L${lastX},${into}`;
  return `${start} H${inner} Q${stem},${y} ${stem},${y + turn} V${lastY - turn} Q${stem},${lastY} ${inner},${lastY} ${finish}`;
}

function curve(stops, label, columns) {
  const passes = stops.map((stop, index) => {
    const [before, after] = [stops[index - 1], stops[index + 1]];
    if (!before || !after) return port(stop, before ?? after);
    // A line crosses a lane horizontally, between its cards, and rises or falls only in the gutters.
    const column = columns.findIndex(({ x }) => Math.abs(x - stop.x) < 1);
    const half = column % 2 ? (stop === label ? REACH : 0) : columns[column].width / 2;
    const side = (other) => stop.x + Math.sign(other.x - stop.x) * half;
    return { enter: side(before), leave: side(after), y: stop.y };
  });
  return passes.map(({ enter, leave, y }, index) => {
    if (!index) return `M${leave},${y}`;
    const last = passes[index - 1];
    const middle = (last.leave + enter) / 2;
    return `C${middle},${last.y} ${middle},${y} ${enter},${y} H${leave}`;
  }).join(" ").replace(/ H\S+$/, "");
}

/** The point on a card's side at which a line to `towards` begins. */
function port(card, towards) {
  const x = card.x + (Math.sign(towards.x - card.x) * card.width) / 2;
  const room = Math.max(0, card.height / 2 - CORNER);
  return { enter: x, leave: x, y: card.y + room * Math.tanh((towards.y - card.y) / (1.5 * room + 1)) };
}
