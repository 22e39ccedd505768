/** The name that a typo most likely meant, if any is close. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const [best] = names
    .map((name) => ({ name, edits: typed.startsWith(name) ? 0 : editDistance(typed, name) }))
    .sort((a, b) => a.edits - b.edits)
  return best && best.edits <= 2 ? best.name : undefined
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column)
  for (let line = 0; line < from.length; line++) {
    const row = [line + 1]
    for (let column = 0; column < to.length; column++) {
      const replace = (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1)
      row.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1))
    }
    above = row
  }
  return above[to.length] ?? 0
}
