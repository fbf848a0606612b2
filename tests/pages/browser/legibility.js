// Lists what cannot be read on a page: text that is tiny, printed over other text, or cut off.
() => {
  const main = document.querySelector('[data-testid="stMain"]');
  const faults = [];
  if (main.scrollWidth > main.clientWidth) faults.push("the page scrolls sideways");

  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement: parent, data } = walker.currentNode;
    if (!data.trim() || !parent.checkVisibility({ opacityProperty: true })) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.ownerSVGElement?.getScreenCTM().a ?? 1);
    if (size < 10.9) faults.push(`${size.toFixed(1)} px: ${data}`);
  }

  // The corners of a text's letters on the screen, which may slant.
  const corners = (text) => {
    const { x, y, width, height } = text.getBBox();
    const [top, bottom] = [y + 2, y + height - 2];
    const points = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]];
    return points.map((point) => new DOMPoint(...point).matrixTransform(text.getScreenCTM()));
  };
  const apart = (one, other) =>
    [0, 1].some((side) => {
      const along = (point) => point.x * (one[side + 1].x - one[side].x) + point.y * (one[side + 1].y - one[side].y);
      const [ours, theirs] = [one.map(along), other.map(along)];
      return Math.max(...ours) <= Math.min(...theirs) || Math.max(...theirs) <= Math.min(...ours);
    });

  for (const chart of main.querySelectorAll('[data-testid="stVegaLiteChart"]')) {
    const title = chart.closest('[class*="st-key-chart-"]')?.className.match(/st-key-chart-(\S+)/)[1];
    const frame = chart.getBoundingClientRect();
    const texts = [...chart.querySelectorAll("svg.marks text")]
      .filter((text) => text.textContent.trim() && text.checkVisibility({ opacityProperty: true }))
      .map((text) => [text.textContent, corners(text)]);
    if (!texts.length && chart.checkVisibility()) faults.push(`${title}: no text`);
    texts.forEach(([words, box], at) => {
      if (box.some(({ x, y }) => x < frame.left - 2 || x > frame.right + 2 || y < frame.top - 2 || y > frame.bottom + 2)) {
        faults.push(`${title}: "${words}" is cut off`);
      }
      const under = texts.slice(0, at).find(([, other]) => !apart(box, other) && !apart(other, box));
      if (under) faults.push(`${title}: "${words}" is over "${under[0]}"`);
    });
    const tiles = [...chart.querySelectorAll("image")].map((tile) => tile.getBoundingClientRect().width);
    if (Math.min(...tiles) < 48) faults.push(`${title}: tiles of ${Math.min(...tiles).toFixed()} px`);
  }
  return faults;
}
