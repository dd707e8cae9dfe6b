const NAME = /[A-Za-z_]\w*(?:(?:\.|->)[A-Za-z_]\w*)*/g;

/** Just past the subscripts that start at this column. */
function afterSubscripts(text: string, start: number): number {
  let end = start;
  for (let column = start, depth = 0; depth || text[column] === "["; column++) {
    if (column >= text.length) break;
    depth += Number(text[column] === "[") - Number(text[column] === "]");
    if (!depth) end = column + 1;
  }
  return end;
}

/** The columns of what a pointer at this column may mean: `a[i].x`, then `a[i]`, then `a`. */
export function expressionsAt(text: string, column: number): [number, number][] {
  const spans: [number, number][] = [];
  for (const { 0: name, index: from } of text.matchAll(NAME)) {
    const nameEnd = from + name.length;
    if (text[from - 1] === "." || column < from) continue;
    const end = afterSubscripts(text, nameEnd);
    const membersEnd = end + (/^(?:(?:\.|->)\w+)*/.exec(text.slice(end))?.[0].length ?? 0);
    if (column >= end && column < membersEnd) spans.push([from, membersEnd]);
    if (column < nameEnd) spans.push([from, membersEnd], [from, end], [from, nameEnd]);
  }
  return spans.filter(([, to], index) => to !== spans[index - 1]?.[1]);
}
