// Places the labels with D3's force layout, and keeps them from covering each other.

const BOX_HEIGHT = 26;
const MARGIN = 9;
const FEW_LINES = 60; // With more, there is no room between them for the labels.

/**
 * Sets `x` and `y`. The same network always gets the same places.
 * @param {Box[]} boxes @param {Line[]} lines Best first @param {number} aspect The width over the height
 */
function arrange(boxes, lines, aspect) {
  const links = lines.filter(({ source, target }) => source !== target);
  // Forces often leave a partner trapped behind a line, so a small network gets a few starts.
  let best = { crossed: Infinity, places: [{ x: 0, y: 0 }] };
  for (let start = 0; best.crossed && start < Math.min(8, Math.ceil(160 / (links.length + 1))); start++) {
    settle(boxes, links, aspect, start);
    const crossed = crossings(links);
    if (crossed < best.crossed) best = { crossed, places: boxes.map(({ x, y }) => ({ x, y })) };
  }
  boxes.forEach((box, place) => Object.assign(box, best.places[place]));
}

/** @param {Line[]} lines */
function crossings(lines) {
  /** @type {(line: Line, box: Box) => number} */
  const side = ({ source, target }, { x, y }) => (target.x - source.x) * (y - source.y) - (target.y - source.y) * (x - source.x);
  /** @type {(line: Line, other: Line) => boolean} */
  const parts = (line, other) => side(line, other.source) * side(line, other.target) < 0;
  return lines.flatMap((line) => lines.filter((other) => parts(line, other) && parts(other, line))).length / 2;
}

/** @param {Box[]} boxes @param {Line[]} links @param {number} aspect @param {number} start */
function settle(boxes, links, aspect, start) {
  const around = new Map(boxes.map((box) => [box, links.filter((line) => line.source === box || line.target === box)]));
  /** @type {(box: Box) => Line[]} */
  const linesOf = (box) => around.get(box) ?? [];
  seed(boxes, linesOf, start);

  // A hub's partners fill a disc around it, with the best ones nearest. Two hubs keep further apart.
  const length = (/** @type {Line} */ line) => {
    const ends = [line.source, line.target];
    const rank = Math.max(...ends.map((box) => linesOf(box).indexOf(line)));
    const fewest = Math.min(9, ...ends.map((box) => linesOf(box).length));
    return Math.sqrt(3200 + 1000 * rank) + (line.source.width + line.target.width) / 4 + 9 * (fewest - 1);
  };
  const force = d3.layout.force().nodes(boxes).links(links).size([0, 0]);
  force.linkDistance(length).linkStrength(0.7).charge(-520).chargeDistance(420).gravity(0.05).start();
  for (let step = 0; force.alpha(); step++) {
    force.tick();
    const squeeze = force.alpha() * 0.12;
    for (const box of boxes) aspect > 1 ? (box.y *= 1 - squeeze * (1 - 1 / aspect)) : (box.x *= 1 - squeeze * (1 - aspect));
    if (step < 60) continue;
    if (links.length <= FEW_LINES) clearLines(boxes, links, force.alpha() * 5);
    separate(boxes);
  }
  for (let round = 0; round < 200 && separate(boxes); round++);
}

/**
 * Starts each label on a spiral around a neighbour. D3 would start them at random.
 * @param {Box[]} boxes @param {(box: Box) => Line[]} linesOf @param {number} start Varies the spirals
 */
function seed(boxes, linesOf, start) {
  /** @type {Set<Box>} */
  const placed = new Set();
  /** @type {(box: Box, centre: {x: number, y: number}, place: number, step: number) => void} */
  const put = (box, centre, place, step) => {
    const [radius, angle] = [step * Math.sqrt(place + 1), (place + placed.size / 1000) * (2.39996 + start * 0.37)];
    const [x, y] = [centre.x + radius * Math.cos(angle), centre.y + radius * Math.sin(angle)];
    Object.assign(box, { x, y, px: x, py: y }); // D3 takes the last two for the place a moment ago.
    placed.add(box);
  };
  let groups = 0;
  for (const root of boxes.toSorted((one, other) => linesOf(other).length - linesOf(one).length)) {
    if (placed.has(root)) continue;
    put(root, { x: 0, y: 0 }, groups, groups++ ? 190 : 0);
    const reached = [root];
    for (const box of reached) {
      const next = linesOf(box).map(({ source, target }) => (source === box ? target : source));
      next.filter((other) => !placed.has(other)).forEach((other, place) => {
        put(other, box, place, linesOf(other).length > 2 ? 110 : 36);
        reached.push(other);
      });
    }
  }
}

/**
 * Nudges each label off the lines of others, since a line that passes under it seems to end there.
 * @param {Box[]} boxes @param {Line[]} lines @param {number} strength
 */
function clearLines(boxes, lines, strength) {
  for (const { source, target } of lines) {
    const length = Math.hypot(target.x - source.x, target.y - source.y) || 1;
    const [ux, uy] = [(target.x - source.x) / length, (target.y - source.y) / length];
    for (const box of boxes) {
      const [dx, dy] = [box.x - source.x, box.y - source.y];
      const [along, aside] = [dx * ux + dy * uy, dy * ux - dx * uy];
      const depth = (Math.abs(uy) * box.width + Math.abs(ux) * BOX_HEIGHT) / 2 + MARGIN - Math.abs(aside);
      if (box === source || box === target || along < 0 || along > length || depth < 0) continue;
      const push = Math.sign(aside || 1) * depth * strength;
      const shares = /** @type {const} */ ([[box, 1], [source, along / length - 1], [target, -along / length]]);
      for (const [moved, share] of shares) Object.assign(moved, { x: moved.x - uy * push * share, y: moved.y + ux * push * share });
    }
  }
}

/** Pushes overlapping labels apart by the shorter way, and tells whether there were any. @param {Box[]} boxes */
function separate(boxes) {
  let moved = false;
  boxes.forEach((one, place) => {
    for (let next = place + 1; next < boxes.length; next++) {
      const other = boxes[next];
      const dx = other.x - one.x, dy = other.y - one.y;
      const across = (one.width + other.width) / 2 + MARGIN - Math.abs(dx);
      const down = BOX_HEIGHT + MARGIN - Math.abs(dy);
      if (across < 1 || down < 1) continue;
      const [axis, shift] = across < down ? ["x", Math.sign(dx || 1) * across] : ["y", Math.sign(dy || 1) * down];
      one[/** @type {"x" | "y"} */ (axis)] -= shift / 2;
      other[/** @type {"x" | "y"} */ (axis)] += shift / 2;
      moved = true;
    }
  });
  return moved;
}
